"""Every figure of a kernel on one page that needs no other file."""

import base64
import contextlib
import functools
import gzip
from collections.abc import Callable
from urllib.parse import quote

from markupsafe import Markup

from sublane.capture.data import Failure
from sublane.checks import atlas, runner
from sublane.checks.finding import Finding
from sublane.checks.verdict import Verdict
from sublane.errors import Gap, NotDerivable, SublaneError
from sublane.figures.drawing import arrange
from sublane.figures.drawing.sheet import Sheet, render, static_files
from sublane.figures.instruments import budget, explorer, layouts, lines, passes, schedule
from sublane.figures.instruments.timing import cycles, pipeline, roofline, summary
from sublane.figures.listings import dumps
from sublane.figures.listings.provenance import provenance
from sublane.session.kernel import Kernel
from sublane.words import dims

Section = tuple[str, str, Markup]
"""A title, what to look for, and the figures."""


def first_failure(kernel: Kernel) -> Failure | None:
    """In lowering, or in compiling if this machine can."""
    try:
        return kernel.compiled.failure
    except Gap:
        return None


def quick_verdict(kernel: Kernel) -> Verdict | None:
    """None for a function that calls no kernel."""
    lowered = kernel.lowered
    return runner.check(kernel, quick=True) if lowered.calls or lowered.failure else None


def report(kernel: Kernel, framed: bool = False) -> str:
    """A `framed` one is for an iframe, and takes light or dark from the page around it."""
    sheet, failure = Sheet(attach=_embedded), first_failure(kernel)
    verdict = quick_verdict(kernel)
    entry = atlas.explaining(failure) if failure else None
    scripts = static_files(".js") | (static_files(".js", folder="static/framed") if framed else {})
    parts: list[tuple[str, list[Section]]] = []
    for n, each in enumerate(kernel.calls if kernel.lowered.calls else []):
        number = f"Kernel {n}: " if each.position is not None else ""
        parts.append((number + each.name, _kernel_sections(sheet, each)))
    program = [
        (
            "StableHLO",
            "What JAX hands to XLA.",
            _attempt(lambda: dumps.dump(sheet, kernel, "stablehlo")),
        ),
        ("HLO", "What XLA made of it.", _attempt(lambda: dumps.dump(sheet, kernel, "hlo"))),
    ]
    return render(
        "report",
        made=provenance(sheet, kernel, ["inspect"], kernel.compiler, "libtpu"),
        compiled=kernel.captures.versions.libtpu is not None,
        arguments=kernel.lowered.arguments,
        framed=framed,
        verdict="" if verdict is None else _verdict_panel(verdict),
        has_kernel=bool(parts),
        failure=failure and _attempt(lambda: dumps.failure_panel(sheet, kernel, failure)),
        advice=render("advice", entry=entry) if entry else "",
        parts=[*parts, ("The program around it", program)],
        styles=Markup("\n".join(static_files(".css").values())),
        scripts=[Markup(text) for text in scripts.values()],
    )


def _verdict_panel(verdict: Verdict) -> Markup:
    """A refusal in lowering or compiling has a panel of its own, just below this one."""
    findings = [
        (each, _without_table(each), render("advice", entry=each.atlas) if each.atlas else "")
        for each in sorted(verdict.findings, key=lambda each: each.severity)
        if each.rule not in ("lower", "compile")
    ]
    return arrange.captioned(render("preflight", verdict=verdict, findings=findings), None)


def _without_table(finding: Finding) -> str:
    """The section on memory draws it."""
    paragraphs = finding.message.split("\n\n")
    return "\n\n".join(paragraphs[::2] if finding.rule == "memory" else paragraphs)


def _kernel_sections(sheet: Sheet, k: Kernel) -> list[Section]:
    first = "mosaic" if k.captured.mosaic and not k.captured.mosaic.oversize else "jaxpr"
    figures: list[tuple[str, str, list[Callable[[], Markup]]]] = [
        ("Memory", "Its buffers against the limit.", [lambda: budget.budget(k)]),
        (
            "Costliest lines",
            "The source lines that make the most ops on registers.",
            [lambda: lines.costliest_lines(k)],
        ),
        *_open_refusal(sheet, k),
        ("Time", "An estimate, and where it goes.", _time_figures(k)),
        ("Explorer", "Choose a line or an op.", [lambda: explorer.explorer(sheet, k, first)]),
        ("Passes", "Each pass that changed the kernel.", [lambda: passes.passes(sheet, k)]),
        (
            "Schedule",
            "Each step's blocks, and their copies.",
            [lambda: schedule.schedule(k), lambda: schedule.timeline(k), *_inner_pipelines(k)],
        ),
        (
            "Layouts",
            "How values lie in registers, and refs in memory.",
            [lambda: layouts.layout(sheet, k), lambda: layouts.memory(sheet, k)],
        ),
        (
            "Relayouts",
            "Where a value changes its layout, the costliest first.",
            [lambda: layouts.relayouts(sheet, k)],
        ),
        (
            "Traffic",
            "HBM traffic and the roofline.",
            [lambda: budget.traffic(k), lambda: budget.roofline(k)],
        ),
    ]
    # Figures that fail for one reason say it once.
    return [
        (title, hint, Markup("").join(dict.fromkeys(map(_attempt, drawings))))
        for title, hint, drawings in figures
    ]


def _time_figures(k: Kernel) -> list[Callable[[], Markup]]:
    """Where there is no estimate to draw, the summary says why."""
    figures: list[Callable[[Kernel], Markup]] = [summary.summary]
    with contextlib.suppress(SublaneError, Gap):
        if k.estimate.slowest:
            figures += [cycles.unit_cycles, pipeline.timed_pipeline, roofline.estimate_roofline]
    return [functools.partial(figure, k) for figure in figures]


def _open_refusal(sheet: Sheet, k: Kernel) -> list[tuple[str, str, list[Callable[[], Markup]]]]:
    failure = None
    with contextlib.suppress(Gap, NotDerivable):
        failure = k.laid_out.failure if k.compiler == "open" else None
    if failure is None or failure.stage != "layout":
        return []
    entry = atlas.explaining(failure)
    shown = dumps.failure_panel(sheet, k, failure) + (
        (entry and render("advice", entry=entry)) or ""
    )
    return [("Refusal", "Where the open passes stopped.", [lambda: shown])]


def _inner_pipelines(k: Kernel) -> list[Callable[[], Markup]]:
    """No figure draws their steps, so at least their grids are named."""
    said = [
        f"The function calls emit_pipeline{f' at {inner.where}' if inner.where else ''}, with a "
        f"grid of {dims(inner.grid)}. Its steps are not drawn."
        for inner in k.lowered.pipelines
        if inner.grid
    ]
    return [functools.partial(render, "missing", reason=reason) for reason in said]


def _attempt(draw: Callable[[], Markup]) -> Markup:
    try:
        content = draw()
    except (SublaneError, Gap) as obstacle:
        reason = obstacle.brief if isinstance(obstacle, NotDerivable) else obstacle
        content = render("missing", reason=f"Not shown. {reason}")
    return arrange.captioned(content, None)


def _embedded(name: str, text: str) -> str:
    packed = gzip.compress(text.encode(), compresslevel=6, mtime=0)
    return f"data:application/gzip;name={quote(name)};base64," + base64.b64encode(packed).decode()
