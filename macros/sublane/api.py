"""The Python API. It joins what the rooms below keep apart: facts, checks and figures."""

import atexit
import functools
import os
import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any

from msgspec.structs import replace

from sublane import notebook
from sublane.capture.expectations import expectations
from sublane.capture.request import DEFAULT_CHIP
from sublane.checks import runner
from sublane.checks import verdict as verdicts
from sublane.comparisons import tuning
from sublane.comparisons.ranking import Ranking as Ranking
from sublane.errors import SublaneError
from sublane.models.timing.result import Estimate as Estimate
from sublane.notebook import Report
from sublane.session import kernel as kernels
from sublane.session import session as sessions
from sublane.session.requests import Function, request_for, with_reference

Reference = Callable[..., Any] | None
Roles = Mapping[str, Mapping[str, object]] | None


class Kernel(kernels.Kernel):
    """The facts about a function and its Pallas kernels, for one chip and one set of arguments.

    Make one with [`kernel`][sublane.kernel]. Each fact is captured on first use, in a worker. What
    the compiler made before it refused the kernel is still there; asking for anything later raises
    a [`KernelError`][sublane.KernelError] with its message. A notebook shows its report.
    """

    _session: "Session"

    def _repr_html_(self) -> str:
        return notebook.kernel_html(self)


class Verdict(verdicts.Verdict):
    """What [`check`][sublane.check] found.

    It is true if it is `ok`, prints as `sublane check` does, and shows its findings in a notebook.
    """

    def _repr_html_(self) -> str:
        return notebook.verdict_html(self)


class Session(sessions.Session):
    """Workers, a cache and limits of your own choice, with the API's functions as methods.

    Use it in a `with` statement, or call `close`. Several threads may share one.
    """

    def kernel(
        self,
        function: Function | Kernel,
        /,
        *args: object,
        chip: str | None = None,
        **keywords: object,
    ) -> Kernel:
        """[`sublane.kernel`][sublane.kernel], in this session."""
        if isinstance(function, kernels.Kernel):
            changed = function.variant(chip=chip, args=args or None, **keywords)
            made = Kernel(self.captures(), changed.request)
            made.position = changed.position
        else:
            chip = DEFAULT_CHIP if chip is None else chip
            request = request_for(function, args, chip, keywords, self._limits)
            made = Kernel(self.captures(), request)
        made._session = self
        return made

    def check(
        self,
        function: Function | Kernel,
        /,
        *args: object,
        chip: str | None = None,
        reference: Reference = None,
        ignore_rules: Collection[str] = (),
        rtol: float | None = None,
        atol: float | None = None,
        arg_roles: Roles = None,
        quick: bool = False,
        require: Collection[str] = (),
        **keywords: object,
    ) -> Verdict:
        """[`sublane.check`][sublane.check], in this session."""
        subject = self.kernel(function, *args, chip=chip, **keywords)
        return _check(
            _expecting(subject, rtol, atol, arg_roles), reference, ignore_rules, quick, require
        )

    def estimate(
        self,
        function: Function | Kernel,
        /,
        *args: object,
        chip: str | None = None,
        **keywords: object,
    ) -> Estimate:
        """[`sublane.estimate`][sublane.estimate], in this session."""
        return self.kernel(function, *args, chip=chip, **keywords).estimate

    def tune(
        self,
        function: Function | Kernel,
        /,
        *args: object,
        over: tuning.Over,
        chip: str | None = None,
        max_variants: int = tuning.MAX_VARIANTS,
        progress: bool = True,
        **keywords: object,
    ) -> Ranking:
        """[`sublane.tune`][sublane.tune], on all the workers of this session."""
        if isinstance(over, Mapping) and (twice := sorted(keywords.keys() & over.keys())):
            raise SublaneError(f"{twice[0]} is given twice. Put all its values in `over`.")

        def tell(line: str) -> None:
            if progress:
                print(line, file=sys.stderr, flush=True)

        subject = self.kernel(function, *args, chip=chip, **keywords)
        return tuning.tune(subject, over, self.workers, max_variants, tell)

    def show(
        self,
        function: Function | Kernel,
        /,
        *args: object,
        chip: str | None = None,
        **keywords: object,
    ) -> Report:
        """[`sublane.show`][sublane.show], in this session."""
        return Report(self.kernel(function, *args, chip=chip, **keywords))


def kernel(
    function: Function | Kernel, /, *args: object, chip: str | None = None, **keywords: object
) -> Kernel:
    """The facts about a kernel: its stages, its grid, its layouts and its budget.

    JAX's x64 mode, its matmul precision and any mesh in context are taken as they are at this call.

    Args:
        function: What calls `pl.pallas_call` or `pl.kernel`: a function object, `"file.py:name"` or
            `"package.module:name"`. Any `interpret=` in it is ignored. A `Kernel` gives a variant.
        *args: For each argument an array, a `jax.ShapeDtypeStruct`, text like `"bf16[8,128]"`, or a
            pytree of those. With none, the `ARGS` of the function's file are used.
        chip: `v4`, `v5e` (the default), `v5p`, `v6e` or `7x`.
        **keywords: Go to the function, and are not traced.

    Raises:
        SublaneError: If the call is at fault: there is no such file or chip, say, or the function
            cannot be pickled.
    """
    if isinstance(function, kernels.Kernel):  # it stays in the session that made it
        return function.variant(chip=chip, args=args or None, **keywords)
    return _default_session(os.getpid()).kernel(function, *args, chip=chip, **keywords)


