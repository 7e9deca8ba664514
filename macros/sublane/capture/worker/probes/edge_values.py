"""Runs a kernel on floats that random numbers never give: zeros, ties, one sign, large sizes."""

import contextlib
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from sublane.capture.data import Failure
from sublane.capture.worker import comparing
from sublane.capture.worker.probes.probe import Failed, Probe
from sublane.capture.worker.program import Program
from sublane.errors import SublaneError

_KINDS: dict[str, Callable[[Any], Any]] = {
    "all zeros": np.zeros_like,
    "all negative": lambda x: -1 - np.abs(x),
    "full of ties": lambda x: np.clip(np.rint(x), -1, 1) + 0,
    "large (100 times as large as usual)": lambda x: 100 * x,
    "large and negative (about -200)": lambda x: x - 200,
}
_ZEROS, _NEGATIVE, _TIES, *_LARGE = _KINDS
_POSITIVE = "all positive"
_EDITS: dict[str, Callable[[Any], Any]] = {**_KINDS, _POSITIVE: np.abs}
# Only a gross difference counts, since edge values make rounding count for more too.
_LEAST_TOLERANCE = 0.01
_NUDGES, _JITTERS = 4, 3
_MOST_NARROWING_RUNS = 16
# Past this, a kernel gets the two runs that hold the most, and no others.
_FEW_STEPS = 64


class _Edit(NamedTuple):
    leaf: int
    kind: str
    row: int | None
    """Counted over all axes but the last. None stands for the whole array."""


def probe(program: Program, inputs: Any, made_up: Sequence[bool]) -> Probe:
    leaves, structure = jax.tree.flatten(inputs)
    shapes = {
        n: leaf.shape
        for n, leaf in enumerate(leaves)
        if made_up[n] and leaf.size and jnp.issubdtype(leaf.dtype, jnp.floating)
    }
    names = program.sample.leaf_names
    ordinary = comparing.expected(program.sample, inputs)
    unjudged: list[list[_Edit]] = []
    excused: list[list[_Edit]] = []

    def failure_of(case: list[_Edit]) -> Failed | None:
        edited = structure.unflatten(_edited(leaves, case))
        try:
            wanted = comparing.expected(program.sample, edited)
        except SublaneError:  # the reference refuses these values, so they are not for the kernel
            unjudged.append(case)
            return None
        result = program.run(edited)
        failure = result.failure or result.unbalanced
        if not failure:
            got, standard = result.arrays, program.standard(edited)
            excess = [
                _beyond_allowance(*pair, n, standard, ordinary[n])
                for n, pair in enumerate(zip(got, wanted, strict=True))
            ]
            if any(each.any() for each in excess):
                excess = _beyond_rounding(excess, got, program, edited)
                if said := _difference(excess, got, wanted):
                    failure = program.at_call(Failure("run", "wrong", said))
                else:
                    excused.append(case)
        return Failed(_in_words(case, names, shapes), failure, edited, result) if failure else None

    cases, tried = _cases(shapes), []
    for n, case in enumerate(cases):
        if n >= 2 and len(program.visited) > _FEW_STEPS:
            break
        if failed := failure_of(case):
            if len(case) == 1 or failed.failure.kind == "unsupported":
                return Probe(failed=failed)
            narrower = _narrower(case)[:_MOST_NARROWING_RUNS]
            return Probe(failed=next(filter(None, map(failure_of, narrower)), failed))
        tried += [] if case in unjudged else [names[edit.leaf] for edit in case]
    but = ", but for differences that float32's rounding in the kernel explains" * bool(excused)
    return Probe(", ".join(dict.fromkeys(tried)) + but)


def _cases(shapes: dict[int, tuple[int, ...]]) -> list[list[_Edit]]:
    """Large values get a run of their own, since a matmul would spread them over the others."""
    rows = {n: math.prod(shape[:-1]) for n, shape in shapes.items()}
    # A gain or a bias that is all zeros would hide what happens to the other arguments.
    tall = [n for n in shapes if rows[n] > len(_KINDS)]
    if not tall:
        chosen = [n for n in shapes if math.prod(shapes[n]) == max(map(math.prod, shapes.values()))]
        return [[_Edit(n, kind, None) for n in chosen] for kind in _KINDS if chosen]
    row_of = {kind: row for row, kind in enumerate(_KINDS, 1)}
    by_rows = [
        [_Edit(n, kind, row_of[kind]) for kind in kinds for n in tall]
        for kinds in ((_ZEROS, _NEGATIVE, _TIES), _LARGE)
    ]
    # These are for a kernel that reduces over columns, or over a whole block.
    whole = [[_Edit(n, kind, None) for n in tall] for kind in (_ZEROS, _NEGATIVE)]
    # Only this makes a whole row of a product far below zero, as a row of scores can be.
    opposed = [_Edit(tall[0], _LARGE[-1], 1), *(_Edit(n, _POSITIVE, None) for n in tall[1:2])]
    return by_rows + whole + [opposed] * (len(tall) > 1)


def _narrower(case: list[_Edit]) -> list[list[_Edit]]:
    """One edit alone, and failing that one kind in every argument."""
    kinds = dict.fromkeys(edit.kind for edit in case)
    together = [[edit for edit in case if edit.kind == kind] for kind in kinds]
    return [[edit] for edit in case] + [each for each in together if 1 < len(each) < len(case)]


