"""`kernel` and the other sources of facts, `claim`, and the filters that put facts into prose."""

import posixpath
from collections.abc import Sequence
from typing import Unpack

from sublane import words
from sublane.capture import inputs, jobs
from sublane.capture.data import Chip, Run, Versions
from sublane.capture.request import DEFAULT_CHIP, TARGETS, Request, chip_name, make_request
from sublane.capture.subject import SampleFile
from sublane.course.notebooks import arguments_for
from sublane.errors import KernelError, NotDerivable, SublaneError, unknown
from sublane.ir.program import Program
from sublane.models.mxu import Feed
from sublane.models.work import OpMix
from sublane.session.kernel import Kernel, RunSettings
from sublane.session.memory import default_vmem_limit
from sublane.session.requests import sample_file
from sublane.site.pages.state import PageState
from sublane.site.templating.claims import claim
from sublane.site.templating.expectations import PageKernel, page_kernel
from sublane.site.templating.registry import filters, macros, unguarded
from sublane.site.templating.sections import needs, version_numbers


def kernel(
    page: PageState,
    name: str,
    /,
    *,
    chip: str = DEFAULT_CHIP,
    args: Sequence[str] | None = None,
    fails: bool | str = False,
    compiler: str | None = None,
    **keywords: object,
) -> PageKernel:
    """The facts about a sample's function, for a chip and arguments."""
    sample = _sample(page, name)
    request = make_request(sample, chip=chip, args=args, keywords=keywords, compiler=compiler)
    file, _, function = str(name).partition(":")
    file = posixpath.normpath(f"{file.removesuffix('.py')}.py")
    # A notebook would wait for a kernel that hangs, and has no place for a file outside the folder.
    if fails != "timeout" and not file.startswith(("..", "/")):
        page.result.samples.setdefault(f"{file}:{function}", arguments_for(file, request))
    return page_kernel(request, fails).as_claimed()


def computed(page: PageState, name: str, /, **keywords: object) -> object:
    """What a plain function of a sample returns."""
    return page.build.capturer.computed(make_request(_sample(page, name), keywords=keywords))


def _sample(page: PageState, name: str) -> SampleFile:
    file, _, function = str(name).partition(":")
    folder = page.build.samples
    path = folder / f"{file.removesuffix('.py')}.py"
    if not path.is_file():
        inputs.note("file", path)
        known = sorted(
            p.relative_to(folder).with_suffix("").as_posix() for p in folder.rglob("*.py")
        )
        raise SublaneError(f"{unknown('kernel', file, known)} Or add {page.build.shown(path)}.")
    return sample_file(path, function or None)


def chip(page: PageState, name: str = DEFAULT_CHIP) -> Chip:
    """One core's figures, from JAX's table."""
    return page.build.capturer.chip(name)


def chips(page: PageState) -> list[Chip]:
    """The chips that Sublane can target."""
    return [page.build.capturer.chip(name) for name in TARGETS]


def scoped_vmem_limit(page: PageState, chip: str = DEFAULT_CHIP) -> int:
    """The VMEM that a kernel may use unless it asks for more: libtpu's word, or else quoted."""
    return default_vmem_limit(page.build.capturer, Request(chip=chip_name(chip))).bytes


def versions(page: PageState) -> Versions:
    """The versions of jax, jaxlib, libtpu and the open passes that build the page."""
    return page.build.capturer.versions


def jax_at_least(page: PageState, version: str) -> bool:
    """Whether jax is this version or a later one."""
    return version_numbers(page.build.capturer.versions.jax) >= version_numbers(version)


def op_mix(k: Kernel) -> OpMix:
    """The same as `k.op_mix`."""
    return k.op_mix


def unit_counts(k: Kernel) -> dict[str, int]:
    """The same as `k.unit_counts`."""
    return k.unit_counts


def mxu_feeds(k: Kernel) -> list[Feed]:
    """The same as `k.mxu_feeds`."""
    return k.mxu_feeds


def program(k: Kernel) -> Program:
    """The same as `k.program`."""
    return k.program


def triton_error(k: Kernel) -> str:
    """Why the kernel does not lower for a GPU; empty if it does."""
    failure = k.captures.capture(jobs.TRITON, k.request).failure
    return failure.message if failure else ""


def run_outcome(k: PageKernel, **settings: Unpack[RunSettings]) -> str:
    """How a run in the interpreter ends: `right`, `wrong`, `race` or `error`."""
    run = finished_run(k, settings)
    if run.failure is None:
        if not run.compared:
            raise NotDerivable(f"{k!r} cannot be called right. Give its sample a reference.")
        return "right"
    if run.failure.kind == "wrong":
        return "wrong"
    return "race" if run.failure.cause == "race" else "error"


def finished_run(k: PageKernel, settings: RunSettings) -> Run:
    """A run whose failure is the subject, and no error of the page's."""
    run = k.plain.run(**settings)
    failure = run.failure
    if failure and (failure.stage != "run" or failure.kind not in ("wrong", "error")):
        raise KernelError(f"{k!r} gave the interpreter no outcome: it {failure}")
    return run


def code(value: object) -> str:
    """The value as inline code."""
    text = " ".join(str(value).split())
    fence = "`" * (text.count("`") + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


ENTRIES = (
    *macros(kernel),
    unguarded(claim),
    *macros(needs),
    *macros(computed, chip, chips, scoped_vmem_limit, versions, jax_at_least),
    *macros(op_mix, unit_counts, mxu_feeds, program, triton_error, run_outcome),
    *filters(code, words.dims, words.commas, words.counted, words.size),
    *filters(words.rate, words.seconds, words.scientific, words.percent),
)
