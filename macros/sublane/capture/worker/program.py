"""A sample compiled for the TPU interpreter, to be run on one set of inputs or on several."""

import contextlib
import dataclasses
import io
import re
import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import jax
import numpy as np
from jax.experimental.pallas import tpu as pltpu
from msgspec.structs import replace

from sublane.capture.data import Failure, Index, Interpreter, Origin, Run
from sublane.capture.request import Limits
from sublane.capture.worker import comparing, targets
from sublane.capture.worker.failures import TooSlow, cause_of, describe
from sublane.capture.worker.grids import pipelines
from sublane.capture.worker.loading.sample import Sample
from sublane.capture.worker.loading.sources import Place
from sublane.capture.worker.numerics.flow import Flow
from sublane.capture.worker.numerics.jitter import Jitter
from sublane.capture.worker.numerics.origins import Watch
from sublane.capture.worker.private import pallas as jax_private
from sublane.capture.worker.private import views
from sublane.capture.worker.private.interpreter import Hang, forget_run, interpreting, is_in_copy
from sublane.capture.worker.private.recording import recording

# A run that is still taking steps at this share of the time limit is slow, and not hung.
_PATIENCE = 0.8
_KERNEL_FAULTS = ("bounds", "revisit", "race")


@dataclasses.dataclass
class Result:
    arrays: list[Any] = dataclasses.field(default_factory=list)
    failure: Failure | None = None
    unbalanced: Failure | None = None


class Program:
    def __init__(self, sample: Sample, settings: Interpreter, limits: Limits) -> None:
        self.sample, self.settings, self.limits = sample, settings, limits
        self.visited: list[tuple[Index, int]] = []
        """The steps of the last run."""
        self.printed = io.StringIO()
        self.jaxpr: Any = None
        self._watch = Watch() if settings.origins else None
        self._rewriter: Watch | Jitter | None = self._watch
        self._compiled: Any = None
        self._jitter = Jitter()
        self._with_jitter: Any = None

    @contextlib.contextmanager
    def loaded(self) -> Iterator["Program"]:
        """It can be compiled and run inside the block."""
        self.sample.enter("run")
        with (
            views.followed(),
            interpreting(self.settings, self._on_step, self._rewritten) as self.seen,
            pipelines.recorded() as self._inner,
            recording(self.settings.record, self.sample.sources) as self.events,
            contextlib.redirect_stdout(self.printed),
        ):
            yield self

    def compile(self, inputs: Any) -> Failure | None:
        sample = self.sample
        on_devices = targets.spread(inputs, sample.args, sample.mesh)
        with targets.simulated(sample.request.chip, sample.mesh):
            try:
                traced = jax.jit(sample.function).trace(*on_devices)
                self.jaxpr, self._compiled = traced.jaxpr.jaxpr, traced.lower().compile()
            except Exception as error:  # a fault of the kernel's own would show in lowering it
                return describe(error, sample, "unsupported")
        return None

    def run(self, inputs: Any) -> Result:
        return self._run(self._compiled, inputs)

    def jittered(self, inputs: Any, seed: int) -> Result:
        """A run in which each float32 result is off by as much as its rounding could make it."""
        if not self._with_jitter:
            plain = self._rewriter, self._compiled, self.jaxpr
            jax.clear_caches()  # or the program would be the one without it
            self._rewriter = self._jitter
            failure, compiled = self.compile(inputs), self._compiled
            self._rewriter, self._compiled, self.jaxpr = plain
            if failure:
                return Result(failure=failure)
            self._with_jitter = compiled
        self._jitter.seed = seed
        return self._run(self._with_jitter, inputs)

    def _rewritten(self, jaxpr: Any) -> Any:
        return self._rewriter.rewritten(jaxpr) if self._rewriter else jaxpr

    def _run(self, compiled: Any, inputs: Any) -> Result:
        sample, seen = self.sample, self.seen
        for earlier in (self.visited, seen.errors, seen.semaphores):
            earlier.clear()
        forget_run()
        on_devices = targets.spread(inputs, sample.args, sample.mesh)
        with targets.simulated(sample.request.chip, sample.mesh):
            try:
                result = jax.block_until_ready(compiled(*on_devices))
                jax.effects_barrier()  # the interpreter looks at the semaphores last
            except Exception as error:
                if seen.errors or "UNIMPLEMENTED" in str(error):
                    first = [*seen.errors, error][0]
                    return Result(failure=_failure(first, sample, seen.ref_names))
                return Result(failure=describe(error, sample))
        complaints = (self.at_call(Failure("run", "error", text)) for text in seen.semaphores)
        arrays = [comparing.to_numpy(leaf) for leaf in jax.tree.leaves(result)]
        return Result(arrays, unbalanced=next(complaints, None))

    def compared(self, arrays: list[Any], inputs: Any, ignored: list[Any] | None = None) -> Run:
        """`ignored` has a mask for each result."""
        with pltpu.force_tpu_interpret_mode():  # the reference may be a simpler kernel
            run = comparing.compare(arrays, self.standard(inputs), self._inner.blocks(), ignored)
        return replace(run, failure=run.failure and self.at_call(run.failure))

    def standard(self, inputs: Any) -> comparing.Standard:
        lenient = self.settings.tolerance == "arithmetic"
        return comparing.Standard(self.sample, inputs, self.jaxpr, self.flow if lenient else None)

    def at_call(self, failure: Failure) -> Failure:
        call = jax_private.only_kernel_call(self.jaxpr)
        where, code = self.sample.sources.first_own_line([call])
        return replace(failure, where=where, code=code)

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.jaxpr)

    @property
    def origins(self) -> tuple[Origin, ...]:
        return self._watch.origins(self.flow, self.sample) if self._watch else ()

    def _on_step(self, call: Place | None, point: Any, core: Any) -> None:
        sample = self.sample
        if call != sample.kernel_call and int(core) == 0:
            sample.enter("run", call)
        if self.visited and time.monotonic() - sample.started > _PATIENCE * self.limits.seconds:
            raise TooSlow(
                f"The interpreter got through only {len(self.visited):,} grid steps in the time "
                "allowed. Use smaller shapes, or raise the timeout."
            )
        self.visited.append((tuple(np.asarray(point).tolist()), int(core)))


def _failure(error: BaseException, sample: Sample, ref_names: dict[int, str]) -> Failure:
    if isinstance(error, Hang):
        return describe(error, sample, "timeout")
    failure = describe(
        error, sample, "error" if cause_of(error) in _KERNEL_FAULTS else "unsupported"
    )
    if failure.cause == "bounds" and (buffer := re.search(r" of \(.* (\d+)\):", failure.message)):
        name = ref_names.get(int(buffer[1]))
        if is_in_copy(error):
            said = f"A copy reaches past the end of {name or 'a buffer'}."
            return replace(failure, message=f"{failure.message}\n{said}", cause="copy_bounds")
    # A race's vector clocks differ from run to run, and tell the reader nothing.
    return replace(
        failure, message=re.sub(r"\n  clock: .*(\n(?!  \w+ of).*)*", "", failure.message)
    )
