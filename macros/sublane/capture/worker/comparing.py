"""Compares a kernel's result with the reference's, to a tolerance that suits the dtype."""

import contextlib
import dataclasses
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from msgspec.structs import replace

from sublane.capture.data import Accuracy, Failure, Index, Run, WrongOutput
from sublane.capture.worker.loading.sample import Sample, array_type
from sublane.capture.worker.numerics import roundings
from sublane.capture.worker.numerics.flow import Flow
from sublane.capture.worker.private import chip_ops
from sublane.capture.worker.private import pallas as jax_private
from sublane.errors import SublaneError

# Room for float32 sums that are taken in another order.
_FINEST_TOLERANCE = 1e-4
# Anything larger is taken for a mask value, such as -1e30.
_ORDINARY = 1e9
# The median of fewer values would follow the few that jump.
_LEAST_FOR_MEDIAN = 32
_BLOCKS_KEPT, _BLOCKS_NAMED = 64, 8


class Allowance(NamedTuple):
    rtol: float
    atol: float | None = None
    """None stands for `rtol` times the output's mean size."""
    basis: Literal["set", "dtype", "reference", "kernel", "cancellation"] = "dtype"
    unwidened: float = 0
    slack: Any = 0
    """What is allowed besides: one number, or one for each value."""
    exact: bool = False
    """Both sides are integers."""


@dataclasses.dataclass
class Standard:
    """What a result is held to."""

    sample: Sample
    inputs: Any
    jaxpr: Any
    flow: Flow | None
    """That of the jaxpr, if what it and the reference compute in is to be allowed for."""

    def allowance(self, got: Any, wanted: Any) -> Allowance:
        """Two roundings of the coarser dtype, or four of one that either side computes in."""
        rtol, atol = self.sample.rtol, self.sample.atol
        if not (step := _epsilon(got, wanted)):
            return Allowance(0, atol or 0, "set", exact=True)
        if rtol is not None or atol is not None:
            return Allowance(rtol or 0, atol, "set", rtol or 0)
        by_dtype = max(2 * step, _FINEST_TOLERANCE)
        unwidened = max(by_dtype, 4 * self._reference_epsilon)
        if 4 * self.epsilon > unwidened:
            return Allowance(4 * self.epsilon, None, "kernel", unwidened)
        return Allowance(
            unwidened, None, "reference" if unwidened > by_dtype else "dtype", unwidened
        )

    @cached_property
    def epsilon(self) -> float:
        """That of the coarsest 16-bit float that either side computes in."""
        if self.flow is None:
            return 0.0
        # The interpreter's approximate reciprocal is that of the operand in bfloat16.
        approximate = any(map(chip_ops.is_approximate, jax_private.equations(self.jaxpr)))
        coarse = float(jnp.finfo(jnp.bfloat16).eps) * approximate
        return max(roundings.epsilon(self.flow), coarse, self._reference_epsilon)

    @cached_property
    def _reference_epsilon(self) -> float:
        with contextlib.suppress(SublaneError):  # a reference in NumPy cannot be traced
            if self.flow:
                traced = jax.make_jaxpr(self.sample.reference)(*self.inputs)
                return roundings.epsilon(Flow(traced.jaxpr))
        return 0.0


def to_numpy(leaf: Any) -> Any:
    is_key = isinstance(leaf, jax.Array) and jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key)
    return np.asarray(jax.random.key_data(leaf) if is_key else jnp.asarray(leaf))