def check(
    function: Function | Kernel,
    /,
    *args: object,
    chip: str | None = None,
    reference: Reference = None,
    ignore_rules: Collection[str] = (),
    rtol: float | None = None,
    atol: float | None = None,
    arg_roles: Roles = None,
    quick: bool = False,
    require: Collection[str] = (),
    **keywords: object,
) -> Verdict:
    """Lowers a kernel, lays it out, interprets it, and compares it with a reference.

    Where libtpu is installed, it also compiles it. Every fault of the kernel's is a finding in the
    verdict, even one that crashes the compiler.

    Args:
        function: As for [`kernel`][sublane.kernel].
        *args: As for `kernel`. An array's values are used; those of a mere shape are made up.
        chip: As for `kernel`.
        reference: Computes the same result from the same arguments, in plain `jnp` or NumPy. It
            gets those of the keywords that it names. It defaults to the `reference` in a named file
            or module, or beside a function whose `ARGS` are used.
        ignore_rules: The ids of rules to switch off.
        rtol: The relative error to allow. It stands in for the file's `RTOL`.
        atol: The absolute error to allow. It stands in for the file's `ATOL`.
        arg_roles: Which arguments are lengths, group sizes or page tables. It stands in for the
            file's `ARG_ROLES`.
        quick: Checks only what needs no run, which takes seconds at any shape.
        require: Any of `lower`, `layout`, `compile`, `run` and `reference`. It is an error if one
            of them could not be done.
        **keywords: Go to the function.

    Raises:
        SublaneError: If the call is at fault, if `reference` raises, or if the function calls no
            kernel.
    """
    subject = kernel(function, *args, chip=chip, **keywords)
    return _check(
        _expecting(subject, rtol, atol, arg_roles), reference, ignore_rules, quick, require
    )


def estimate(
    function: Function | Kernel, /, *args: object, chip: str | None = None, **keywords: object
) -> Estimate:
    """Estimates how long a function takes on a chip, what bounds it, and where the time goes.

    It takes a `Kernel`, or what [`kernel`][sublane.kernel] takes, and needs only jax. Pass real
    arrays for the tables that steer the kernel, such as lengths and page indices.

    Raises:
        KernelError: If the function does not trace or lower.
        SublaneError: If the call is at fault, or the function calls no kernel.
    """
    return kernel(function, *args, chip=chip, **keywords).estimate


def tune(
    function: Function | Kernel,
    /,
    *args: object,
    over: tuning.Over,
    chip: str | None = None,
    max_variants: int = tuning.MAX_VARIANTS,
    progress: bool = True,
    **keywords: object,
) -> Ranking:
    """Tries each combination of some keywords, and ranks the variants by their estimated time.

    A variant that does not lower, does not fit or leaves part of an array out is dropped, with the
    reason. Each is cached as it is done, so an interrupted call resumes. None is compiled or run.

    Args:
        function: As for [`kernel`][sublane.kernel].
        *args: As for `kernel`.
        over: The values to try for each keyword, as in `{"bm": [128, 256], "bn": [128, 256]}`.
        chip: As for `kernel`.
        max_variants: The most combinations to accept.
        progress: Whether to print a line on stderr for each variant.
        **keywords: Go to every variant.

    Raises:
        KernelError: If the function's file does not import.
        SublaneError: If the call is at fault: the function has no such keyword, say, or there are
            too many combinations.
    """
    session = function._session if isinstance(function, Kernel) else _default_session(os.getpid())
    return session.tune(
        function,
        *args,
        over=over,
        chip=chip,
        max_variants=max_variants,
        progress=progress,
        **keywords,
    )


def show(
    function: Function | Kernel, /, *args: object, chip: str | None = None, **keywords: object
) -> Report:
    """Shows a kernel's report in a notebook, from anywhere in a cell, and returns it.

    It takes a `Kernel`, or what [`kernel`][sublane.kernel] takes. The report of a kernel that the
    compiler refuses has the error, and the stages that came before it.
    """
    return Report(kernel(function, *args, chip=chip, **keywords))


def _expecting(subject: Kernel, rtol: object, atol: object, roles: Roles) -> kernels.Kernel:
    request = replace(subject.request, expectations=expectations(rtol, atol, roles))
    return kernels.Kernel(subject.captures, request)


def _check(
    subject: kernels.Kernel,
    reference: Reference,
    ignored: Collection[str],
    quick: bool,
    required: Collection[str],
) -> Verdict:
    if reference is not None:
        request = with_reference(subject.request, reference, subject.captures.limits)
        subject = kernels.Kernel(subject.captures, request)
    ignored = [ignored] if isinstance(ignored, str) else ignored
    return Verdict(**vars(runner.check(subject, ignored=ignored, quick=quick, required=required)))


@functools.cache
def _default_session(process: int) -> Session:
    """One for each process, since a forked child cannot talk to its parent's workers."""
    session = Session()

    @atexit.register
    def close() -> None:
        if os.getpid() == process:
            session.close()

    return session
