"""Runs a sample in the TPU interpreter, and compares the result with its `reference`."""

import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from msgspec.structs import replace

from sublane.capture.data import Failure, Interpreter, Origin, Run
from sublane.capture.inputs import digest
from sublane.capture.jobs import Job
from sublane.capture.worker import comparing
from sublane.capture.worker.loading.sample import Sample
from sublane.capture.worker.numerics import roundings
from sublane.capture.worker.probes import edge_values, ragged
from sublane.capture.worker.probes.probe import Probe
from sublane.capture.worker.probes.sequences import Sequences
from sublane.capture.worker.program import Program, Result

# The interpreter holds several copies of every array.
_MOST_BYTES = 2**30
_SMALL_BYTES = 2**23
_MOST_PRINTED = 100_000
_SHOWN_INTEGERS = 8


def run(sample: Sample, job: Job) -> Run:
    arguments, structure = jax.tree.flatten(sample.args)
    if (size := sum(math.prod(arg.shape) * arg.dtype.itemsize for arg in arguments)) > _MOST_BYTES:
        message = f"The arguments take {size / 2**30:.1f} GiB, too much to interpret."
        return Run(Failure("run", "unsupported", f"{message} Use smaller shapes."))
    # A small program takes longer to optimise than to run.
    jax.config.update("jax_disable_most_optimizations", size <= _SMALL_BYTES)
    given = sample.given_values(job.interpreter.seed)
    sequences = Sequences(sample.roles, dict(zip(sample.leaf_names, arguments, strict=True)))
    legal = _with_declared(given, arguments, sample, sequences, job.interpreter.seed)
    lacking = [arg for arg, value in zip(arguments, legal, strict=True) if value is None]
    drawn = iter(_random_inputs(lacking, job.interpreter))
    inputs = structure.unflatten([next(drawn) if value is None else value for value in legal])
    program, made_up = Program(sample, job.interpreter, job.limits), [v is None for v in given]
    match job.interpreter.cases:
        case "edge_values":
            outcome = _probed(inputs, program, lambda: edge_values.probe(program, inputs, made_up))
        case "ragged":
            outcome = _probed(inputs, program, lambda: ragged.probe(program, inputs, sequences))
        case _:
            outcome = _run_on(inputs, program)
    return replace(
        outcome,
        invented_integers=any(map(_could_be_indices, lacking)),
        invented_floats=any(jnp.issubdtype(arg.dtype, jnp.floating) for arg in lacking),
        made_up=_made_up(sample, given, inputs),
        inputs_dropped=sample.inputs_dropped,
        declared=tuple(sequences.counts),
        sparse=program.seen.sparse,
    )


def _with_declared(
    given: list[Any], arguments: list[Any], sample: Sample, sequences: Sequences, seed: int
) -> list[Any]:
    """Lengths, group sizes and page tables that are made up are at least legal."""
    names = sample.leaf_names
    known = {name: value for name, value in zip(names, given, strict=True) if value is not None}
    drawn = sequences.drawn(known, np.random.default_rng(seed))
    return [
        jax.device_put(np.asarray(drawn[name], arg.dtype)) if name in drawn else value
        for name, arg, value in zip(names, arguments, given, strict=True)
    ]


def _made_up(sample: Sample, given: list[Any], inputs: Any) -> tuple[str, ...]:
    described = []
    for name, value, own in zip(sample.leaf_names, jax.tree.leaves(inputs), given, strict=True):
        if own is None:
            if _could_be_indices(value):
                first = ", ".join(map(str, np.ravel(value)[:_SHOWN_INTEGERS]))
                name += f" = [{first}{', ...' * (value.size > _SHOWN_INTEGERS)}]"
            described.append(name)
    return tuple(described)


def _run_on(inputs: Any, program: Program) -> Run:
    sample = program.sample
    with program.loaded():
        failure = program.compile(inputs)
        result = Result(failure=failure) if failure else program.run(inputs)
    if result.failure:
        return Run(result.failure)
    arrays, by_arithmetic = result.arrays, program.settings.tolerance == "arithmetic"
    return replace(
        program.compared(arrays, inputs) if sample.reference else Run(),
        # Cores are threads, so only the order within each of them is repeatable.
        order=tuple(sorted(program.visited, key=lambda step: step[1]))[: program.limits.grid_steps],
        events=tuple(program.events),
        printed=sample.sources.without_paths(program.printed.getvalue()[:_MOST_PRINTED]),
        nans=sum(int((array != array).sum()) for array in arrays),
        finite=_are_finite(arrays),
        digest=digest(b"".join(array.tobytes() for array in arrays)),
        mentions=tuple(map(sample.mention, program.seen.found)),
        unbalanced=result.unbalanced,
        roundings=roundings.listed(program.flow, sample) if by_arithmetic else (),
        origins=program.origins,
    )


def _probed(inputs: Any, program: Program, probe: Callable[[], Probe]) -> Run:
    with program.loaded():
        if failure := program.compile(inputs):
            return Run(failure)
        tried, failed = probe()
    if failed is None:
        return Run(case=tried)
    origins: tuple[Origin, ...] = ()
    if not _are_finite(failed.result.arrays):
        jax.clear_caches()  # or the program would be the one without the watch
        watched = Program(program.sample, replace(program.settings, origins=True), program.limits)
        origins = _run_on(failed.inputs, watched).origins
    return Run(
        failed.failure,
        case=failed.case,
        by_padding=failed.by_padding,
        accuracy=failed.accuracy,
        origins=origins,
    )


def _are_finite(arrays: list[Any]) -> bool:
    return all(np.isfinite(comparing.widened(array)).all() for array in arrays)


def _could_be_indices(arg: Any) -> bool:
    return bool(jnp.issubdtype(arg.dtype, jnp.integer) and arg.dtype.itemsize == 4)


def _random_inputs(args: Any, settings: Interpreter) -> Any:
    rng = np.random.default_rng(settings.seed)

    def on_device(values: Any, dtype: Any) -> Any:
        return jax.device_put(np.asarray(values, dtype))  # jnp.asarray would compile a program

    def draw(arg: Any) -> Any:
        if jnp.issubdtype(arg.dtype, jax.dtypes.prng_key):
            return jax.random.split(jax.random.key(0, dtype=arg.dtype), arg.shape)
        if jnp.issubdtype(arg.dtype, jnp.inexact):
            return on_device(rng.standard_normal(arg.shape), arg.dtype)
        style = settings.integers if _could_be_indices(arg) else "random"
        if style != "random":
            count = np.arange(math.prod(arg.shape)).reshape(arg.shape)
            return on_device(count if style == "counting" else 1 - count % 2, arg.dtype)
        return on_device(rng.integers(*_span(arg.dtype), arg.shape, endpoint=True), arg.dtype)

    return jax.tree.map(draw, args)


def _span(dtype: Any) -> tuple[int, int]:
    """Narrow integers are quantised values or packed fields, whose top bit must be tried too."""
    if dtype == np.bool_:
        return 0, 1
    info = jnp.iinfo(dtype)
    return (int(info.min), int(info.max)) if info.bits <= 8 else (0, 100)
