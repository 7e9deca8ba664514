"""Mends the interpreter's search for races, where it would miss one or make one up."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any
from unittest import mock

from jax._src.pallas.mosaic.interpret import params, race_detection_state, shared_memory

_COPIES_TOLD_APART = 256


@contextlib.contextmanager
def mended() -> Iterator[None]:
    overlap, wait = race_detection_state._slices_overlap, shared_memory.Semaphore.wait
    usual_size, copies = params.SharedInterpretParams.get_vector_clock_size, itertools.count()

    def share_elements(*parts: Any) -> bool:
        """JAX fails on a stride, and lets a copy of no rows race with what is at its start."""
        if slice(None) not in parts and any(map(_has_stride, parts)):
            return not set(indices_of(parts[0])).isdisjoint(indices_of(parts[1]))
        return not any(map(_is_empty, parts)) and bool(overlap(*parts))

    def wait_for_something(semaphore: Any, count: int, *args: Any, **keywords: Any) -> None:
        """JAX fails on a wait for 0 that comes before the first signal."""
        if count:
            wait(semaphore, count, *args, **keywords)

    def clock_size(settings: Any, devices: int) -> int:
        return int(usual_size(settings, devices) + _COPIES_TOLD_APART * settings.detect_races)

    def entry_in_clock(memory: Any) -> int:
        """Two copies that share an entry pass for ordered, and on one core JAX has only one."""
        return int(memory.num_cores + next(copies) % (memory.vector_clock_size - memory.num_cores))

    with (
        mock.patch.object(race_detection_state, "print", _raise, create=True),
        mock.patch.object(race_detection_state, "_slices_overlap", share_elements),
        mock.patch.object(shared_memory.Semaphore, "wait", wait_for_something),
        mock.patch.object(params.SharedInterpretParams, "get_vector_clock_size", clock_size),
        mock.patch.object(
            shared_memory.SharedMemory, "get_random_virtual_device_id", entry_in_clock
        ),
    ):
        yield


def indices_of(part: slice | int) -> range:
    if isinstance(part, slice):
        return range(part.start, part.stop, part.step or 1)
    return range(part, part + 1)


def _has_stride(part: slice | int) -> bool:
    return isinstance(part, slice) and part.step not in (None, 1)


def _is_empty(part: slice | int) -> bool:
    return isinstance(part, slice) and part.stop is not None and part.start == part.stop


def _raise(report: str) -> None:
    """jax 0.10 prints a race and goes on, where later versions raise this."""
    raise RuntimeError(report)