def _edited(leaves: Sequence[Any], case: list[_Edit]) -> list[Any]:
    changed = list(leaves)
    for leaf, kind, row in case:
        like = changed[leaf]
        rows = np.array(like, np.float32).reshape(-1, like.shape[-1] if like.ndim else 1)
        at = slice(None) if row is None else row
        rows[at] = _EDITS[kind](rows[at])
        changed[leaf] = jax.device_put(rows.reshape(like.shape).astype(like.dtype))
    return changed


def _in_words(case: list[_Edit], names: Sequence[str], shapes: dict[int, tuple[int, ...]]) -> str:
    def one(edit: _Edit) -> str:
        if edit.row is None:
            return f"{names[edit.leaf]} is {edit.kind}"
        index = list(map(int, np.unravel_index(edit.row, shapes[edit.leaf][:-1])))
        return f"row {index if index[1:] else index[0]} of {names[edit.leaf]} is {edit.kind}"

    return " and ".join(map(one, case))


def _beyond_allowance(
    ours: Any, theirs: Any, position: int, standard: comparing.Standard, ordinary: Any
) -> Any:
    """For each value, by how much its error passes what is allowed. Infinite if it is a NaN."""
    allowance = standard.allowance(ours, theirs)
    usual = comparing.typical_size(comparing.widened(ordinary))
    with np.errstate(all="ignore"):
        if allowance.exact:
            ours, theirs, share = ours.astype(np.float64), theirs.astype(np.float64), 0.0
        else:
            ours, theirs = comparing.widened(ours), comparing.widened(theirs)
            share = max(4 * allowance.rtol, _LEAST_TOLERANCE)
        finite = np.isfinite(theirs)
        scale = np.maximum(_largest_in_row(theirs), usual)
        error = np.where(np.isfinite(ours), np.abs(ours - theirs), np.inf) - (allowance.atol or 0)
        wrong = finite & (error > share * scale)
        if wrong.any() and np.isfinite(ours[wrong]).all():
            share += 4 * _instability(standard, position, theirs, scale)
        return np.where(finite, np.maximum(error - share * scale, 0), 0)


def _beyond_rounding(
    excess: list[Any], got: Sequence[Any], program: Program, inputs: Any
) -> list[Any]:
    """Takes off what rounding in the kernel does to each row. Large terms that cancel do much."""
    left = excess
    for seed in range(_JITTERS):
        # No rounding excuses a NaN or an infinity.
        if not 0 < np.max([each.max(initial=0) for each in left]) < np.inf:
            break
        if (again := program.jittered(inputs, seed)).failure:
            break
        with np.errstate(all="ignore"):
            moves = [
                _largest_in_row(comparing.widened(moved) - comparing.widened(ours))
                for moved, ours in zip(again.arrays, got, strict=True)
            ]
        left = [
            np.clip(whole - 4 * move, 0, least)
            for whole, move, least in zip(excess, moves, left, strict=True)
        ]
    return left


def _largest_in_row(values: Any) -> Any:
    sizes = np.where(np.isfinite(values), np.abs(values), 0)
    return sizes.max(-1, keepdims=True, initial=0) if sizes.ndim else sizes


def _difference(excess: Sequence[Any], got: Sequence[Any], wanted: Sequence[Any]) -> str:
    for n, over in sorted(enumerate(excess), key=lambda each: not np.isinf(each[1]).any()):
        if (wrong := over > 0).any():
            spoilt = np.isinf(over)
            at = np.unravel_index((spoilt if spoilt.any() else wrong).argmax(), wrong.shape)
            name = f"output {n}" if len(got) > 1 else "the result"
            ours, theirs = got[n][at].item(), wanted[n][at].item()
            return (
                f"{name} differs from reference in {wrong.sum():,} of {wrong.size:,} values. At "
                f"{list(map(int, at))} it is {ours:.6g}, and should be {theirs:.6g}."
            )
    return ""


def _instability(standard: comparing.Standard, position: int, wanted: Any, scale: Any) -> float:
    """The most that rounding its inputs moves the reference, as a share of a row's size."""
    largest = 0.0
    for seed in range(_NUDGES):

        def nudge(array: Any, seed: int = seed) -> Any:
            if not jnp.issubdtype(array.dtype, jnp.floating):
                return array
            # Equal values move alike, so that a tie stays one.
            distinct, which = np.unique(np.asarray(array, np.float32), return_inverse=True)
            noise = np.random.default_rng(seed // 2).standard_normal(distinct.size) * (-1) ** seed
            step = max(float(jnp.finfo(array.dtype).eps), standard.epsilon, 1e-6)
            moved = (distinct * (1 + step * noise))[which].reshape(array.shape)
            return jax.device_put(moved.astype(array.dtype))

        with contextlib.suppress(SublaneError):
            nudged = comparing.expected(standard.sample, jax.tree.map(nudge, standard.inputs))
            moved = np.abs(comparing.widened(nudged[position]) - wanted) / scale
            largest = max(largest, float(moved[np.isfinite(moved)].max(initial=0)))
    return largest
