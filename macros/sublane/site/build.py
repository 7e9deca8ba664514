"""What all the pages of one build share."""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mkdocs.structure.files import File, Files

from sublane.capture import triton
from sublane.capture.capturer import Capturer
from sublane.course import lessons
from sublane.course.labs import Lab
from sublane.course.notebooks import Origin
from sublane.errors import FileError
from sublane.site.delimiters import Delimiters
from sublane.sycl import toolchain

ASSETS = "assets/sublane"
TOOLS = {"libtpu": "libtpu", "sycl": toolchain.TOOL, "triton": triton.TOOL}
"""The optional tools: what an author calls each, and what a gap does."""
OWN_ANCHORS = ("can-you", "errors", "readings")
"""Those of the sections that the frame adds to a lesson."""
AFTER_THE_PROSE = ("check-yourself", *OWN_ANCHORS)

per_page = functools.lru_cache(maxsize=8192)
"""Under `mkdocs serve`, most pages are as they were. With too few slots, none would hit."""


@dataclass
class Build:
    capturer: Capturer
    project: Path
    docs: Path
    samples: Path
    most_lines: int
    most_file_bytes: int
    complete: bool
    """Whether a gap is an error."""
    may_lack: frozenset[str]
    """The tools whose gaps are none even then."""
    delimiters: Delimiters
    origin: Origin
    colab: str
    """Where on GitHub the built site is, if it is there."""
    op_reference: str
    """The page that lists the ops of all dumps, if there is one."""
    files: Files = field(default_factory=lambda: Files([]))
    path: lessons.Path = field(default_factory=lessons.Path)
    practice_pages: set[str] = field(default_factory=set)
    """The map, the review and the drills that this site has."""
    problems: list[FileError] = field(default_factory=list)
    """Those that belong to no one page."""

    _texts: dict[str, str] = field(default_factory=dict)

    def text_of(self, file: File) -> str:
        """MkDocs goes to the disk each time that it is asked."""
        if (path := file.abs_src_path) is None:
            return file.content_string
        if path not in self._texts:
            self._texts[path] = file.content_string
        return self._texts[path]

    def keep_text(self, file: File, text: str) -> None:
        """For a caller that has just read the file."""
        if file.abs_src_path:
            self._texts[file.abs_src_path] = text

    def requires(self, tool: str) -> bool:
        return self.complete and tool not in self.may_lack

    def answer(self, question: str) -> str:
        """What a macro may learn of the site: `url:SOURCE`, `stop:SOURCE`, or `chapters`."""
        kind, _, source = question.partition(":")
        if kind == "chapters":
            return repr([_outline(chapter) for chapter in self.path.chapters])
        if kind == "url":
            file = self.files.src_uris.get(source) or self.files.get_file_from_path(source)
            return (file.url or "./") if file else ""
        if isinstance(stop := self.path.stop_at(source), Lab):
            asked = stop.requirements, stop.time_budget
            return repr((stop.title, stop.function, stop.chip, stop.cores, asked))
        return repr(stop and (type(stop).__name__, stop.title))

    def answers_as(self, before: Mapping[str, str]) -> bool:
        return all(self.answer(question) == answer for question, answer in before.items())

    def shown(self, file: Path) -> str:
        """A file's name as the author would type it, from the project's folder."""
        return Path(os.path.relpath(file, self.project)).as_posix()

    def shown_source(self, source: str) -> str:
        """The same, for a path under the docs folder."""
        return _shown_source(str(self.project), str(self.docs), source)


@per_page
def _shown_source(project: str, docs: str, source: str) -> str:
    return Path(os.path.relpath(Path(docs, source), project)).as_posix()


def _outline(chapter: lessons.Chapter) -> tuple[object, ...]:
    first = [stop.page for stop in chapter.stops[:1]]
    return chapter.title, chapter.part, chapter.lede and chapter.lede.text, first
