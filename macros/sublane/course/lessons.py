"""Lessons and chapters: what their front matter must say, and their order on the path."""

import functools
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sublane.course.front_matter import COMMON_FIELDS, read_front_matter
from sublane.course.ids import ID, ID_RULE
from sublane.course.labs import Lab
from sublane.course.mastery import Streak, Task, load_mastery
from sublane.course.yamlfile import Located, Node
from sublane.errors import FileError

_PATH_PAGE = re.compile(r"path/([^/]+)/([^/]+)\.md")


class Reading(NamedTuple):
    title: str
    url: str
    why: Located


@dataclass(frozen=True)
class Lesson:
    page: str
    """Its path under the docs folder."""
    id: str
    """`chapter/lesson`, as in its URL."""
    title: str
    lede: Located
    goal: Located
    can_you: dict[str, Located]
    readings: tuple[Reading, ...]


@dataclass
class Chapter:
    id: str
    number: int
    title: str
    page: str | None = None
    lede: Located | None = None
    part: str = ""
    """The title of the run of chapters that it belongs to."""
    lessons: list[Lesson] = field(default_factory=list)
    labs: list[Lab] = field(default_factory=list)
    mastery: list[Streak | Task] = field(default_factory=list)

    @property
    def stops(self) -> list["Stop"]:
        """Its pages, in order."""
        return [*([self] if self.page else []), *self.lessons, *self.labs]


Stop = Chapter | Lesson | Lab


@dataclass
class Path:
    chapters: list[Chapter] = field(default_factory=list)
    faults: dict[str, FileError] = field(default_factory=dict)
    """By page. A page with a fault is left off the path."""

    @property
    def stops(self) -> list[Stop]:
        """Every page of the path, in order."""
        return [stop for chapter in self.chapters for stop in chapter.stops]

    @property
    def lessons(self) -> list[Lesson]:
        return [lesson for chapter in self.chapters for lesson in chapter.lessons]

    def stop_at(self, page: str) -> Stop | None:
        return self._places.get(page, (None, None))[1]

    def chapter_of(self, page: str) -> Chapter | None:
        return self._places.get(page, (None, None))[0]

    def neighbours(self, page: str) -> list[Stop | None]:
        """What comes before a page on the path, and what comes after."""
        stops = self.stops
        at = [stop.page for stop in stops].index(page)
        return [stops[at - 1] if at else None, stops[at + 1] if at + 1 < len(stops) else None]

    @functools.cached_property
    def _places(self) -> dict[str | None, tuple[Chapter, Stop]]:
        """Made at the first question, so every lab must have joined its chapter by then."""
        return {stop.page: (chapter, stop) for chapter in self.chapters for stop in chapter.stops}


def on_path(page: str) -> bool:
    return _PATH_PAGE.fullmatch(page) is not None


def load_path(pages: Mapping[str, str], folder: str) -> Path:
    """`pages` is the text of each page in the order of the nav. `folder` holds them."""
    path = Path()
    chapters: dict[str, Chapter] = {}
    for page, text in pages.items():
        if not (place := _PATH_PAGE.fullmatch(page)):
            continue
        slug, name = place.groups()
        fallback_title = slug.replace("-", " ").capitalize()
        chapter = chapters.setdefault(slug, Chapter(slug, len(chapters) + 1, fallback_title))
        try:
            front_matter = read_front_matter(text, f"{folder}/{page}")
            if name == "index":
                fields = front_matter.fields(("title", "lede"), ("part", "mastery", *COMMON_FIELDS))
                chapter.mastery = load_mastery(fields["mastery"]) if "mastery" in fields else []
                chapter.title, chapter.lede = fields["title"].text(), fields["lede"].located()
                chapter.part = fields["part"].text() if "part" in fields else ""
                chapter.page = page
            else:
                chapter.lessons.append(_lesson(page, f"{slug}/{name}", front_matter))
        except FileError as fault:
            path.faults[page] = fault
    path.chapters = list(chapters.values())
    for before, chapter in itertools.pairwise(path.chapters):
        chapter.part = chapter.part or before.part
    return path


def _lesson(page: str, id: str, front_matter: Node) -> Lesson:
    fields = front_matter.fields(("title", "lede", "goal"), ("can_you", "readings", *COMMON_FIELDS))
    can_you = fields["can_you"].mapping() if "can_you" in fields else {}
    for name, item in can_you.items():
        if not ID.fullmatch(name):
            item.fail(f"{name!r} cannot be an id. {ID_RULE}")
    return Lesson(
        page,
        id,
        fields["title"].text(),
        fields["lede"].located(),
        fields["goal"].located(),
        {name: item.located() for name, item in can_you.items()},
        tuple(map(_reading, fields["readings"].items() if "readings" in fields else [])),
    )


def _reading(entry: Node) -> Reading:
    fields = entry.fields(("title", "url", "why"))
    if not re.fullmatch(r"https?://[^\s<>]+", url := fields["url"].text()):
        fields["url"].fail(f"{url!r} is not a web address. Give all of it, from https://.")
    return Reading(fields["title"].text(), url, fields["why"].located())
