"""Remembers the HTML that Markdown made of each page, where nothing unseen can have decided it."""

import logging
import re
from collections.abc import Iterator
from typing import Any

import msgspec
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink, get_toc

from sublane.capture.inputs import digest
from sublane.site.build import per_page
from sublane.site.pages.references import MARK, References
from sublane.site.pages.store import Store

# These read nothing but the page and their own options.
_SELF_CONTAINED = {
    *("abbr", "admonition", "attr_list", "codehilite", "def_list", "extra", "fenced_code"),
    *("footnotes", "md_in_html", "nl2br", "sane_lists", "smarty", "tables", "toc"),
    *("pymdownx.arithmatex", "pymdownx.betterem", "pymdownx.caret", "pymdownx.critic"),
    *("pymdownx.details", "pymdownx.highlight", "pymdownx.inlinehilite", "pymdownx.keys"),
    *("pymdownx.magiclink", "pymdownx.mark", "pymdownx.smartsymbols", "pymdownx.superfences"),
    *("pymdownx.tabbed", "pymdownx.tasklist", "pymdownx.tilde", "SnippetGuard"),
}
_SNIPPET = "-8<-"
# These read other files, or tell a plugin what they saw, on a page that has their mark.
_MARKS = {
    "pymdownx.snippets": _SNIPPET,
    "pymdownx.emoji": r":[\w+-]+:",
    "MkdocstringsExtension": MARK,
    "AutorefsExtension": r"<autoref|<a [^>]*\bid=",
}
_TRUSTED_CODE = ("markdown.", "pymdownx.", "material.")
_LINKS_LOG = logging.getLogger(Page.__module__)


class _Conversion(msgspec.Struct):
    key: str
    html: str
    toc: list[Any]
    title: str | None
    anchors: list[str]
    links: dict[str, dict[str, str]] | None
    """To anchors, by the page that should have them."""
    targets: dict[str, str]
    """Each file that a link named, and what the site had there."""


class Conversions:
    def __init__(self, store: Store, config: MkDocsConfig, references: References | None) -> None:
        self._store, self._references = store, references
        names = [_name_of(each) for each in config.markdown_extensions]
        options = _described(config.mdx_configs)
        autorefs = config.plugins.get("autorefs")
        self._possible = (
            set(names) <= _SELF_CONTAINED | set(_MARKS)
            and options is not None
            and not config.mdx_configs.get("pymdownx.snippets", {}).get("auto_append")
            and not getattr(autorefs, "scan_toc", False)  # it then notes every heading
            and not _LINKS_LOG.isEnabledFor(logging.DEBUG)
        )
        marks = [_MARKS[name] for name in names if name in _MARKS]
        self._marks = re.compile("|".join(marks) or r"(?!)")
        links = dict(config.validation.links)
        self._settings = store.key(names, options, config.use_directory_urls, links)

    def take_over(self, page: Page) -> None:
        """MkDocs has no event around its conversion, so the page's own method is wrapped."""
        convert = page.render

        def render(config: MkDocsConfig, files: Files) -> None:
            markdown, references = page.markdown or "", self._references
            key = _key(self._settings, markdown)

            def is_current(known: _Conversion) -> bool:
                return known.key == key and _has(files, known.targets)

            def anew() -> _Conversion | None:
                watched, remarks = _WatchedFiles(files), _Remarks()
                _LINKS_LOG.addFilter(remarks)
                try:
                    convert(config, watched)
                finally:
                    _LINKS_LOG.removeFilter(remarks)
                # A page with a bad link is converted each time, so that each build reports it.
                return None if remarks.made else _saved(page, key, watched.targets)

            slot = f"html {page.file.src_uri} {page.url}"
            if references and references.possible and MARK in markdown and _SNIPPET not in markdown:
                if known := references.recall(page, is_current):
                    _restore(page, known, files)
                else:
                    references.make(page, anew)
            elif _has_mark(self._marks, markdown):
                convert(config, files)
            elif (known := self._store.read(slot, _Conversion)) and is_current(known):
                _restore(page, known, files)
            elif (made := anew()) and not self._marks.search(made.html):
                self._store.write(slot, {}, made)

        if self._possible and type(page).render is Page.render:
            page.render = render  # type: ignore[method-assign]


@per_page
def _key(settings: str, markdown: str) -> str:
    return digest(ascii((settings, markdown)).encode())


@per_page
def _has_mark(marks: re.Pattern[str], markdown: str) -> bool:
    return marks.search(markdown) is not None


def _name_of(extension: object) -> str:
    name = extension if isinstance(extension, str) else type(extension).__name__
    return name.removeprefix("markdown.extensions.")


def _described(option: object) -> str | None:
    """The same in every process. None if it holds code that could read anything."""
    if isinstance(option, dict | list | tuple):
        parts = [*map(_described, option.items() if isinstance(option, dict) else option)]
        return None if None in parts else str(parts)
    if hasattr(option, "func") and hasattr(option, "keywords"):  # a partial, as slugify gives
        return _described([option.func, getattr(option, "args", ()), option.keywords])
    if callable(option):
        name = f"{option.__module__}.{getattr(option, '__qualname__', '<unnamed>')}"
        return name if name.startswith(_TRUSTED_CODE) and "<" not in name else None
    return repr(option) if isinstance(option, str | int | float | None) else None


class _WatchedFiles(Files):
    """Stands in for the site's files, and notes which of them the links ask for."""

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._real = files
        self.targets: dict[str, str] = {}

    def get_file_from_path(self, path: str) -> File | None:
        file = self._real.get_file_from_path(path)
        self.targets[path] = _state(file)
        return file


class _Remarks(logging.Filter):
    made = False

    def filter(self, record: logging.LogRecord) -> bool:
        self.made = True
        return True


def _state(file: File | None) -> str:
    return f"{file.src_uri} {file.url} {file.inclusion}" if file else ""


def _has(files: Files, targets: dict[str, str]) -> bool:
    return all(_state(files.get_file_from_path(path)) == had for path, had in targets.items())


def _saved(page: Page, key: str, targets: dict[str, str]) -> _Conversion:
    links = page.links_to_anchors
    return _Conversion(
        key,
        page.content or "",
        list(_tokens(page.toc.items)),
        page._title_from_render,
        sorted(page.present_anchor_ids or ()),
        None if links is None else {file.src_uri: dict(to) for file, to in links.items()},
        targets,
    )


def _tokens(links: list[AnchorLink]) -> Iterator[dict[str, object]]:
    for link in links:
        children = list(_tokens(link.children))
        yield {"level": link.level, "id": link.id, "name": link.title, "children": children}


def _restore(page: Page, known: _Conversion, files: Files) -> None:
    page.content, page.toc = known.html, get_toc(known.toc)
    page._title_from_render, page.present_anchor_ids = known.title, set(known.anchors)
    if known.links is not None:
        page.links_to_anchors = {files.src_uris[name]: to for name, to in known.links.items()}
