"""The ops that JAX's own downgrade leaves too new for the open passes, and what stands for each.

A rule is given an op, with the insertion point before it, and says whether it changed anything.
One that erases its op must be the only rule for that op.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from jax._src.lib.mlir import ir


class Rule(NamedTuple):
    op: str
    change: str
    """For the reader of a dump. It follows the op's name."""
    apply: Callable[[Any], bool]


def _make(name: str, result: Any, operands: Sequence[Any] = (), **attributes: Any) -> Any:
    return ir.Operation.create(name, [result], list(operands), attributes).result


def _replace(op: Any, value: Any) -> bool:
    op.result.replace_all_uses_with(value)
    op.erase()
    return True


def _filled(type: Any, scalar: Any) -> Any:
    is_vector = isinstance(type, ir.VectorType)
    value = ir.DenseElementsAttr.get_splat(type, scalar) if is_vector else scalar
    return _make("arith.constant", type, value=value)


def _logistic(op: Any) -> bool:
    type = op.result.type
    one = _filled(type, ir.FloatAttr.get(getattr(type, "element_type", type), 1.0))
    exponential = _make("math.exp", type, [_make("arith.negf", type, [op.operands[0]])])
    return _replace(
        op, _make("arith.divf", type, [one, _make("arith.addf", type, [one, exponential])])
    )


def _reduction_to_scalar(op: Any) -> bool:
    (source, start), scalar = op.operands, op.result.type
    if isinstance(scalar, ir.VectorType):
        return False
    shape = source.type.shape
    one = ir.VectorType.get([1], scalar)
    reduced = _make(
        op.name,
        one,
        [
            _make("vector.shape_cast", ir.VectorType.get([1, *shape], scalar), [source]),
            _filled(one, start.owner.attributes["value"]),
        ],
        kind=op.attributes["kind"],
        reduction_dims=ir.DenseI64ArrayAttr.get(list(range(1, len(shape) + 1))),
    )
    first = ir.DenseI64ArrayAttr.get([0])
    if not isinstance(scalar, ir.BF16Type):
        return _replace(op, _make("vector.extract", scalar, [reduced], static_position=first))
    word = ir.F32Type.get()  # they extract nothing narrower
    widened = _make("arith.extf", ir.VectorType.get([1], word), [reduced])
    extracted = _make("vector.extract", word, [widened], static_position=first)
    return _replace(op, _make("arith.truncf", scalar, [extracted]))


def _two_new_axes(op: Any) -> bool:
    """They add one trailing axis at a time, and would merge two reshapes that did."""
    source, shape = op.operands[0], op.result.type.shape
    users = [use.owner for use in op.result.uses]
    if shape != [*source.type.shape, 1, 1] or shape[-3] == 1 or len(users) != 1:
        return False
    if users[0].operation.name != "vector.broadcast":
        return False
    dtype, width = source.type.element_type, users[0].result.type.shape[-1]
    column = _make("vector.shape_cast", ir.VectorType.get(shape[:-1], dtype), [source])
    rows = _make("vector.broadcast", ir.VectorType.get([*shape[:-2], width], dtype), [column])
    apart = ir.VectorType.get([*shape[:-1], width], dtype)
    return _replace(op, _make("vector.shape_cast", apart, [rows]))


def _copy_of_padded_ref(op: Any) -> bool:
    """They pad a whole ref's type to its tiles, and would find it larger than the other end."""
    source_count, semaphore_count, *_ = op.attributes["operandSegmentSizes"]
    ends = (0, source_count + semaphore_count)
    whole = [n for n in ends if _is_whole(op.operands[n]) and _gets_padded(op.operands[n].type)]
    if len(whole) != 1:
        return False
    ref = op.operands[whole[0]]
    i32 = ir.IntegerType.get_signless(32)
    zeros = [_filled(i32, ir.IntegerAttr.get(i32, 0))] * ref.type.rank
    sizes = ir.DenseI32ArrayAttr.get([1, len(zeros), 0])
    op.operands[whole[0]] = _make(
        "tpu.memref_slice", ref.type, [ref, *zeros], operandSegmentSizes=sizes
    )
    return True


