"""The pages of the error atlas: an entry, the list of them, and the matcher."""

import textwrap
from collections import defaultdict
from collections.abc import Callable

from markupsafe import Markup, escape
from mkdocs.utils import get_relative_url
from msgspec.structs import replace

from sublane.capture import evidence
from sublane.capture.data import Failure
from sublane.capture.installation import libtpu_gap
from sublane.capture.request import DEFAULT_CHIP, TARGETS, make_request
from sublane.checks import atlas
from sublane.checks.atlas import Entry
from sublane.checks.rules import RULES
from sublane.checks.runner import check
from sublane.errors import SublaneError
from sublane.figures.listings import dumps
from sublane.figures.listings.repair import repair
from sublane.session.kernel import Kernel
from sublane.session.requests import sample_file
from sublane.site.macros.facts import code
from sublane.site.pages.state import PageState, render
from sublane.site.templating.claims import claim
from sublane.site.templating.expectations import PageKernel
from sublane.site.templating.registry import block, figures, macros
from sublane.site.templating.sections import version_numbers

_STEPS = {"trace": "tracing", "lower": "lowering", "compile": "compiling", "run": "running"}
_EXTENDED_INTERPRETER = "Sublane's extension of JAX's interpreter, never compared with a chip"
_LIST = '<div class="sl-entries"><slot></div>'


def error_entry(
    page: PageState,
    id: str,
    symptom: str,
    *,
    chip: str = DEFAULT_CHIP,
    fails: bool | str = True,
    since: str | None = None,
    until: str | None = None,
    caller: Callable[[], str] | None = None,
) -> str:
    """An entry's whole page, around the reason in the call's body."""
    entry = atlas.entry(id)
    if caller is None:
        raise SublaneError(
            "Say why it fails between {% call error_entry(...) %} and {% endcall %}."
        )
    broken, fixed = _kernel(page, entry, "broken", chip, fails), _kernel(page, entry, "fixed", chip)
    jax = page.build.capturer.versions.jax
    first, current, last = map(version_numbers, (since or jax, jax, until or jax))
    applies = first <= current <= last
    versions = page.build.capturer.versions
    if entry.stage == "compile" and not versions.libtpu:
        page.note_gap(libtpu_gap(versions), claims=1)
        message, chips = _without_libtpu(page, entry, broken), ""
    else:
        failure = _failure(entry, broken, required=applies)
        passes = f"With jax {jax}, which built this page, the kernel passes: there is no message."
        message = _message(page, broken, failure) if failure else claim(True, passes)
        chips = _chips(entry, broken, failure) if failure else ""
    limits = [f"from jax {since} on"] * bool(since) + [f"up to jax {until}"] * bool(until)
    return "\n\n".join(
        [
            f"# {entry.title}",
            page.wrap('<div class="sl-lede"><slot></div>', " ".join(symptom.split())),
            "## The kernel",
            str(block(dumps.source(page.sheet, broken, ["ARGS", "broken"]))),
            "## The message",
            message,
            _recognition(entry),
            "## Why",
            textwrap.dedent(caller()).strip(),
            f"The lesson that explains it: {_lesson_link(page, entry)}.",
            "## The fix",
            entry.fix,
            _fix(page, entry, fixed),
            "## Chips and versions" if chips or limits else "",
            chips,
            f"This entry applies {' and '.join(limits)}." if limits else "",
        ]
    )


def error_list(page: PageState) -> str:
    """The tables of all the entries."""
    parts = []
    for group, title in atlas.groups().items():
        rows = [
            f"| {_link(page, each, each.title)} | {_STEPS[each.stage]} | {each.fix} |"
            for each in atlas.entries()
            if each.group == group
        ]
        table = ["| Entry | Found while | Fix |", "|---|---|---|", *rows]
        parts += [f"## {title} {{#{group}}}", page.wrap(_LIST, "\n".join(table))]
    return "\n\n".join(parts)


def _link(page: PageState, entry: Entry, text: str) -> str:
    """A site that was written for an earlier release has no page for a later entry."""
    return f"[{text}]({entry.id}.md)" if page.link_to_source(entry.page) else text


def error_matcher(page: PageState) -> Markup:
    """The box that finds the entry for a pasted message."""
    return render("atlas_matcher", entries=atlas.entries(), page=page)


def _kernel(
    page: PageState, entry: Entry, function: str, chip: str, fails: bool | str = False
) -> Kernel:
    sample = page.build.samples / entry.sample
    if not sample.is_file():
        raise SublaneError(f"Add {page.build.shown(sample)}, with broken, fixed and reference.")
    request = replace(make_request(sample_file(sample, function), chip=chip), ignore_interpret=True)
    return PageKernel(page.build.capturer, request, fails).plain


def _failure(entry: Entry, broken: Kernel, required: bool) -> Failure | None:
    verdict = check(broken, first_only=True, ignored=["layout"])
    # A reader who pastes the message must get the entry that `check` names.
    for found in (verdict.errors or verdict.findings)[:1]:
        named = [found.atlas, *atlas.match(found.message)[:1]] == [entry, entry]
        if named and found.failure.stage == entry.stage:
            return found.failure
    if verdict.ok and not required:
        return None
    subject = f"With jax {broken.captures.versions.jax}, {broken.request.label}"
    if verdict.ok:
        raise SublaneError(
            f"{subject} no longer fails. Make it fail again, or give the versions that the entry "
            'applies to, as in until="0.10.2".'
        )
    raise SublaneError(
        f"{subject} {verdict.failure}\nThat is not the entry {entry.id!r}, which fails at the "
        f"{entry.stage} step. If only the wording has changed, add a pattern to atlas.yml."
    )


