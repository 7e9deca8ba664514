"""What the rules share: one kernel, and its runs in the interpreter.

Each run differs from the first in one thing, so that a failure names its cause.
"""

import math
import re
from functools import cached_property
from typing import Literal, Unpack

from sublane.capture.data import Failure, Mention, MentionKind, Rounding, Run
from sublane.checks.finding import Finding, Unchecked
from sublane.session.kernel import Kernel, RunSettings
from sublane.words import counted

TWO_CORES: RunSettings = {"cores": 2, "steps": "reversed"}

_FIRST: RunSettings = {"steps": "in_order", "tolerance": "arithmetic", "outputs": "fresh"}
# Less than the interpreter has been seen to need, so that a run which would end in time is made.
_SECONDS_A_STEP, _SECONDS_A_VALUE = 1e-3, 2e-9
_SEMAPHORES = re.compile(r"\bdma_start\b|\bsemaphore_(signal|wait)\b")
_EXCEPTION = re.compile(r"(\w+):\s*(.*)")
_INDEXING = re.compile(r"<smem>\{[iu](nt)?32|\bgather\b")


class Trial:
    def __init__(self, kernel: Kernel, quick: bool = False) -> None:
        self.kernel = kernel
        self.quick = quick
        """Whether it is to be checked without a run."""
        self.findings: list[Finding] = []
        self.answered: set[str] = set()
        """The rules that have passed it or found something so far."""
        self.unsure: set[str] = set()
        """The rules that have left something unchecked."""
        self.failed: set[str] = set()
        """The rules that have found an error so far."""

    @property
    def was_compiled(self) -> bool:
        """Whether libtpu took it, which no model may then contradict."""
        return "compile" in self.answered - self.failed

    @property
    def explained(self) -> set[str]:
        """The ids of the atlas's entries that the findings so far have."""
        return {finding.atlas.id for finding in self.findings if finding.atlas}

    @property
    def has_copies(self) -> bool:
        """Whether it makes copies of its own, or uses semaphores."""
        return self._jaxprs_hold(_SEMAPHORES)

    @property
    def has_parallel_axis(self) -> bool:
        return any(any(call.parallel) for call in self.kernel.lowered.calls)

    @property
    def indexes_by_made_up_integers(self) -> bool:
        return self.first.invented_integers and self._jaxprs_hold(_INDEXING)

    @cached_property
    def obstacle(self) -> str | None:
        """Why it cannot be interpreted at all, if that shows without trying."""
        calls, limit = self.kernel.lowered.calls, self.kernel.captures.limits.seconds
        steps = sum(math.prod(size or 1 for size in call.grid) for call in calls)
        moved = sum(window.elements_visited or 0 for call in calls for window in call.windows)
        if steps * _SECONDS_A_STEP + moved * _SECONDS_A_VALUE > limit:
            return (
                f"Its {counted(steps, 'grid step')} would take the interpreter longer than "
                f"{limit:g} s. Use smaller shapes, or raise the timeout."
            )
        return None

    @property
    def values_are_unknowable(self) -> bool:
        """Whether the interpreter's result may differ from a right kernel's on a chip."""
        return bool(self.mentions("random_bits") or self.mentions("table_write"))

    def mentions(self, kind: MentionKind) -> list[Mention]:
        """From the kernels' ops, and from what the first run met."""
        in_ops = (each for call in self.kernel.lowered.calls for each in call.mentions)
        return [
            each for each in dict.fromkeys((*in_ops, *self.first.mentions)) if each.kind == kind
        ]

    def how_to_give(self, what: str) -> str:
        how = (
            "as arrays"
            if self.kernel.request.is_function_object
            else "from an inputs(rng) in the file"
        )
        return f"{what} {how}."

    @property
    def first(self) -> Run:
        """In grid order, with NaN in fresh memory and each copy as late as it can be."""
        return self.run()

    @property
    def finished(self) -> bool:
        """Whether the first run got to its end, with right values or wrong."""
        return self.first.failure is None or self.first.failure.kind == "wrong"

    @property
    def is_right(self) -> bool:
        """Whether nothing speaks against the first run's values, so that another run's can."""
        return not self.values_are_unknowable and self.wrong_values() is None

    def run(self, **changes: Unpack[RunSettings]) -> Run:
        settings: RunSettings = {
            **_FIRST,
            "integers": self.integers,
            "arrivals": self.arrivals,
            **changes,
        }
        return self.kernel.run(**settings)

    def wrong_values(self, **changes: Unpack[RunSettings]) -> Failure | None:
        """With no reference, a NaN that goes when memory is zeroed is still a wrong result."""
        run = self.run(**changes)
        if self.values_are_unknowable:
            return None
        if run.failure is None and run.nans and not run.compared:
            with_zeros: RunSettings = {**changes, "uninitialized": "zero"}
            zeroed = self.run(**with_zeros)
            if zeroed.failure is None and (stray := run.nans - zeroed.nans) > 0:
                message = f"Wrong result: {counted(stray, 'value')} came out as NaN."
                return Failure("run", "wrong", message)
        return run.failure if run.failure and run.failure.kind == "wrong" else None

    @cached_property
    def integers(self) -> Literal["random", "binary", "counting"]:
        """Random integers are poor indices, and the kernel must not take the blame for that."""
        run = self.kernel.run(**_FIRST)
        if not (run.failure and run.invented_integers) or run.failure.kind == "unsupported":
            return "random"
        if run.failure.kind == "wrong" and not self._jaxprs_hold(_INDEXING):
            return "random"
        for style in ("binary", "counting"):
            settings: RunSettings = {**_FIRST, "integers": style}
            if self.kernel.run(**settings).failure is None:
                return style
        # A fault that shows with the smallest integers is the likeliest to be the kernel's own.
        return "binary"

    @cached_property
    def arrivals(self) -> Literal["newest_first", "in_order"]:
        """JAX does not say whether two copies to one neighbour can overtake each other."""
        settings: RunSettings = {**_FIRST, "integers": self.integers}
        failure = self.kernel.run(**settings).failure
        if self.kernel.lowered.devices == 1 or not (failure and failure.kind == "wrong"):
            return "newest_first"
        settings["arrivals"] = "in_order"
        return "in_order" if self.kernel.run(**settings).matches else "newest_first"

    def _jaxprs_hold(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(call.jaxpr.text) for call in self.kernel.lowered.calls)


def on_line(mention: Mention | Rounding) -> str:
    return f" at {mention.where}" if mention.where else ""


def skipped(what: str, failure: Failure, sparse: bool = False) -> Unchecked:
    tool = "Sublane's model of a SparseCore" if sparse else "JAX's interpreter"
    reason = failure.message.partition("\n")[0]
    if raised := _EXCEPTION.match(reason):
        place = f" at {failure.where}" if failure.where else ""
        # Any other exception speaks of the interpreter's insides, which the author cannot mend.
        reason = (
            f"{tool} lacks something that it uses{place}: {raised[2].rstrip('.')}."
            if raised[1] == "NotImplementedError" and raised[2]
            else f"{tool} fails on it{place}."
        )
    return Unchecked(f"Could not check {what} in the interpreter. {reason}")


def tables(run: Run) -> str:
    """The integer arguments that were made up, with their values."""
    return "; ".join(each for each in run.made_up if " = " in each)
