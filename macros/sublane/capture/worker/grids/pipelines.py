"""Records each `emit_pipeline` that a kernel calls, and runs its index maps."""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Callable, Iterator
from typing import Any, Literal
from unittest import mock

import jax
import numpy as np
from jax.experimental.pallas import tpu as pltpu

from sublane.capture.data import ArrayType, Index, InnerPipeline, Window
from sublane.capture.worker.grids.windows import MOST_STEPS, with_totals
from sublane.capture.worker.loading.sample import Sample, array_type
from sublane.capture.worker.loading.sources import Place
from sublane.capture.worker.private import pallas as jax_private

_Role = Literal["input", "output"]


@dataclasses.dataclass
class _Call:
    grid: Any
    outputs: list[tuple[Any, ArrayType]]
    """The `BlockSpec` of each, and its array."""
    place: Place | None
    inputs: list[tuple[Any, ArrayType]]


class Recorded:
    def __init__(self) -> None:
        self.calls: list[_Call] = []

    def blocks(self) -> dict[Index, Index]:
        """The block of each output, by the shape of its array."""
        outputs = (output for call in self.calls for output in call.outputs)
        return {array.shape: block for spec, array in outputs if (block := _block(spec, array))}

    def evaluated(self, sample: Sample) -> tuple[InnerPipeline, ...]:
        """Those with a grid of fixed size."""
        found = []
        for call in self.calls:
            if all(type(size) is int for size in call.grid) and math.prod(call.grid) <= MOST_STEPS:
                inputs = _windows("input", call.inputs, call.grid)
                outputs = _windows("output", call.outputs, call.grid)
                place = sample.sources.first_own_line([call.place])
                found.append(InnerPipeline(call.grid, outputs, *place, inputs))
        return tuple(dict.fromkeys(found))


@contextlib.contextmanager
def recorded() -> Iterator[Recorded]:
    record, original = Recorded(), pltpu.emit_pipeline

    def emit_pipeline(body: Any, **options: Any) -> Callable[..., Any]:
        run, place = original(body, **options), jax_private.own_line_now()

        @functools.wraps(run)  # a pipeline may itself be the kernel, which JAX names and places
        def call(*refs: Any, **keywords: Any) -> Any:
            ins, outs = (jax.tree.leaves(options.get(side)) for side in ("in_specs", "out_specs"))
            if len(refs) == len(ins) + len(outs):
                inputs, outputs = _paired(ins, refs[: len(ins)]), _paired(outs, refs[len(ins) :])
                record.calls.append(_Call(tuple(options["grid"]), outputs, place, inputs))
            return run(*refs, **keywords)

        return call

    with mock.patch.object(pltpu, "emit_pipeline", functools.wraps(original)(emit_pipeline)):
        yield record


def _paired(specs: list[Any], refs: tuple[Any, ...]) -> list[tuple[Any, ArrayType]]:
    try:
        return list(zip(specs, map(array_type, refs), strict=True))
    except (TypeError, AttributeError):  # a size that only the run knows, or a tree of refs
        return []


def _block(spec: Any, array: ArrayType) -> Index | None:
    sizes = [1 if size is None else size for size in getattr(spec, "block_shape", None) or ()]
    plain = len(sizes) == len(array.shape) and all(type(size) is int for size in sizes)
    return tuple(sizes) if plain else None


def _windows(role: _Role, operands: list[tuple[Any, ArrayType]], grid: Index) -> tuple[Window, ...]:
    return tuple(filter(None, (_window(role, n, *each, grid) for n, each in enumerate(operands))))


def _window(role: _Role, position: int, spec: Any, array: ArrayType, grid: Index) -> Window | None:
    if not ((block := _block(spec, array)) and grid and (steps := math.prod(grid))):
        return None
    points = [np.int32(axis) for axis in np.unravel_index(np.arange(steps), grid)]
    try:
        columns = jax.vmap(spec.index_map, axis_size=steps)(*points)
        indices = np.stack(jax.tree.leaves(columns), axis=1).astype(np.int64)
    except Exception:  # it reads something of the kernel's, which only a run has
        return None
    name, squeezed = f"{role} {position} of emit_pipeline", (False,) * len(block)
    window = Window(name, role, array, block, squeezed, block, (0,) * len(block))
    return with_totals(window, indices, grid)
