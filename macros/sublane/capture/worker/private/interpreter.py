"""Hooks into the TPU interpreter, for what it does not report and cannot be told."""

import contextlib
import dataclasses
import functools
import traceback
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import jax
from jax._src import core as jax_core
from jax._src import dispatch, source_info_util
from jax._src.pallas.mosaic.interpret import interpret_pallas_call as interpreter
from jax._src.pallas.mosaic.interpret import shared_memory
from jax._src.pallas.mosaic.interpret import utils as interpreter_utils
from jax.experimental.pallas import tpu as pltpu

from sublane.capture.data import Interpreter
from sublane.capture.worker.loading.sources import Place
from sublane.capture.worker.private import chip_ops, packing, races, widening
from sublane.capture.worker.private import pallas as jax_private
from sublane.capture.worker.private.chip_pipeline import ChipPipeline
from sublane.capture.worker.private.sparse_cores.subcores import Subcores, is_sparse


class Hang(Exception):
    """The only core waits, so nothing can end the wait."""


@dataclasses.dataclass
class Observations:
    """What the interpreter would bury in an error of XLA's, or only print."""

    errors: list[BaseException] = dataclasses.field(default_factory=list)
    semaphores: list[str] = dataclasses.field(default_factory=list)
    found: list[chip_ops.Found] = dataclasses.field(default_factory=list)
    ref_names: dict[int, str] = dataclasses.field(default_factory=dict)
    """By the number that the interpreter's messages give a buffer."""
    sparse: bool = False
    """Whether a kernel was given to the model of a SparseCore."""


@contextlib.contextmanager
def interpreting(
    settings: Interpreter,
    on_step: Callable[[Place | None, Any, Any], None],
    rewrite: Callable[[Any], Any] | None = None,
) -> Iterator[Observations]:
    """Runs every kernel in the TPU interpreter. `on_step` gets its call, the point and the core.

    `rewrite` may change the body of each kernel, branch and loop.
    """
    seen = Observations()
    run_kernel, wait = interpreter.interpret_pallas_call, shared_memory.Semaphore.wait
    pad, evaluate = interpreter_utils.pad_to_block_dimension, interpreter._interpret_jaxpr
    pipeline, subcores = ChipPipeline(settings), Subcores(Hang)
    if settings.unrounded:
        run_kernel = functools.partial(widening.call, run_kernel)
        rewrite = functools.partial(widening.rewritten, lines=settings.unrounded)
    prepared = rewrite or (lambda jaxpr: jaxpr)

    def record(place: Place | None, token: Any, point: Any, core: Any) -> Any:
        try:
            on_step(place, point, core)
        except Exception as error:
            seen.errors.append(error)
            raise
        return token

    def kernel(*args: Any, interpret_params: Any, **params: Any) -> Any:
        recorder = functools.partial(
            record, jax_private.own_frame(source_info_util.current().traceback)
        )
        _refuse_copies_on_regular_semaphores(params["jaxpr"])
        recording = dataclasses.replace(interpret_params, grid_point_recorder=recorder)
        if settings.unrounded:
            params["jaxpr"] = widening.with_wide_refs(params["jaxpr"])
        with (
            _naming_semaphore_outputs(params["out_avals"]),
            _ordered(settings.steps, params),
            pipeline.tracing(params["jaxpr"], params["grid_mapping"]),
            mock.patch.object(
                interpreter, "_interpret_jaxpr", functools.partial(part, params["jaxpr"])
            ),
        ):
            if is_sparse(params.get("mesh")):
                seen.sparse = True
                return subcores.call(run_kernel, *args, interpret_params=recording, **params)
            return run_kernel(*args, interpret_params=recording, **params)

    def part(body: Any, jaxpr: Any, *args: Any, ctx: Any, token: Any) -> Any:
        """The kernel's body, or a branch, a loop or an index map."""
        if jaxpr is not body:
            return evaluate(prepared(_with_lines(jaxpr)), *args, ctx=ctx, token=token)
        token = pipeline.before_body(body, args, ctx, pipeline.after_fetches(ctx, token))
        if any(each.primitive.name == "dma_start" for each in jax_private.equations(body)):
            token = _name_buffers(body, args, token, seen.ref_names)
        with chip_ops.watched(settings, seen.found):
            return evaluate(prepared(body), *args, ctx=ctx, token=token)

    def enqueue(semaphore: Any, task: Any, core: int) -> None:
        copy = task.__self__
        first = settings.arrivals == "in_order" and copy.src_device_id != copy.dst_device_id
        with semaphore.cv:  # a wait takes its tasks from the end
            semaphore.tasks[core].insert(0 if first else len(semaphore.tasks[core]), task)
            semaphore.cv.notify_all()

    def failed(memory: Any, error: BaseException, *_: Any, **__: Any) -> None:
        for frame, _line in traceback.walk_tb(error.__traceback__):
            names = frame.f_locals
            source = names.get("source_info") or getattr(names.get("self"), "source_info", None)
            if place := jax_private.own_frame(getattr(source, "traceback", None)):
                jax_private.blame(error, place)
        seen.errors.append(error)

    def wait_or_hang(semaphore: Any, *args: Any, **keywords: Any) -> None:
        if semaphore.num_cores == 1:
            semaphore.cv.wait = _hang
        wait(semaphore, *args, **keywords)

    def padded(array: Any, block: Any, filling: str) -> Any:
        return pad(array, block, "zero" if settings.padding == "zero" else filling)

    parameters = pltpu.InterpretParams(
        num_cores_or_threads=settings.cores,
        random_seed=settings.shuffle,
        dma_execution_mode=settings.dma,
        uninitialized_memory=settings.uninitialized,
        detect_races=settings.races,
    )
    pltpu.reset_tpu_interpret_mode_state()
    try:
        with (
            pltpu.force_tpu_interpret_mode(parameters),
            jax_private.interpret_overridden(parameters),
            mock.patch.object(interpreter, "interpret_pallas_call", kernel),
            mock.patch.object(interpreter, "print", seen.semaphores.append, create=True),
            mock.patch.object(interpreter_utils, "pad_to_block_dimension", padded),
            mock.patch.object(shared_memory.Semaphore, "wait", wait_or_hang),
            mock.patch.object(shared_memory.Semaphore, "enqueue_task", enqueue),
            races.mended(),
            mock.patch.object(interpreter.remove_memory_space_p, "abstract_eval", _in_no_memory),
            pipeline.installed(),
            subcores.installed(),
            packing.supplied(),
            jax_private.observed(shared_memory.SharedMemory, "set_failed", failed),
        ):
            yield seen
    finally:
        forget_run()