def compare(
    got: Sequence[Any],
    standard: Standard,
    inner_blocks: Mapping[Index, Index],
    ignored: Sequence[Any] | None = None,
) -> Run:
    """`inner_blocks` are `emit_pipeline`'s, by shape. `ignored` has a mask for each result."""
    wanted = expected(standard.sample, standard.inputs)
    total = sum(array.size for array in wanted)
    if [array.shape for array in got] != [array.shape for array in wanted]:
        types = [", ".join(str(array_type(array)) for array in side) for side in (got, wanted)]
        message = "Wrong result: the kernel returns {}; reference, {}.".format(*types)
        return Run(Failure("run", "wrong", message), total, total)

    outputs, details, tolerances, accuracies = [], [], [0.0], []
    undefined = nans = spoilt = 0
    for n, (ours, theirs) in enumerate(zip(got, wanted, strict=True)):
        allowance = standard.allowance(ours, theirs)
        tolerances.append(allowance.rtol)
        counted = ~ignored[n] if ignored else np.ones(theirs.shape, bool)
        wrong = _mismatches(ours, theirs, allowance, counted)
        if standard.flow and not allowance.exact and wrong.any():
            counted &= theirs == theirs
            if allowance.basis != "set":
                slack = _sensitivity(standard, n, theirs, allowance.rtol)
                allowance = allowance._replace(slack=slack)
            wrong = _mismatches(ours, theirs, allowance, counted)
        if not allowance.exact or allowance.atol:
            accuracies.append(_accuracy(ours, theirs, allowance, counted))
        undefined += int((theirs != theirs).sum())
        if wrong.any():
            nans += int((wrong & (ours != ours)).sum())
            spoilt += int((wrong & ~np.isfinite(widened(ours))).sum())
            block = inner_blocks.get(ours.shape) or _block_of(ours.shape, standard.jaxpr)
            outputs.append(_located(n, ours, wrong, block))
            details.append(_in_words(outputs[-1], ours, theirs, several=len(got) > 1))

    count = sum(output.wrong for output in outputs)
    summary = f"Wrong result: {count:,} of {total:,} values differ from reference."
    summary += f" {'All' if nans == count else f'{nans:,}'} of them are NaN." if nans else ""
    return Run(
        failure=Failure("run", "wrong", "\n".join([summary, *details])) if count else None,
        compared=total,
        wrong=count,
        outputs=tuple(outputs),
        tolerance=max(tolerances),
        error=max(map(_largest_error, got, wanted), default=0.0),
        undefined=undefined,
        spoilt=spoilt,
        accuracy=_worst(list(filter(None, accuracies))),
    )


def expected(sample: Sample, inputs: Any) -> list[Any]:
    leaves = jax.tree.leaves(sample.reference(*inputs)) if sample.reference else []
    with contextlib.suppress(TypeError, ValueError):
        if leaves:
            return [to_numpy(leaf) for leaf in leaves]
    raise SublaneError("reference() returns no arrays. Make it return what the kernel should.")


def widened(array: Any) -> Any:
    return array if array.dtype.kind == "c" else array.astype(np.float32, copy=False)


def typical_size(values: Any) -> float:
    finite = np.abs(values[np.isfinite(values)])
    typical = float(finite.mean(dtype=np.float64)) if finite.size else 0.0
    # A mask value would otherwise excuse any error beside it.
    if (ordinary := finite[finite < _ORDINARY]).size and typical >= 1e6:
        return float(ordinary.mean(dtype=np.float64))
    return typical


def _is_float(dtype: Any) -> bool:
    return bool(jnp.issubdtype(dtype, jnp.inexact))


def _epsilon(*arrays: Any) -> float:
    return max((float(jnp.finfo(a.dtype).eps) for a in arrays if _is_float(a.dtype)), default=0.0)


def _largest_error(got: Any, wanted: Any) -> float:
    got, wanted = widened(got), widened(wanted)
    ordinary = np.isfinite(got) & (np.abs(wanted) < _ORDINARY)
    typical = float(np.abs(wanted[ordinary]).mean(dtype=np.float64)) if ordinary.any() else 0.0
    return float(np.abs(got[ordinary] - wanted[ordinary]).max()) / typical if typical else 0.0


def _absolute(allowance: Allowance, typical: float) -> Any:
    return allowance.slack + (
        allowance.rtol * typical if allowance.atol is None else allowance.atol
    )


def _mismatches(got: Any, wanted: Any, allowance: Allowance, counted: Any) -> Any:
    if allowance.exact:
        apart = np.abs(got.astype(np.float64) - wanted.astype(np.float64))
        return np.asarray(counted & (apart > allowance.atol if allowance.atol else got != wanted))
    got, wanted = widened(got), widened(wanted)
    absolute = _absolute(allowance, typical_size(wanted[counted]))
    with np.errstate(all="ignore"):
        close = np.isclose(got, wanted, rtol=allowance.rtol, atol=absolute, equal_nan=True)
    return np.asarray(counted & ~close)