def _is_whole(ref: Any) -> bool:
    return isinstance(ref.owner, ir.Block) or ref.owner.operation.name == "memref.alloca"


def _gets_padded(memref: Any) -> bool:
    packing = max(1, 32 // memref.element_type.width)
    *leading, columns = memref.shape or [1]
    rows, spare = (leading[-1], columns % 128) if leading else divmod(columns, 128)
    return bool(spare or rows % max(packing, min(8, 1 << (rows - 1).bit_length())))


def _refs_with_no_axis(op: Any) -> bool:
    def is_scalar_ref(value: Any) -> bool:
        names = {use.owner.operation.name for use in value.uses}
        is_ref = isinstance(value.type, ir.MemRefType) and "semaphore" not in str(value.type)
        return is_ref and value.type.rank == 0 and names <= {"memref.load", "memref.store"}

    arguments = list(op.regions[0].blocks[0].arguments)
    if not (refs := [*filter(is_scalar_ref, arguments)]):
        return False
    index = ir.IndexType.get()
    for ref in refs:
        was = ref.type
        ref.set_type(ir.MemRefType.get([1], was.element_type, memory_space=was.memory_space))
        for user in [use.owner.operation for use in ref.uses]:
            with user.location, ir.InsertionPoint(user):
                operands = [*user.operands, _filled(index, ir.IntegerAttr.get(index, 0))]
                made = ir.Operation.create(user.name, [r.type for r in user.results], operands)
            for old, new in zip(user.results, made.results, strict=True):
                old.replace_all_uses_with(new)
            user.erase()
    results = op.attributes["function_type"].value.results
    signature = ir.FunctionType.get([each.type for each in arguments], results)
    op.attributes["function_type"] = ir.TypeAttr.get(signature)
    return True


def _dropped(op: Any) -> bool:
    op.erase()
    return True


def _bypassed(op: Any) -> bool:
    return _replace(op, op.operands[0])


def _wait(op: Any) -> bool:
    operands = iter(op.operands)
    groups = [[next(operands) for _ in range(n)] for n in op.attributes["operandSegmentSizes"]]
    source, source_semaphore, target, target_semaphore, *_ = groups
    for_source = "wait_target" in op.attributes and not op.attributes["wait_target"].value
    semaphore = source_semaphore if for_source else target_semaphore
    sizes = {"operandSegmentSizes": ir.DenseI32ArrayAttr.get([1, 1, 1, 0, 0])}
    ir.Operation.create("stable_mosaic.tpu.wait_dma2", [], [*semaphore, *source, *target], sizes)
    op.erase()
    return True


def _revisit_mode(op: Any) -> bool:
    windows = list(op.attributes["window_params"]) if "window_params" in op.attributes else []
    if not any("revisit_mode" in window for window in windows):
        return False
    kept = ({a.name: a.attr for a in window if a.name != "revisit_mode"} for window in windows)
    op.attributes["window_params"] = ir.ArrayAttr.get([*map(ir.DictAttr.get, kept)])
    return True


BEFORE_DOWNGRADE = (
    Rule("tpu.trace_value", "is left out, since only a profiler reads it", _dropped),
    Rule("tpu.annotate", "is left out, since its hints are for later passes", _bypassed),
    Rule("tpu.enqueue_dma", "takes a padded ref through a slice of all of it", _copy_of_padded_ref),
    Rule("vector.shape_cast", "adds its two axes before and after a broadcast", _two_new_axes),
    Rule("func.func", "takes each ref with no axis as one of one element", _refs_with_no_axis),
    Rule("tpu.logistic", "is written as 1 / (1 + exp(-x))", _logistic),
    Rule(
        "vector.multi_reduction",
        "to a scalar goes through a vector of one value",
        _reduction_to_scalar,
    ),
    Rule(
        "func.func", "has lost its windows' revisit_mode, which no open pass reads", _revisit_mode
    ),
)
AFTER_DOWNGRADE = (
    Rule("tpu.wait_dma", "is written as tpu.wait_dma2, with no device among its operands", _wait),
)