def _without_libtpu(page: PageState, entry: Entry, broken: Kernel) -> str:
    """What `check` finds of the fault with no compiler, if anything, under its own label."""
    verdict = check(broken, ignored=[rule.id for rule in RULES if rule.interprets])
    if broken.lowered.failure:
        raise SublaneError(
            f"{broken.request.label} {broken.lowered.failure}\nThat is not the entry "
            f"{entry.id!r}, whose kernel lowers and is then refused by the compiler."
        )
    shows = "the whole message that today's compiler gives"
    with evidence.gathered():
        sentence = f"JAX lowers this kernel for {broken.request.chip} with no complaint,"
        lowers = claim(broken.lowered.failure is None, sentence)
    parts = [
        f"{lowers} and the refusal comes later, from the compiler.",
        page.hold(render("section_left_out", tool="libtpu", shows=shows, failed=False)),
    ]
    if found := [each for each in verdict.findings if each.atlas == entry]:
        said = claim(found, "`sublane check` finds the fault all the same.")
        parts += [said, _message(page, broken, found[0].failure)]
    return "\n\n".join(parts)


def _recognition(entry: Entry) -> str:
    words = f"Recognised by: {'; '.join(map(code, entry.patterns))}."
    if entry.openings:
        words += f" The message may begin with {' or '.join(map(code, entry.openings))}."
    return f"{words}\n{{ .sl-known }}"


def _message(page: PageState, broken: Kernel, failure: Failure) -> str:
    # Search does not read figures, and this is the text that people paste into it.
    opening = " ".join(failure.message.partition("\n\n")[0].split())
    shown = block(dumps.failure_panel(page.sheet, broken, failure))
    return f"{shown}\n\n<div hidden><pre>{escape(opening)}</pre></div>"


def _fix(page: PageState, entry: Entry, fixed: Kernel) -> str:
    # Edge values take more runs, and can give no error and no other entry.
    verdict = check(fixed, ignored=["layout", *["edge-values"] * (entry.id != "edge-value")])
    is_right, is_sparse = verdict.matches, verdict.run and verdict.run.sparse
    if not is_right or entry in [finding.atlas for finding in verdict.findings]:
        raise SublaneError(
            f"{fixed.request.label} must pass `sublane check` and match reference. "
            f"{verdict.failure or verdict.message}"
        )
    with evidence.gathered():
        taken = claim(_refusal(fixed) is None, f"It {_verb(fixed)} for {fixed.request.chip},")
    where = _EXTENDED_INTERPRETER if is_sparse else "the TPU interpreter"
    matches = claim(is_right, f"and it matches `reference` in {where}.")
    return f"{block(repair(page.sheet, fixed))}\n\n{taken} {matches}"


def _refusal(kernel: Kernel) -> Failure | None:
    """As far as this build can take it."""
    return kernel.compiled.failure if kernel.captures.versions.libtpu else kernel.lowered.failure


def _verb(kernel: Kernel) -> str:
    return "compiles" if kernel.captures.versions.libtpu else "lowers"


def _chips(entry: Entry, broken: Kernel, failure: Failure) -> str:
    chip = broken.request.chip
    if failure.stage == "trace":
        return "JAX refuses this while tracing, before any chip's compiler sees it."
    if failure.stage == "run":
        with evidence.gathered():
            taken = f"The broken kernel {_verb(broken)} for {chip} with no complaint."
            taken = claim(_refusal(broken) is None, taken)
        return f"{taken} The fault shows when it runs in the TPU interpreter."
    if failure.fatal:  # each crash costs a new worker
        return f"Only {chip} was tried, since this ends the compiler's process."
    with evidence.gathered():
        return _on_each_chip(entry, broken)


def _on_each_chip(entry: Entry, broken: Kernel) -> str:
    outcomes: dict[str, list[str]] = defaultdict(list)
    for chip in TARGETS:
        request = replace(broken.request, chip=chip, keep_fatal=False)
        failure = _refusal(Kernel(broken.captures, request))
        found = atlas.match(failure.message) if failure else []
        if failure is None:
            outcome = f"It {_verb(broken)} for {{}}."
        elif entry in found:
            outcome = "It is refused in this way for {}."
        elif found:
            outcome = f"For {{}} it meets [another error]({found[0].id}.md)."
        else:
            outcome = "For {} it is refused in other words."
        outcomes[outcome].append(chip)
    return " ".join(claim(True, text.format(_listed(chips))) for text, chips in outcomes.items())


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _lesson_link(page: PageState, entry: Entry) -> str:
    """In Markdown, so that MkDocs checks it."""
    source = f"path/{entry.lesson}.md"
    lesson = page.stop_at(source)
    return f"[{lesson.title if lesson else entry.lesson}]({get_relative_url(source, entry.page)})"


ENTRIES = (*macros(error_entry, error_list), *figures(error_matcher))