def _accuracy(got: Any, wanted: Any, allowance: Allowance, counted: Any) -> Accuracy | None:
    step, got, wanted = _epsilon(got, wanted), widened(got), widened(wanted)
    typical = typical_size(wanted[counted])
    if not (finite := counted & np.isfinite(got) & np.isfinite(wanted)).any():
        return None
    sizes = np.abs(wanted[finite]).astype(np.float64)
    allowance = allowance._replace(slack=np.broadcast_to(allowance.slack, wanted.shape)[finite])
    with np.errstate(all="ignore"):
        errors = np.nan_to_num(np.abs(got[finite] - wanted[finite])).astype(np.float64)
        allowed = allowance.rtol * sizes + _absolute(allowance, typical)
        worst = int(np.nan_to_num(errors / allowed).argmax() if allowed.any() else errors.argmax())
    relative = allowance.atol is None and typical > 0
    unit = sizes[worst] + typical if relative else 1.0
    ordinary = sizes < _ORDINARY
    length = float(np.linalg.norm(sizes[ordinary]))
    return Accuracy(
        measured=float(errors[worst] / unit),
        allowed=float(allowed[worst] / unit),
        relative=relative,
        basis="cancellation" if allowance.slack[worst] > allowed[worst] / 2 else allowance.basis,
        unwidened=allowance.unwidened,
        rms=float(np.linalg.norm(errors[ordinary])) / length if length else 0.0,
        result_epsilon=step,
    )


def _worst(accuracies: list[Accuracy]) -> Accuracy | None:
    """The errors of several outputs add up, so that a change in any of them shows."""
    if not accuracies:
        return None
    worst = max(accuracies, key=lambda each: each.measured / max(each.allowed, 1e-300))
    return replace(worst, rms=math.hypot(*(each.rms for each in accuracies)))


def _sensitivity(standard: Standard, position: int, wanted: Any, tolerance: float) -> Any:
    """How far rounding its inputs moves the reference. A long sum that cancels moves far.

    So does a row or a column that a large gain scales, and its values are allowed that much.
    """
    rng = np.random.default_rng(1)

    def nudge(array: Any) -> Any:
        if not _is_float(array.dtype):
            return array
        noise = rng.standard_normal(array.shape, np.float32)
        return (array.astype("float32") * (1 + tolerance / 4 * noise)).astype(array.dtype)

    nudged = expected(standard.sample, jax.tree.map(nudge, standard.inputs))[position]
    with np.errstate(all="ignore"):
        moved = np.abs(widened(nudged) - widened(wanted))
    if not (counted := np.isfinite(moved) & (np.abs(widened(wanted)) < _ORDINARY)).any():
        return 0.0
    # Medians, since a comparison or an argmax makes a few values jump.
    usual: Any = float(np.median(moved[counted]))
    moved = np.where(counted, moved, usual)
    for axis in (n for n, size in enumerate(moved.shape) if size >= _LEAST_FOR_MEDIAN):
        usual = np.maximum(usual, np.median(moved, axis, keepdims=True))
    return 4 * usual


def _block_of(shape: Index, jaxpr: Any) -> Index:
    for equation, _ in reversed(jax_private.kernel_calls(jaxpr)):
        for output in getattr(equation.params.get("grid_mapping"), "block_mappings_output", ()):
            if tuple(output.array_aval.shape) == shape:
                return tuple(int(getattr(axis, "block_size", 1)) for axis in output.block_shape)
    return shape


def _located(position: int, array: Any, wrong: Any, block: Index) -> WrongOutput:
    by_block = wrong
    for axis, size in enumerate(block):
        by_block = np.logical_or.reduceat(by_block, range(0, array.shape[axis], size), axis)
    return WrongOutput(
        position=position,
        array=array_type(array),
        wrong=int(wrong.sum()),
        first=tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape))),
        block=block,
        blocks=tuple(map(tuple, np.argwhere(by_block)[:_BLOCKS_KEPT].tolist())),
        wrong_blocks=int(by_block.sum()),
    )


def _in_words(output: WrongOutput, got: Any, wanted: Any, several: bool) -> str:
    name = f"Output {output.position}, {output.array}," if several else f"The {output.array} output"
    sizes = zip(output.array.shape, output.block, strict=True)
    blocks = math.prod(-(-whole // part) for whole, part in sizes)
    named = ", ".join(map(str, output.blocks[:_BLOCKS_NAMED]))
    named += ", ..." if output.wrong_blocks > _BLOCKS_NAMED else ""
    ours, theirs = (array[output.first].item() for array in (got, wanted))
    spec = ".6g" if _is_float(got.dtype) or _is_float(wanted.dtype) else ""
    return (
        f"{name} is wrong in {output.wrong_blocks:,} of {blocks:,} blocks of {output.block}: "
        f"{named}.\nFirst at {list(output.first)}: {ours:{spec}}, and should be {theirs:{spec}}."
    )
