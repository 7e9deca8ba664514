"""Loads a job's subject, and hands it to the function that the table of jobs names."""

import contextlib
import pkgutil
import random
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import jax
import msgspec
import numpy as np

from sublane.capture import inputs
from sublane.capture.jobs import KINDS, RUN, Job
from sublane.capture.protocol import Done, Entered, Opened
from sublane.capture.worker import compilation_cache, environment, targets
from sublane.capture.worker.failures import describe
from sublane.capture.worker.loading import subjects
from sublane.capture.worker.loading.sample import Sample
from sublane.capture.worker.private import callbacks, devices, warming
from sublane.capture.worker.private import pallas as jax_private
from sublane.capture.worker.private.resident import Resident

_FUNCTIONS = {
    name: pkgutil.resolve_name(f"{__package__}.{kind.function}")
    for name, kind in KINDS.items()
    if kind.function
}


class Warmth:
    """What the worker keeps ready, so that not every job has to make it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._residents: dict[str, Resident] = {}

    def prepare(self, job: Job) -> Resident | None:
        kind = KINDS[job.kind]
        warming.for_any_job()
        if kind.interprets:
            warming.for_interpreting()
        if not (flags := kind.dump_flags):
            return None
        warming.for_compiling()
        if flags in self._residents and not self._residents[flags].alive:
            self._residents.pop(flags).stop()
        if flags not in self._residents:
            self._residents[flags] = Resident(self._folder / kind.name, flags)
        return self._residents[flags]

    def discard(self) -> None:
        """After a job that ended with no answer, and may have left one of them at work."""
        while self._residents:
            self._residents.popitem()[1].stop()


def perform(
    job: Job,
    folder: Path,
    variables: Mapping[str, str],
    send: Callable[[Entered | Opened], None],
    resident: Resident | None,
) -> Done:
    """In a process that ends after it, so nothing is put back. `folder` is the job's own."""

    def read_so_far() -> inputs.Inputs:
        outside = {key: state for key, state in dict(read).items() if str(folder.parent) not in key}
        return environment.as_given(outside, variables)

    def opened(file: inputs.Inputs) -> None:
        if not any(str(folder.parent) in key for key in file):
            send(Opened(file))

    kind, request = KINDS[job.kind], job.request
    sample = Sample(
        request, folder, lambda step: send(msgspec.structs.replace(step, inputs=read_so_far()))
    )
    sample.dump_flags, sample.resident = kind.dump_flags, resident
    jax.config.update("jax_enable_x64", request.precision.x64)
    jax.config.update("jax_default_matmul_precision", request.precision.matmul)
    if kind is RUN:
        compilation_cache.use(folder.parent)
    random.seed(0)
    np.random.seed(0)
    sys.path[:0] = request.search_path
    sys.dont_write_bytecode = True
    result: object
    with contextlib.ExitStack() as patches, inputs.recording(True, opened) as read:
        patches.enter_context(jax_private.with_own_lines())
        patches.enter_context(callbacks.given_numpy())
        if request.ignore_interpret and not kind.interprets:
            patches.enter_context(jax_private.interpret_overridden(False))
        try:
            if request.subject and kind.sees_chip:
                devices.answer_for_chip(sample, compiles=kind.needs_libtpu)
            if request.subject:
                with targets.imagined(request.chip) if kind.sees_chip else contextlib.nullcontext():
                    subjects.load(sample, request.subject, kind)
            result = _FUNCTIONS[job.kind](sample, job)
        except (Exception, SystemExit) as error:
            result = {"failure": describe(error, sample)}
        sample.sources.note_imports()
    return Done(msgspec.Raw(msgspec.json.encode(result)), read_so_far())
