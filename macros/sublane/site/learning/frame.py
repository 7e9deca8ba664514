"""What stands around the text of a lesson, and of a chapter's opening page."""

import re
from collections.abc import Callable

from markupsafe import escape

from sublane.capture import open_passes
from sublane.checks import atlas
from sublane.course.labs import Lab
from sublane.course.lessons import Chapter, Lesson
from sublane.course.work import item_of
from sublane.course.yamlfile import Located
from sublane.site.build import AFTER_THE_PROSE
from sublane.site.learning import notebooks, practice
from sublane.site.pages.state import PageState, render

Expand = Callable[[Located], str]


def frame(page: PageState, source: str, body: str, expand: Expand) -> str:
    """The page's Markdown inside its frame. A page that is not on the path has none."""
    chapter = page.build.path.chapter_of(source)
    if chapter is None:
        return body
    stop = page.build.path.stop_at(source)
    assert stop and stop.lede
    if isinstance(stop, Lesson):
        parts = _lesson(page, chapter, stop, body, expand)
    elif isinstance(stop, Lab):
        parts = _lab(page, body)
    else:
        parts = _chapter(page, chapter, body)
    head = render("eyebrow", chapter=chapter, stop=stop, link=page.link_to_source)
    if not isinstance(stop, Chapter):
        parts.append(page.hold(render("here", item=item_of(stop).id)))
    previous, following = page.build.path.neighbours(source)
    return "\n\n".join(
        [
            page.hold(head),
            f"# {stop.title}",
            page.wrap('<div class="sl-lede"><slot></div>', expand(stop.lede)),
            *parts,
            page.hold(
                render(
                    "onward",
                    previous=previous,
                    following=following,
                    link=page.link_to_source,
                    claims=page.result.claims,
                    unchecked=len(page.result.unchecked),
                    tools=_tools(page),
                )
            ),
        ]
    )


def _tools(page: PageState) -> list[str]:
    """Those that the page's claims rest on."""
    versions, used = page.build.capturer.versions, " ".join(page.result.evidence)
    optional = (open_passes.NAME, f"libtpu {versions.libtpu}")
    return [f"jax {versions.jax}", *(tool for tool in optional if tool in used)]


def number_sections(page: PageState, html: str) -> str:
    count = 0

    def numbered(heading: re.Match[str]) -> str:
        nonlocal count
        if heading[1] in AFTER_THE_PROSE:
            return heading[0]
        count += 1
        return heading[0] + page.hold(f'<span class="sl-section">{count}</span> ')

    return re.sub(r'<h2[^>]* id="([^"]*)"[^>]*>', numbered, html)


def _lesson(
    page: PageState, chapter: Chapter, lesson: Lesson, body: str, expand: Expand
) -> list[str]:
    parts = [
        page.wrap('<div class="sl-goal"><slot></div>', f"**Goal.** {expand(lesson.goal)}"),
        body,
    ]
    if offer := notebooks.links(page, lesson):
        parts.append(page.hold(offer))
    if lesson.can_you:
        items = {id: page.inline(expand(text)) for id, text in lesson.can_you.items()}
        parts += [
            "## Can you? {#can-you}",
            page.hold(render("can_you", items=items, ticks=item_of(lesson).ticks)),
        ]
    if errors := _errors_explained(page, lesson):
        parts += ["## Errors that this explains {#errors}", errors]
    if lesson.readings:
        entries = (
            f'- <a href="{escape(each.url)}">{each.title}</a>. {" ".join(expand(each.why).split())}'
            for each in lesson.readings
        )
        parts += ["## Readings", "\n".join(entries)]
    return parts


def _errors_explained(page: PageState, lesson: Lesson) -> str:
    """Links to the entries of the atlas, on a site that has their pages."""
    entries = atlas.entries_for(lesson.id)
    present = [each for each in entries if page.link_to_source(each.page)]
    return "\n".join(f"- [{each.title}](../../{each.page})" for each in present)


def _lab(page: PageState, body: str) -> list[str]:
    for part, usage in (("starter", "{{ starter() }}"), ("solution", "{% call solution() %}")):
        if f"lab-{part}" not in page.result.ids and not page.result.problems:
            page.complain(f"A lab's page shows its {part}. Add {usage}.", line=1)
    return [body]


def _chapter(page: PageState, chapter: Chapter, body: str) -> list[str]:
    lessons = [(each, practice.quoted(page, each.goal)) for each in chapter.lessons]
    practice.check_links(page, chapter)
    return [
        body,
        "## Lessons",
        page.hold(render("lessons", lessons=lessons, link=page.link_to_source)),
        "## Mastery work {#mastery}",
        "A lesson is done when you have ticked its “can you” items. Your progress is stored in "
        f"this browser only: [the map](../../{practice.MAP}#your-progress) can export it.",
        page.hold(practice.mastery(page, chapter)),
    ]