def forget_run() -> None:
    """After an error, both of these would fail the next run too."""
    dispatch.runtime_tokens.clear()
    pltpu.reset_tpu_interpret_mode_state()


def is_in_copy(error: BaseException) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(isinstance(frame.f_locals.get("self"), interpreter.DMA) for frame, _ in frames)


@contextlib.contextmanager
def _naming_semaphore_outputs(outputs: Any) -> Iterator[None]:
    """The interpreter fails to fill such an output, and says only "nan + dma_sem"."""
    try:
        yield
    except (NotImplementedError, TypeError) as error:
        if not any("sem" in str(each.dtype) for each in outputs):
            raise
        raise NotImplementedError("a semaphore that one kernel hands to another") from error


def _refuse_copies_on_regular_semaphores(jaxpr: Any) -> None:
    """The interpreter would add the copy's bytes, and JAX does not say what a chip adds."""
    copies = (each for each in jax_private.equations(jaxpr) if each.primitive.name == "dma_start")
    if any(str(ref.aval.dtype) == "semaphore" for copy in copies for ref in copy.invars):
        raise NotImplementedError("the count that a copy adds to a regular semaphore")


def _with_lines(jaxpr: Any) -> Any:
    """The ops of a jitted helper, such as `sync_copy`, get the line that called the helper."""
    enclosing = source_info_util.current().traceback
    inner = getattr(jaxpr, "jaxpr", jaxpr)
    if jax_private.own_frame(enclosing) is None or not inner.eqns:
        return jaxpr
    equations = [
        each
        if jax_private.own_frame(each.source_info.traceback)
        else each.replace(source_info=each.source_info.replace(traceback=enclosing))
        for each in inner.eqns
    ]
    return inner.replace(eqns=equations)


def _name_buffers(body: Any, buffers: Any, token: Any, names: dict[int, str]) -> Any:
    refs = zip(
        jax_private.ref_names(jax_private.KernelSite(body)), body.invars, buffers, strict=True
    )
    arrays = {
        name: buffer
        for name, ref, buffer in refs
        if hasattr(ref.aval, "inner_aval") and "sem" not in str(ref.aval.dtype)
    }

    def record(token: Any, numbers: dict[str, Any]) -> Any:
        names.update((int(number), name) for name, number in numbers.items())
        return token

    return jax.experimental.io_callback(record, interpreter.TOKEN_SHAPE_DTYPE, token, arrays)


def _in_no_memory(operand: Any) -> Any:
    """The interpreter copies each operand into a buffer of its own, yet refuses one in SMEM."""
    is_placed = not isinstance(getattr(operand, "memory_space", None), jax_core.MemorySpace)
    plain = isinstance(operand, jax_core.ShapedArray) and is_placed
    return jax_core.ShapedArray(operand.shape, operand.dtype) if plain else operand, frozenset()


def _hang(timeout: float) -> None:
    raise Hang(
        "The kernel hangs: it waits for a semaphore that nothing will signal, so no timeout "
        "would be long enough."
    )


def _ordered(steps: str, params: dict[str, Any]) -> Any:
    """Sets the order of the steps. Only leading axes can be split over cores."""
    compiler_params, mapping = params["compiler_params"], params["grid_mapping"]
    if steps == "shuffled" or params.get("mesh") is not None:
        return contextlib.nullcontext()
    compiler_params = compiler_params or pltpu.CompilerParams()
    free = [
        steps == "reversed" and parallel
        for parallel in jax_private.parallel_axes(mapping, compiler_params)
    ]
    semantics = tuple("parallel" if all(free[: n + 1]) else "arbitrary" for n in range(len(free)))
    params["compiler_params"] = dataclasses.replace(compiler_params, dimension_semantics=semantics)

    def point(indices: Any, grid: Any) -> Any:
        axes = zip(indices, grid, free, strict=True)
        return jax.numpy.array(
            [size - 1 - index if is_free else index for index, size, is_free in axes], "int32"
        )

    # The interpreter's own table of coordinates needs sizes that are known while tracing.
    return mock.patch.multiple(
        interpreter, _get_randomized_grid_coordinates=lambda grid, *_: grid, _get_grid_point=point
    )
