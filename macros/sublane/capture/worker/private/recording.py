"""Records the events of a run, by watching the TPU interpreter's callbacks."""

import contextlib
import functools
import inspect
import math
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import jax
from jax._src import dtypes
from jax._src.pallas.mosaic.interpret import interpret_pallas_call as interpreter
from jax._src.pallas.mosaic.interpret import utils as interpreter_utils
from msgspec.structs import replace

from sublane.capture.events import Event, Region
from sublane.capture.worker.loading.sources import Sources
from sublane.capture.worker.private import pallas as jax_private
from sublane.capture.worker.private import races, views


@contextlib.contextmanager
def recording(wanted: bool, sources: Sources) -> Iterator[list[Event]]:
    """Fills the list while the block runs. Only the order within one core is repeatable."""
    recorder = _Recorder(sources)
    watchers: dict[str, Callable[..., None]] = {
        "dma_start": recorder.copy,
        "dma_wait": recorder.wait_for_copy,
        "get_barrier_semaphore": recorder.barrier,
        "semaphore_signal": recorder.signal,
        "semaphore_wait": recorder.wait,
        "get": recorder.load,
        "swap": recorder.store,
    }
    with contextlib.ExitStack() as patches:
        for name, watcher in watchers.items() if wanted else ():
            patches.enter_context(_followed(name, watcher))
        if wanted:
            patches.enter_context(_launches(recorder))
        yield recorder.events
    recorder.events.sort(key=lambda event: (event.device, event.core))


def _launches(recorder: "_Recorder") -> Any:
    original = interpreter.interpret_pallas_call

    def call(*args: Any, **params: Any) -> Any:
        ops = (each.primitive.name for each in jax_private.equations(params["jaxpr"]))
        skipped = getattr(params["compiler_params"], "skip_device_barrier", False)
        guarded = not skipped and "get_barrier_semaphore" not in ops
        with _followed("_initialize_shared_memory", functools.partial(recorder.launch, guarded)):
            return original(*args, **params)

    return mock.patch.object(interpreter, "interpret_pallas_call", call)


def _followed(name: str, watcher: Callable[..., None]) -> Any:
    """The watcher comes second, so that the interpreter is the one to report a kernel's fault."""
    original = getattr(interpreter, name)
    signature = inspect.signature(original)

    def call(*args: Any, **keywords: Any) -> Any:
        result = original(*args, **keywords)
        watcher(**signature.bind(*args, **keywords).arguments)
        return result

    vars(call).update(vars(original))  # a copy reads through `get.__wrapped__`
    return mock.patch.object(interpreter, name, call)


class _Recorder:
    """Each method's parameters have the names of those of the callback that it follows."""

    def __init__(self, sources: Sources) -> None:
        self.events: list[Event] = []
        self._barriers: set[int] = set()
        self._sources = sources
        self._launches: dict[int, tuple[int, bool]] = {}

    def launch(self, guarded: bool, device_id: Any, **_: Any) -> None:
        earlier, _guarded = self._launches.get(int(device_id), (-1, False))
        self._launches[int(device_id)] = earlier + 1, guarded

    def _add(self, event: Event, source_info: Any = None) -> None:
        place = jax_private.own_frame(getattr(source_info, "traceback", None))
        where, code = self._sources.first_own_line([place])
        launch, guarded = self._launches[event.device]
        line = (where.file, where.line, code) if where else None
        self.events.append(replace(event, launch=launch, guarded=guarded, line=line))

    def copy(self, device_id: Any, src_local_core_id: Any, **dma: Any) -> None:
        device, core = int(device_id), int(src_local_core_id)
        # Every device has the same buffers, and the peer may not have allocated its own yet.
        source, target = (
            _region(
                device, core, *(dma[f"{end}_{p}"] for p in ("memory_space", "id", "transforms"))
            )
            for end in ("src", "dst")
        )
        peer, sent = dma["dst_device_id"], dma["src_sem_id"]
        self._add(
            Event(
                "copy",
                device,
                core,
                source,
                target,
                peer=device if peer is None else int(peer),
                semaphore=int(dma["dst_sem_id"]),
                amount=source.bytes,
                sent=None if sent is None else int(sent),
            ),
            dma.get("source_info"),
        )

    def barrier(self, collective_id: Any, **_: Any) -> None:
        self._barriers.add(int(collective_id))

    def signal(
        self, device_id: Any, local_core_id: Any, sem_id: Any, inc: Any, **target: Any
    ) -> None:
        peer = target["target_device_id"]
        self._add(
            Event(
                "signal",
                int(device_id),
                int(local_core_id),
                peer=int(device_id if peer is None else peer),
                semaphore=int(sem_id),
                amount=int(inc),
                barrier=int(sem_id) in self._barriers,
            ),
            target.get("source_info"),
        )

    def wait(self, device_id: Any, local_core_id: Any, sem_id: Any, value: Any, **_: Any) -> None:
        device, core = int(device_id), int(local_core_id)
        self._add(Event("wait", device, core, semaphore=int(sem_id), amount=int(value)))

    def wait_for_copy(self, size: Any, **wait: Any) -> None:
        self.wait(value=size, **wait)

    def load(self, **access: Any) -> None:
        # The grid's own reads come from no line, and a copy's name the device that started it.
        if access.get("source_info") is not None and access.get("src_device_id") is None:
            device, core, region = _accessed(**access)
            self._add(Event("load", device, core, source=region))

    def store(self, **access: Any) -> None:
        device, core, region = _accessed(**access)
        self._add(Event("store", device, core, target=region))


def _accessed(
    device_id: Any, local_core_id: Any, memory_space: Any, buffer_id: Any, transforms: Any, **_: Any
) -> tuple[int, int, Region]:
    device, core = int(device_id), int(local_core_id)
    return device, core, _region(device, core, memory_space, buffer_id, transforms)


def _region(device: int, core: int, memory_space: Any, buffer_id: Any, transforms: Any) -> Region:
    space = interpreter.TPU_MEMORY_SPACE_NAMES[int(memory_space)]
    buffer = views.buffer_at(device, core, memory_space, buffer_id)
    touched = views.touched_by(transforms, buffer) if views.has_view(transforms) else None
    indices = touched or interpreter_utils.to_range(jax.tree.map(int, transforms))
    axes = list(map(races.indices_of, indices))
    axes += map(range, buffer.shape[len(axes) :])
    size = math.prod(map(len, axes)) * dtypes.itemsize_bits(buffer.dtype) // 8
    return Region(
        "hbm" if space == "any" else space,
        int(buffer_id),
        tuple((axis.start, axis.stop) for axis in axes),
        touched.at[0].size if touched else size,
    )
