"""Sorts the ops of the `vregs` stage by the work that they do, and by the unit that runs them.

The stage names no units, so those are a model: what crosses lanes is the XLU's, a transcendental
function or a division is the EUP's, and any other op on a register is the VPU's.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sublane.ir.ops import Op, neutral_name
from sublane.ir.types import WORD_BITS, Type
from sublane.models.work import OpMix

REGISTER_UNITS = ("free", "loads", "stores", "mxu", "xlu", "eup", "vpu", "scalar", "other")
"""`free` ops only rename a register or a ref, or group other ops."""

_REGISTER_BITS = 8 * 128 * WORD_BITS


class RegisterWork(NamedTuple):
    unit: str
    work: str | None = None
    """The field of `OpMix` that counts it. None if it is no register op."""
    registers: int = 1
    """How many times it counts."""


def _kinds(words: str) -> frozenset[str]:
    return frozenset(words.split())


_UNCOUNTED = _kinds("constant return yield")
_FREE = _kinds(
    "bitcast bitcast_vreg roll_vectors unroll_vectors assume_multiple assume_layout index_cast "
    "memref_slice memref_squeeze memref_reshape memref_bitcast reinterpret_cast "
    "erase_memref_layout alloca sem_alloc internal_scratch region trace trace_start trace_stop "
    "if for while condition"
)
_LOADS = _kinds("load vector_load shuffled_load strided_load transfer_read")
_STORES = _kinds("store vector_store shuffled_store strided_store")
_FIXED_MASKS = _kinds("create_mask create_subelement_mask")
_PACKING = _kinds(
    "pack_subelements unpack_subelements pack_elementwise unpack_elementwise pack_vmsk mask_cast"
)
_SCALAR = _kinds(
    "enqueue_dma wait_dma wait_dma2 sem_barrier sem_signal sem_wait sem_read device_id core_id "
    "iteration_bound delay prng_set_seed_32"
)
_ALONG_AN_AXIS = _kinds("rotate dynamic_rotate gather dynamic_gather")
_MOVES = _kinds("broadcast broadcast_in_sublanes sublane_shuffle extract")
_TRANSCENDENTAL = _kinds(
    "exp exp2 expm1 log log2 log1p logistic tanh sin cos tan erf powf sqrt rsqrt reciprocal divf"
)
_OWN_ARITHMETIC = _kinds(
    "iota weird prng_random_bits fptosi sitofp extf truncf stochastic_convert "
    "stochastic_convert_elementwise"
)
_AXIS = re.compile(r"(?:\bdim(?:ension)? (?:= )?|\] in \[?)(\d)")


def register_work(op: Op) -> RegisterWork:
    """The unit that runs one op of `vregs`, the work that it does, and how often it counts."""
    kind = op.kind
    if kind in _UNCOUNTED:
        return RegisterWork("free", registers=0)
    if kind in _FREE or (kind == "rotate" and " by 0 " in op.text and "stride" not in op.text):
        return RegisterWork("free")
    if "vector<" not in op.text:
        return RegisterWork("scalar")
    if kind in _LOADS:
        return RegisterWork("loads", "loads")
    if kind in _STORES:
        return RegisterWork("stores", "stores")
    if kind == "matmul":
        return RegisterWork("mxu", "mxu", _registers_through(op, op.operands[:2]))
    if kind == "transpose":
        return RegisterWork("xlu", "moves", _registers_through(op, op.operands))
    if kind == "all_reduce":
        return RegisterWork(_unit_along_axis(op), "arithmetic")
    if kind in _ALONG_AN_AXIS:
        return RegisterWork(_unit_along_axis(op), "moves")
    if _is_fixed_mask(op):
        return RegisterWork("vpu")
    # A select by a fixed rectangle joins two registers. One by a computed mask is a jnp.where.
    if kind in _MOVES or (kind == "select" and _is_fixed_mask(op.operands[0])):
        return RegisterWork("vpu", "moves")
    if kind in _PACKING:
        return RegisterWork("vpu", "packing")
    if _is_transcendental(op.name):
        return RegisterWork("eup", "arithmetic")
    if op.name.startswith(("arith.", "math.")) or kind in _OWN_ARITHMETIC:
        return RegisterWork("vpu", "arithmetic")
    return RegisterWork("other")


def units_of(name: str) -> tuple[str, ...]:
    """The units that an op of this name can go to. None, for one that is gone before `vregs`."""
    kind = name.rpartition(".")[2]
    if kind in _SCALAR or name in ("memref.load", "memref.store", "tpu.log"):
        return ("scalar",)
    if _is_transcendental(name):
        return ("eup",)
    by_kinds = {
        ("free",): _FREE,
        ("loads",): _LOADS,
        ("stores",): _STORES,
        ("mxu",): {"matmul"},
        ("xlu",): {"transpose"},
        ("vpu", "xlu"): {"all_reduce", *_ALONG_AN_AXIS},
        ("vpu",): _FIXED_MASKS | _MOVES | _PACKING,
    }
    if found := next((units for units, kinds in by_kinds.items() if kind in kinds), None):
        return found
    if name.startswith(("arith.", "math.")) and kind not in _UNCOUNTED:
        return ("vpu", "scalar")
    return ("vpu",) if kind in _OWN_ARITHMETIC else ()


def register_ops_of(ops: Iterable[Op]) -> OpMix:
    """Any ops of `vregs`, such as its `body` or those of one source line, by kind of work."""
    counts: Counter[str] = Counter()
    for each in map(register_work, ops):
        if each.work:
            counts[each.work] += each.registers
    return OpMix(**counts)


def register_units_of(ops: Iterable[Op]) -> dict[str, int]:
    counts = dict.fromkeys(REGISTER_UNITS, 0)
    for each in map(register_work, ops):
        counts[each.unit] += each.registers
    return counts


def axis_of(op: Op) -> int | None:
    """The axis of a register that a rotate, gather or reduction works along: 1 is the lanes."""
    found = _AXIS.search(op.text)
    return int(found[1]) if found else None


def _is_transcendental(name: str) -> bool:
    """`math.log` is a logarithm, but `tpu.log` prints."""
    return name.rpartition(".")[2] in _TRANSCENDENTAL and neutral_name(name) != "tpu.log"


def _unit_along_axis(op: Op) -> str:
    return {0: "vpu", 1: "xlu", None: "other"}.get(axis_of(op), "vpu")


def _is_fixed_mask(op: Op) -> bool:
    if op.kind in ("mask_cast", "andi", "ori") and op.type.dtype == "i1":
        return all(map(_is_fixed_mask, op.operands))
    return op.kind in _FIXED_MASKS


def _registers_through(op: Op, inputs: Iterable[Op]) -> int:
    """A matmul or a transpose is one op on whole tiles, which go in and come out by registers."""
    types: list[Type] = [*(each.type for each in inputs), op.type]
    return sum(-(-type.size * type.bits // _REGISTER_BITS) for type in types)
