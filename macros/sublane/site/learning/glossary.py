"""The glossary's page, and the links to it from the first use of a term in each section."""

import functools
import html as entities
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from sublane.capture.inputs import digest
from sublane.course.glossary import Term
from sublane.course.yamlfile import Located
from sublane.site.build import per_page
from sublane.site.pages.recall import Recall
from sublane.site.pages.state import PageState, render

SOURCE = "glossary.yml"
PAGE = "glossary.md"
Spellings = frozenset[tuple[str, str]]
"""Each with the id of its term."""

_MARKUP = re.compile(r"""(<!--.*?-->|</?[a-zA-Z](?:"[^"]*"|'[^']*'|[^'">])*>)""", re.DOTALL)
_MID_SENTENCE = re.compile(r"[\w,]\s+$")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)")
_OPT_OUT = '<span class="no-term">'
_NEVER_INSIDE = {
    *("a", "abbr", "button", "code", "kbd", "label", "math", "pre", "samp", "script", "select"),
    *("style", "summary", "svg", "template", "textarea", "h1", "h2", "h3", "h4", "h5", "h6"),
}

# Pages in one folder have the same links, and so the same cards.
_render_card = functools.lru_cache(maxsize=4096)(functools.partial(render, "term"))


class Glossary:
    def __init__(
        self, terms: Sequence[Term], own: PageState, expand: Callable[[Located], str]
    ) -> None:
        """`own` is the state of the glossary's file, which collects its problems."""
        self._terms = terms
        self._own = own
        self._definitions = {term.id: own.release(expand(term.definition)) for term in terms}
        self._titles = {term.id: self._title(term) for term in terms}
        self._by_id = {term.id: term for term in terms}
        # "Sublane" is the product, and not a row of a register.
        pairs = ((each, term.id) for term in terms for each in term.spellings - {"Sublane"})
        self._spellings = _interned(frozenset(pairs))
        for term in terms:
            if term.taught_in and own.link_to_source(term.taught_in.text) is None:
                own.complain(
                    f"{term.name!r} is taught in {term.taught_in.text}, which is not a page. "
                    "Give the page's path from the docs folder, with its .md.",
                    line=term.taught_in.line,
                )

    def entries(self) -> str:
        """The Markdown of the glossary's page."""
        parts = []
        for term in self._terms:
            parts += [f"## {_as_text(term.name)} {{#{term.id}}}", self._definitions[term.id]]
            notes = [f"Also: {_as_text(', '.join(term.aliases))}."] * bool(term.aliases)
            if term.taught_in and (title := self._titles[term.id]):
                notes.append(f"Taught in [{title}](<{term.taught_in.text}>).")
            parts += [" ".join(notes) + "\n{ .sl-taught }"] * bool(notes)
        return "\n\n".join(parts)

    def link(self, page: PageState, html: str, recall: Recall) -> str:
        if not self._terms:
            return html
        html, used = _linked(html, self._spellings, page.link_to_source(PAGE))

        def cards() -> tuple[str, bool]:
            before = len(page.result.problems)
            made = "".join(self._card(page, self._by_id[id]) for id in used)
            return made, len(page.result.problems) == before

        # Held back from search, and inert in a template, so that no copy picks a definition up.
        return html + page.hold(recall.get(("cards", page.url), (self._in_cards, used), cards))

    @functools.cached_property
    def _in_cards(self) -> str:
        """Stands for all that a card can show, or link to."""
        files = [(file.src_uri, file.url) for file in self._own.build.files]
        return digest(repr((self._terms, self._definitions, self._titles, files)).encode())

    def _card(self, page: PageState, term: Term) -> str:
        title = self._titles[term.id]
        return _render_card(
            id=term.id,
            name=term.name,
            definition=page.inline(self._definitions[term.id]),
            entry=page.link_to_source(f"{PAGE}#{term.id}"),
            lesson=page.inline(title) if title else None,
            lesson_link=page.link_to_source(term.taught_in.text) if term.taught_in else None,
        )

    def _title(self, term: Term) -> str | None:
        source = term.taught_in.text.partition("#")[0] if term.taught_in else ""
        build = self._own.build
        file = build.files.get_file_from_path(source) if source else None
        if file is None:
            return None
        if stop := build.path.stop_at(source):
            return stop.title
        heading = re.search(r"^(?:# |title: )(.+)", file.content_string, re.MULTILINE)
        return heading[1].strip("\"' ") if heading else file.name


@functools.lru_cache(maxsize=8)
def _interned(spellings: Spellings) -> Spellings:
    """The same object in each build, or `_linked` would compare two whole sets for every page."""
    return spellings


@per_page
def _linked(html: str, spellings: Spellings, address: str | None) -> tuple[str, tuple[str, ...]]:
    """With the ids of the terms that it links."""
    ids, pattern = _finder(spellings)
    used: dict[str, None] = {}
    in_section: set[str] = set()

    def linked(word: re.Match[str]) -> str:
        spelling = entities.unescape(" ".join(word[0].split()))
        id = ids[spelling]
        # A capital that the term lacks, in the middle of a sentence, makes a name: "on Windows".
        capitalised = spelling[0].isupper() and ids.get(spelling[0].lower() + spelling[1:]) == id
        if id in in_section or (capitalised and _MID_SENTENCE.search(word.string, 0, word.start())):
            return word[0]
        in_section.add(id)
        used[id] = None
        return f'<a class="sl-term" href="{address}#{id}" data-term="{id}">{word[0]}</a>'

    pieces = _MARKUP.split(html)
    closed_by: list[str] = []
    for n, piece in enumerate(pieces):
        if n % 2 == 0:
            pieces[n] = piece if closed_by else pattern.sub(linked, piece)
        elif tag := _TAG.match(piece):
            name = tag[2].lower()
            if tag[1] and name in closed_by:
                del closed_by[closed_by.index(name) :]
            elif not tag[1] and (name in _NEVER_INSIDE or piece == _OPT_OUT):
                closed_by += [] if piece.endswith("/>") else [name]
            if name in ("h1", "h2"):
                in_section.clear()
    return "".join(pieces), tuple(used)


@functools.lru_cache(maxsize=1)
def _finder(spellings: Spellings) -> tuple[dict[str, str], re.Pattern[str]]:
    ids = dict(sorted(spellings))
    return ids, re.compile(rf"(?<![\w&#/.-])(?:{_any_of(ids)})(?![\w-]|\.\w)")


def _any_of(spellings: Iterable[str]) -> str:
    """A pattern that prefers the longest. Grouped by first letter, or each word would try all."""
    endings = defaultdict(list)
    for spelling in sorted(spellings, key=len, reverse=True):
        html = entities.escape(" ".join(spelling.split()), quote=False)
        endings[html[0]].append(r"\s+".join(map(re.escape, html[1:].split(" "))))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())


def _as_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]{}#])", r"\\\1", entities.escape(text, quote=False))
