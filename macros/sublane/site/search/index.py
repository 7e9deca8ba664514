"""Adds to Material's search index what it cannot see, and ranks the course above the rest.

Figures are held back from the index, since their text would swamp it. Only their names go in.
"""

import html as entities
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from sublane.checks import atlas
from sublane.course.glossary import Term
from sublane.machine import write_whole
from sublane.site.build import Build, per_page
from sublane.site.search.abridging import TAG, abridge

_HEADING = re.compile(r'<h[2-6][^>]* id="([^"]*)"')
_CODE = re.compile(r"<(pre|code)\b.*?</\1>", re.DOTALL)
_ROW = re.compile(r'<span class="sl-row')
_NAME = re.compile(r"(?<![\w%.])[A-Za-z]\w*(?:\.[A-Za-z]\w*)*")
_LOOKS_LIKE_A_NAME = re.compile(r"[._]|[a-z][A-Z]")

# Material searches for every word as a prefix, stop words too, unless they part words.
_STOP_WORDS = "a an and are as at be by do does for how i in is it my of on or the to was what with"
_STOPS = "|".join(f"[{word[0]}{word[0].upper()}]{word[1:]}" for word in _STOP_WORDS.split())
# A dot inside a name parts nothing, so that `tpu.matmul` is one word. `names` has its endings.
_SEPARATOR = rf"""[\s\-,:;!?=/()\[\]{{}}"'`“”]+|&[lg]t;|\.(?!\w)|(?<![\w.])(?:{_STOPS})(?!\.?\w)"""
_MATERIALS_OWN = {"separator": r"[\s\-]+", "title": {"boost": 1e3}}
_BOOSTS = {"title": 8, "teaches": 25, "explains": 6, "names": 1}
_BESIDE_LESSONS, _OUTSIDE_THE_COURSE = 0.5, 0.1


@per_page
def names_by_anchor(html: str) -> dict[str, str]:
    """The names in code, each in the first section that has it. The opening's anchor is empty."""
    pieces = ["", *_HEADING.split(html)]
    sections = zip(pieces[::2], pieces[1::2], strict=True)
    first: dict[str, str] = {}
    for anchor, text in sections:
        first = dict.fromkeys(_names_in(text), anchor) | first
    return {at: " ".join(name for name in first if first[name] == at) for at in pieces[::2]}


@per_page
def _names_in(html: str) -> list[str]:
    code = "\n".join(found[0] for found in _CODE.finditer(html))
    text = entities.unescape(TAG.sub("", _ROW.sub("\n<", code)))
    return _with_endings(name for name in _NAME.findall(text) if _LOOKS_LIKE_A_NAME.search(name))


def _with_endings(names: Iterable[str]) -> list[str]:
    """`jax.lax.exp` is also `lax.exp` and `exp`."""
    split = (name.split(".") for name in names)
    return [".".join(parts[n:]) for parts in split for n in range(len(parts))]


def improve_index(
    site: Path, build: Build, terms: Sequence[Term], names: Mapping[str, Mapping[str, str]]
) -> None:
    """`names` is by each page's URL. Another search plugin's index is left alone."""
    file = site / "search" / "search_index.json"
    index = msgspec.json.decode(file.read_bytes()) if file.is_file() else {}
    if "fields" not in index.get("config", {}):
        return
    _configure(index["config"])
    places = [(t.taught_in.text, [t.name, *t.aliases]) for t in terms if t.taught_in]
    for source in build.files.documentation_pages():
        declared = source.page.meta.get("teaches") if source.page else None
        topics = declared if isinstance(declared, list) else [declared] * bool(declared)
        places.append((source.src_uri, _with_endings(map(str, topics))))
    taught = _by_location(build, places)
    explained, weights = _explained(build, index["docs"]), _weights(build)
    messages = ((entry.page, entry.openings + entry.patterns) for entry in atlas.entries())
    for location, texts in _by_location(build, messages).items():
        explained[location] += texts
    has_path = bool(build.path.stops)
    for entry in index["docs"]:
        location = entry["location"]
        url, _, anchor = location.partition("#")
        if text := names.get(url, {}).get(anchor):
            entry["names"] = entities.escape(text, quote=False)
        for field, by_location in (("teaches", taught), ("explains", explained)):
            if text := ", ".join(by_location.get(location, ())):
                entry[field] = entities.escape(text, quote=False)
        if has_path and (weight := weights.get(url, _OUTSIDE_THE_COURSE)) != 1:
            entry.setdefault("boost", weight)
    # A separator of the site's own is written for JavaScript, and may be no pattern to Python.
    if has_path and index["config"]["separator"] == _SEPARATOR:
        index["docs"] = list(abridge(index["docs"], _lessons(build), _SEPARATOR))
    write_whole(file, msgspec.json.encode(index))


def _configure(config: dict[str, Any]) -> None:
    """What a site has set for itself stays."""
    if config["separator"] == _MATERIALS_OWN["separator"] and config["lang"] == ["en"]:
        config["separator"] = _SEPARATOR
    fields = config["fields"]
    if fields["title"] == _MATERIALS_OWN["title"]:
        del fields["title"]
    config["fields"] = {name: {"boost": boost} for name, boost in _BOOSTS.items()} | fields


def _by_location(build: Build, places: Iterable[tuple[str, Iterable[str]]]) -> dict[str, list[str]]:
    """Each place is a path under the docs folder, perhaps with an anchor."""
    found: dict[str, list[str]] = defaultdict(list)
    for place, topics in places:
        source, mark, anchor = place.partition("#")
        if file := build.files.src_uris.get(source):
            found[_location(file.url) + mark + anchor] += topics
    return found


def _lessons(build: Build) -> dict[str, list[str]]:
    return _by_location(build, ((lesson.page, []) for lesson in build.path.lessons))


def _explained(build: Build, entries: Sequence[dict[str, Any]]) -> dict[str, list[str]]:
    """A name belongs to the lesson whose prose has it most often, or the earliest of several."""
    lessons = _lessons(build)
    mentions: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        if (url := entry["location"].partition("#")[0]) in lessons:
            for name in _names_in(entry["title"] + entry["text"]):
                mentions[name][url].append(entry["location"])
    explained: dict[str, list[str]] = defaultdict(list)
    for name, by_lesson in mentions.items():
        if _LOOKS_LIKE_A_NAME.search(name):
            explained[max((by_lesson.get(url, []) for url in lessons), key=len)[0]].append(name)
    return explained


def _weights(build: Build) -> dict[str, float]:
    around = [*build.practice_pages, build.op_reference, *(entry.page for entry in atlas.entries())]
    weights = dict.fromkeys([*around, *(stop.page for stop in build.path.stops)], _BESIDE_LESSONS)
    weights |= {lesson.page: 1 for lesson in build.path.lessons}
    files = (file for file in build.files if file.src_uri in weights)
    return {_location(file.url): weights[file.src_uri] for file in files}


def _location(url: str) -> str:
    return url.removeprefix("./")
