"""The parts of a lab's page: its starter, its hints and its solution."""

from collections.abc import Sequence

from sublane.capture import inputs
from sublane.capture.request import DEFAULT_CHIP, make_request
from sublane.course.labs import Lab, shipped_labs
from sublane.errors import SublaneError, unknown
from sublane.figures.drawing.arrange import captioned
from sublane.figures.listings import dumps
from sublane.session.requests import sample_file
from sublane.site.learning import notebooks
from sublane.site.macros.questions import Caller, called
from sublane.site.pages.state import PageState, render
from sublane.site.templating.expectations import PageKernel, page_kernel
from sublane.site.templating.registry import macros


def lab_kernel(
    page: PageState,
    which: str,
    /,
    *,
    chip: str | None = None,
    args: Sequence[str] | None = None,
    fails: bool | str = False,
    **keywords: object,
) -> PageKernel:
    """The lab's `starter` or `solution`, as a kernel."""
    lab = _lab(page)
    files = {"starter": lab.starter, "solution": lab.solution}
    if which not in files:
        raise unknown("file of the lab", which, files)
    request = make_request(
        sample_file(files[which], lab.function),
        chip=chip or lab.chip or DEFAULT_CHIP,
        args=args,
        keywords=keywords,
    )
    return page_kernel(request, fails)


def starter(page: PageState) -> str:
    """The starter file, and how to have it graded."""
    lab = _lab(page)
    page.result.ids["lab-starter"] = page.line
    with inputs.watching():
        shipped = (shipped_labs() / f"{lab.id}.md").is_file()
    html = render(
        "starter",
        lab=lab,
        source=_source(page, "starter"),
        chip=lab_kernel(page, "starter").request.chip,
        requirements=[page.inline(sentence) for sentence in lab.requirements],
        further=lab.time_budget and page.inline(lab.time_budget.sentence),
        labs=None if shipped else page.build.shown(lab.folder.parent),
        install_from=page.build.origin.install_from,
        notebook=notebooks.links(page, lab),
    )
    return page.hold(html)


def hint(page: PageState, caller: Caller = None) -> str:
    """A hint that opens on request."""
    _lab(page)
    text, indent = called(caller, "{% call hint() %} the hint {% endcall %}")
    number = 1 + sum(id.startswith("lab-hint-") for id in page.result.ids)
    page.result.ids[f"lab-hint-{number}"] = page.line
    return page.wrap(render("hint", number=number), text, indent=indent)


def solution(page: PageState, caller: Caller = None) -> str:
    """The solution, with the reasons in the call's body."""
    _lab(page)
    page.result.ids["lab-solution"] = page.line
    text, indent = called(caller, "{% call solution() %} why it works {% endcall %}")
    html = render("solution")
    return page.wrap(html, page.hold(_source(page, "solution")), text, indent=indent)


def _source(page: PageState, which: str) -> str:
    # A starter is shown whether or not it works.
    kernel = lab_kernel(page, which).plain
    if (failure := kernel.lowered.failure) and failure.stage == "import":
        raise SublaneError(f"{kernel.request.label} {failure}\nFix the file.")
    return captioned(dumps.source(page.sheet, kernel, None, {}), None)


def _lab(page: PageState) -> Lab:
    if isinstance(lab := page.stop_at(page.source), Lab):
        return lab
    raise SublaneError("This works only on the page of a lab, labs/<id>.md, that has no fault.")


ENTRIES = macros(lab_kernel, starter, hint, solution)
