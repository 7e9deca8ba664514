"""Shortens the index of a course, all of which a reader downloads before the first search.

A lesson keeps its prose. Any other section shows only its opening in a result, and is found by
the words that its page has not had yet.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any

from sublane.site.build import AFTER_THE_PROSE, per_page

Entry = dict[str, Any]

_OPENING = re.compile(r"(?:<p>)?(.*?)(?:</p>|(?<=[.?!])\s+(?=[A-Z<])|<(?:pre|ul|ol)>|$)", re.DOTALL)
TAG = re.compile(r"<[^>]*>")
_LONGEST_OPENING = 300
_PAGES_FOR_A_NAME = 12


def abridge(entries: Sequence[Entry], lessons: Collection[str], separator: str) -> Iterator[Entry]:
    """`lessons` are locations, and `separator` is the pattern at which the index parts words."""
    pages_with: Counter[str] = Counter()
    for url, group in groupby(entries, lambda entry: entry["location"].partition("#")[0]):
        page = list(group)
        sections = tuple((entry["text"], _is_prose(entry, url in lessons)) for entry in page)
        for entry, (text, words) in zip(page, _abridged(sections, separator), strict=True):
            # Every sample has `jax.numpy`, and the first pages with a name are those that teach it.
            if names := entry.pop("names", "").split():
                pages_with.update(names)
            rare = [name for name in names if pages_with[name] <= _PAGES_FOR_A_NAME]
            entry["text"] = text
            if hidden := " ".join(dict.fromkeys([*rare, *words])):
                entry["names"] = hidden
            if entry["location"] == url or entry.keys() & {"names", "teaches", "explains"} or text:
                yield entry


def _is_prose(entry: Entry, in_lesson: bool) -> bool:
    return in_lesson and entry["location"].partition("#")[2] not in AFTER_THE_PROSE


@per_page
def _abridged(
    sections: tuple[tuple[str, bool], ...], separator: str
) -> list[tuple[str, list[str]]]:
    """For each section, the text to show and the further words to find it by."""
    seen: set[str] = set()

    def new_words(html: str) -> list[str]:
        words = dict.fromkeys(re.split(separator, TAG.sub(" ", html).lower()))
        new = [word for word in words if len(word) > 1 and word not in seen]
        seen.update(new)
        return new

    result = []
    for text, whole in sections:
        shown = text if whole else _opening(text)
        new_words(shown)
        result.append((shown, [] if whole else new_words(text)))
    return result


def _opening(html: str) -> str:
    """The first sentence, if the section opens with one and not with a table or a listing."""
    sentence = TAG.sub("", found[1]).strip() if (found := _OPENING.match(html)) else ""
    return f"<p>{sentence}</p>" if 0 < len(sentence) <= _LONGEST_OPENING else ""
