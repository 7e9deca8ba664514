"""Lets the interpreter follow a ref's `reshape` and `bitcast`, where it knows only indices.

An access is traced back, through each view in turn, to the bytes of the buffer that it touches.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import jax
import numpy as np
from jax._src import dtypes
from jax._src.pallas.mosaic.interpret import interpret_pallas_call as interpreter
from jax._src.pallas.mosaic.interpret import race_detection_state, shared_memory
from jax._src.pallas.mosaic.interpret import utils as interpreter_utils
from jax._src.state.types import BitcastTransform, ReshapeTransform

from sublane.capture.worker.private.races import indices_of

Shape = tuple[int, ...]
Coordinates = list[Any]
"""An array of indices for each axis, and then one for the byte within the element."""


@jax.tree_util.register_static
class Touched(tuple[slice, ...]):
    """The bytes of one access. To the interpreter it is the smallest box that holds them."""

    dtype: Any
    at: Sequence[Any]
    """`Coordinates` in the buffer, each with the shape of the value and one more axis."""
    payload: Any = None

    @classmethod
    def of(cls, at: Sequence[Any], dtype: Any) -> "Touched":
        ends = ((int(axis.min()), int(axis.max()) + 1) if axis.size else (0, 0) for axis in at[:-1])
        touched = cls(slice(start, stop, 1) for start, stop in ends)
        touched.at, touched.dtype = at, dtype
        return touched

    def meets(self, other: Sequence[slice | int]) -> bool:
        if isinstance(other, Touched):
            sizes = [max(ours.stop, theirs.stop) for ours, theirs in zip(self, other, strict=True)]
            flat = (np.ravel_multi_index(tuple(each.at[:-1]), sizes) for each in (self, other))
            return bool(np.isin(next(flat), next(flat)).any())
        inside: Any = np.True_
        for axis, part in zip(self.at, other, strict=False):
            inside = inside & np.isin(axis, indices_of(part))
        return bool(inside.any())


def has_view(transforms: Sequence[Any]) -> bool:
    return not all(hasattr(each, "indices") or isinstance(each, Touched) for each in transforms)


def buffer_at(device: Any, core: Any, memory_space: Any, buffer_id: Any) -> Any:
    space = interpreter.TPU_MEMORY_SPACE_NAMES[int(memory_space)]
    owner = interpreter._local_core_id_or_zero_if_hbm(int(core), space)
    return interpreter._get_shared_memory().mem[space, int(buffer_id), int(device), owner]


def touched_by(transforms: Sequence[Any], buffer: Any) -> Touched:
    """Raises `IndexError` if any of it lies outside a view or the buffer."""
    transforms = jax.tree.map(int, [each for each in transforms if not _is_annotation(each)])
    types = [(tuple(buffer.logical_shape), np.dtype(buffer.dtype))]
    for transform in transforms:
        types.append(_after(transform, *types[-1]))
    shape, dtype = types[-1]
    at: Coordinates = list(np.indices((*shape, dtype.itemsize), sparse=True))
    if 0 in shape:
        nothing = np.zeros((*shape, dtype.itemsize), int)
        return Touched.of([nothing] * (len(buffer.shape) + 1), dtype)
    for n in reversed(range(len(transforms))):
        at = _before(transforms[n], at, types[n], types[n + 1])
    _require_inside(at, types[0][0])
    return Touched.of([np.broadcast_to(axis, (*shape, dtype.itemsize)) for axis in at], dtype)


def _is_annotation(transform: Any) -> bool:
    """`pltpu.annotate` only makes promises to the scheduler."""
    return type(transform).__name__ == "AccessAssumptionTransform"


def _after(transform: Any, shape: Shape, dtype: Any) -> tuple[Shape, Any]:
    if isinstance(transform, ReshapeTransform):
        return tuple(transform.shape), dtype
    if isinstance(transform, BitcastTransform):
        new = np.dtype(transform.dtype)
        if min(map(dtypes.itemsize_bits, (dtype, new))) < 8:
            raise NotImplementedError("a ref's bitcast from or to less than a byte")
        if new.itemsize == dtype.itemsize:
            return shape, new
        return (*shape[:-2], shape[-2] * dtype.itemsize // new.itemsize, shape[-1]), new
    if not hasattr(transform, "indices"):
        raise NotImplementedError(f"a ref's {type(transform).__name__}")
    return tuple(each.size for each in transform.indices if not isinstance(each, int)), dtype


def _before(
    transform: Any, at: Coordinates, old: tuple[Shape, Any], new: tuple[Shape, Any]
) -> Coordinates:
    *axes, byte = at
    if isinstance(transform, ReshapeTransform):
        _require_inside(at, new[0])
        flat = sum(axis * math.prod(new[0][n + 1 :]) for n, axis in enumerate(axes))
        return [*(flat // math.prod(old[0][n + 1 :]) % n_of for n, n_of in enumerate(old[0])), byte]
    if isinstance(transform, BitcastTransform):
        if old[1].itemsize == new[1].itemsize:
            return at
        # A word holds neighbouring rows of one column, the first in its lowest bits.
        row, byte = np.divmod(axes[-2] * new[1].itemsize + byte, old[1].itemsize)
        return [*axes[:-2], row, axes[-1], byte]
    kept = iter(axes)
    return [
        *(
            np.array(each) if isinstance(each, int) else each.start + each.stride * next(kept)
            for each in transform.indices
        ),
        byte,
    ]


def _require_inside(at: Coordinates, shape: Shape) -> None:
    for n, (axis, size) in enumerate(zip(at, shape, strict=False)):
        if (outside := np.extract((axis < 0) | (axis >= size), axis)).size:
            raise IndexError(
                f"index {outside[0]} on axis {n}, of a view or buffer of shape {shape}"
            )


def _as_bytes(array: Any) -> Any:
    return array[..., None].view(np.uint8)


@contextlib.contextmanager
def followed() -> Iterator[None]:
    """Enter it before anything else that wraps the interpreter's loads and stores."""
    get, store, swap = (getattr(interpreter, n).__wrapped__ for n in ("get", "store", "swap"))
    to_range, overlap = interpreter_utils.to_range, race_detection_state._ranges_overlap
    assign = shared_memory.Buffer.__setitem__

    def read(token: Any, place: Any, touched: Touched, **keywords: Any) -> tuple[Any, Any]:
        if not touched.at[0].size:
            return token, np.zeros(touched.at[0].shape[:-1], touched.dtype)
        token, box = get(token, *place, (touched,), **keywords)
        within = (axis - part.start for axis, part in zip(touched.at, touched, strict=False))
        found = np.ascontiguousarray(_as_bytes(box)[*within, touched.at[-1]])
        return token, found.view(touched.dtype)[..., 0]

    def write(token: Any, place: Any, touched: Touched, value: Any, **keywords: Any) -> Any:
        touched.payload = _as_bytes(np.array(value, order="C"))
        return store(token, *place, (touched,), np.empty(0, buffer_at(*place).dtype), **keywords)

    def exchange(token: Any, place: Any, at: Touched, value: Any, mask: Any, **line: Any) -> Any:
        token, old = read(token, place, at, **line)
        if mask is not None:
            at, value = Touched.of([axis[mask] for axis in at.at], at.dtype), value[mask]
        return write(token, place, at, value, **line), old

    def assigned(buffer: Any, where: Any, value: Any) -> None:
        if isinstance(where, Touched):
            _as_bytes(buffer.content)[*where.at] = where.payload
            where.payload = None  # the search for races keeps `where`
        else:
            assign(buffer, where, value)

    def ranged(transforms: Any) -> Any:
        is_ours = transforms and isinstance(transforms[0], Touched)
        return transforms[0] if is_ours else to_range(transforms)

    def conflict(ours: Any, theirs: Any) -> bool:
        ours, theirs = (ours, theirs) if isinstance(ours, Touched) else (theirs, ours)
        return overlap(ours, theirs) and (not isinstance(ours, Touched) or ours.meets(theirs))

    with (
        mock.patch.multiple(
            interpreter,
            get=_either(get, read, "read"),
            store=_either(store, write, "write"),
            swap=_either(swap, exchange, "swap"),
        ),
        mock.patch.object(shared_memory.Buffer, "__setitem__", assigned),
        mock.patch.object(interpreter_utils, "to_range", ranged),
        mock.patch.object(race_detection_state, "_ranges_overlap", conflict),
    ):
        yield


def _either(plain: Callable[..., Any], viewed: Callable[..., Any], access: str) -> Any:
    @functools.wraps(plain)
    def call(token: Any, *args: Any, source_info: Any = None, **keywords: Any) -> Any:
        place, transforms, rest = args[:4], args[4], args[5:]
        # JAX takes a masked store to be out of bounds if its first axis is longer than another.
        is_masked = access == "swap" and rest[1] is not None
        if not (has_view(transforms) or is_masked):
            return plain(token, *args, source_info=source_info, **keywords)
        try:
            touched = touched_by(transforms, buffer_at(*place))
        except IndexError as error:
            if not has_view(transforms):  # the mask may hide what lies outside
                return plain(token, *args, source_info=source_info, **keywords)
            device, core, space, buffer = map(int, place)
            name = f"({device} {core} {interpreter.TPU_MEMORY_SPACE_NAMES[space]} {buffer})"
            raise IndexError(f"Out-of-bounds {access} of {name}: {error}.") from None
        return viewed(token, place, touched, *rest, source_info=source_info, **keywords)

    return interpreter.fail_on_exception(call)
