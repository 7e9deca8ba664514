"""Finds what a wrong result depends on, by running the kernel again with one thing changed."""

import math
from typing import NamedTuple

from sublane.capture.data import Run, Window
from sublane.checks.trial import Trial
from sublane.session.kernel import Kernel
from sublane.words import counted


class Diagnosis(NamedTuple):
    entry: str
    sentence: str = ""
    """The entry's patterns find this when a reader pastes it."""
    unwritten: bool = False
    """Whether some of the result was never written, as made-up indices alone can bring about."""


def diagnose(trial: Trial) -> Diagnosis:
    def differs(run: Run) -> bool:
        return run.digest not in ("", trial.first.digest)

    if trial.has_copies and differs(trial.run(dma="eager")):
        said = "The result depends on when a copy finishes: a wait is missing, or comes late."
        return Diagnosis("missing-wait", said)
    windows = [window for call in trial.kernel.lowered.calls for window in call.windows]
    ragged = any(a % b for w in windows for a, b in zip(w.array.shape, w.block, strict=True))
    if ragged and differs(trial.run(padding="zero")):
        said = "The result depends on the padding of a block that passes the array's edge."
        return Diagnosis("edge-padding", said)
    if not differs(trial.run(uninitialized="zero")):
        return Diagnosis("wrong-result")
    return _unvisited(trial) or _fresh_memory(trial)


def never_written(trial: Trial) -> Diagnosis | None:
    """A wrong result whose ref no op of its kernel touches. No argument's values explain that."""
    outputs = [
        (window, kernel)
        for kernel in trial.kernel.calls
        for window in kernel.captured.windows
        if window.role == "output"
    ]
    for wrong in trial.first.outputs:
        alike = [(window.name, kernel) for window, kernel in outputs if window.array == wrong.array]
        if alike and all(_is_untouched(*each) for each in alike):
            said = (
                "The result holds memory that the kernel never wrote: no op stores to "
                f"{alike[0][0]}."
            )
            return Diagnosis("unwritten-memory", said)
    return None


def _is_untouched(name: str, kernel: Kernel) -> bool:
    call = kernel.captured
    return name in call.refs and name not in call.aliased and not kernel.mosaic.ref(name).users


def _unvisited(trial: Trial) -> Diagnosis | None:
    lowered = trial.kernel.lowered
    grids = [(call.grid, call.windows, call.aliased) for call in lowered.calls]
    grids += [(inner.grid, inner.outputs, ()) for inner in lowered.pipelines]
    for grid, windows, aliased in grids:
        for window in windows:
            if window.name not in aliased and (missed := _blocks_missed(window)):
                steps = math.prod(size or 0 for size in grid)
                said = f"Some blocks of {window.name} are never visited, so nothing writes them."
                if not has_spare_steps(window, grid):
                    return Diagnosis("unwritten-output", said, unwritten=True)
                said = (
                    f"The index map of {window.name} never names {counted(missed, 'block')} of "
                    f"{window.block}, though the grid has {counted(steps, 'step')}."
                )
                return Diagnosis("stuck-index-map", said, unwritten=True)
    return None


def _blocks_missed(window: Window) -> int:
    if window.role != "output" or window.visits is None or window.scale != window.block:
        return 0
    return max(0, math.prod(_blocks_along_axes(window)) - (window.visits - (window.revisits or 0)))


def _blocks_along_axes(window: Window) -> list[int]:
    return [-(-whole // part) for whole, part in zip(window.array.shape, window.block, strict=True)]


def has_spare_steps(window: Window, grid: tuple[int | None, ...]) -> bool:
    """Whether the grid's axes are as long as the array's, so that its size is not at fault."""
    sizes = [size or 0 for size in grid]
    needed = [count for count in _blocks_along_axes(window) if count > 1]
    return math.prod(needed) in sizes or all(needed.count(n) <= sizes.count(n) for n in needed)


def _fresh_memory(trial: Trial) -> Diagnosis:
    kept = trial.run(outputs="kept")
    if kept.matches or not (kept.failure or kept.compared or kept.nans):
        return Diagnosis(
            "carried-output",
            "It is right only if an output's buffer keeps the last block's values. On a chip a new "
            "output block holds anything, and this one is read before it is written.",
        )
    if trial.run(uninitialized="zero").matches:
        said = "It is right if memory starts as zeros: a ref is read before it is initialised."
        return Diagnosis("uninitialised-accumulator", said)
    for call in trial.kernel.lowered.calls:
        # With scratch, what was never written might as well be that.
        has_scratch = call.windows and call.refs[-1] != call.windows[-1].name
        if call.aliased and not (has_scratch or trial.has_copies):
            said = (
                f"{call.aliased[0]} is aliased to an input, but its blocks are not loaded from it."
            )
            return Diagnosis("alias-not-loaded", said)
    said = "The result holds memory that the kernel never wrote."
    return Diagnosis("unwritten-memory", said, unwritten=True)
