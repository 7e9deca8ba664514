"""Finds the macros that no expansion reaches, and that a reader would see as they were typed."""

import fnmatch
import functools
import html as entities
import re
from collections.abc import Collection, Iterator

import yaml

from sublane.course.front_matter import read_front_matter
from sublane.errors import FileError
from sublane.site.build import per_page
from sublane.site.delimiters import Delimiters
from sublane.site.learning.glossary import SOURCE
from sublane.site.pages.state import PageState
from sublane.site.templating.literals import lines_with_tags, raw_blocks, with_code_hidden

# The fields of front matter that are expanded, on the path and off it.
_EXPANDED_ON_PATH = ("lede", "goal", "can_you/*", "readings/*/why")
_EXPANDED_ELSEWHERE = ("title",)
_DEEPEST = 8  # an alias in YAML can hold itself
_CODE = re.compile(r"<(pre|code|script|style|textarea)\b.*?</\1>", re.DOTALL)
_NOT_RUN = (
    "A macro here is not run, and would show as it is written. Move it into the text of a page, "
    "with this site's delimiters and after no unpaired backtick. If it is meant as text, put it "
    "between backticks."
)


def check_front_matter(page: PageState, text: str, macros: Collection[str]) -> None:
    """Off the path a field may be another plugin's template, so only Sublane's macros count."""
    delimiters = page.build.delimiters
    if not (text.startswith("---") and delimiters.occur_in(text.partition("\n---")[0])):
        return
    try:
        front_matter = read_front_matter(text, page.file)
    except FileError:  # the page reports this itself
        return
    on_path = page.build.path.stop_at(page.source) is not None
    expanded = _EXPANDED_ON_PATH if on_path else _EXPANDED_ELSEWHERE
    for name, field in _texts(front_matter.node):
        tagged = lines_with_tags(field.value, delimiters)
        if not tagged or any(fnmatch.fnmatchcase(name, each) for each in expanded):
            continue
        if on_path or _calls(delimiters, tuple(macros)).search(field.value):
            below = 1 + tagged[0] if field.style in ("|", ">") else 0
            page.complain(_NOT_RUN, line=front_matter.first_line + field.start_mark.line + below)


def check_html(page: PageState, html: str, macros: Collection[str], glossary: str) -> None:
    """The last resort, whatever kept the macro from Jinja. `glossary` is the text of its file."""
    delimiters = page.build.delimiters
    for call in _shown_calls(page.release(html), delimiters, tuple(macros)):
        if not any(call in block for block in raw_blocks(_text(page, page.source), delimiters)):
            if place := next(_places(page, call, glossary), None):
                page.complain(_NOT_RUN, *place)
            else:
                page.complain(f"Something puts {call!r} into this page. {_NOT_RUN}", line=1)


@per_page
def _shown_calls(html: str, delimiters: Delimiters, macros: tuple[str, ...]) -> list[str]:
    calls = _calls(delimiters, macros)
    found = calls.findall(_CODE.sub("", html)) if calls.search(html) else []
    return sorted(set(map(entities.unescape, found)))


def _places(page: PageState, call: str, glossary: str) -> Iterator[tuple[str, int]]:
    """Where it may have been typed. A page also shows the titles and the tasks of other pages."""
    build = page.build
    texts = [(page.source, _text(page, page.source)), (SOURCE, glossary)]
    texts += [
        (s.page, _text(page, s.page).partition("\n---")[0]) for s in build.path.stops if s.page
    ]
    for source, text in texts:
        # Line by line, so that an unpaired backtick on an earlier one hides nothing.
        lines = list(enumerate(text.split("\n"), 1))
        prose = [n for n, line in lines if call in with_code_hidden(line, build.delimiters)]
        yield from ((build.shown_source(source), n) for n in prose)


def _text(page: PageState, source: str) -> str:
    file = page.build.files.get_file_from_path(source)
    return file.content_string if file else ""


def _texts(node: yaml.Node | None, *path: str) -> Iterator[tuple[str, yaml.ScalarNode]]:
    if isinstance(node, yaml.ScalarNode):
        yield "/".join(path), node
    elif node and len(path) < _DEEPEST:
        is_list = isinstance(node, yaml.SequenceNode)
        fields = enumerate(node.value) if is_list else ((k.value, v) for k, v in node.value)
        for name, value in fields:
            yield from _texts(value, *path, str(name))


@functools.cache
def _calls(delimiters: Delimiters, macros: tuple[str, ...]) -> re.Pattern[str]:
    """The start of a macro's call. A claim counts in Jinja's usual delimiters too."""

    def call(openings: set[str], names: Collection[str]) -> str:
        either = "|".join(map(re.escape, sorted({*openings, *map(entities.escape, openings)})))
        statement = r"(?:call\s+|set\s+\w+\s*=\s*)?"
        # The first argument helps to find the line. Markdown may have changed what follows it.
        return rf"(?:{either})[-+]?\s*{statement}(?:{'|'.join(names)})\([\w.]*"

    own = {delimiters.variable[0], delimiters.block[0]}
    return re.compile(f"{call(own, macros)}|{call({'{{', '{%'}, ['claim'])}")
