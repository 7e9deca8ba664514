"""The ops of a listing, each as a line that can stand alone."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from sublane.ir import catalogue
from sublane.ir.listing import Listing

_LONGEST = 240
_MOST_LINES = 30


class Example(Struct, frozen=True):
    text: str
    stage: str
    python: str = ""
    """The line that the op came from, if it names one."""
    place: str = ""

    def rank(self) -> tuple[bool, bool, bool, int]:
        """The least is the one to show: the shortest that has a whole statement of Python."""
        # Triton shares `arith` with Mosaic, and a serialized op is not what a lesson shows.
        unusual = self.stage == "triton" or "stable_mosaic." in self.text
        broken_off = self.python.count("(") != self.python.count(")")
        return unusual, not self.python, broken_off, len(self.text) + len(self.python)


def examples_in(listing: Listing) -> Iterator[tuple[str, Example]]:
    """By the ops' keys in the catalogue."""
    sources = {file: text.split("\n") for file, text in listing.sources.items()}
    for op in listing.all_ops:
        if op.name == "argument":
            continue
        key = catalogue.key_of(op.name, listing.language)
        # Only a jaxpr breaks an op over several lines.
        printed = _whole(listing.lines, op.line) if listing.language == "jaxpr" else op.text
        # A constant is shared among its users, and keeps the line of any one of them.
        origin = None if key.endswith("constant") else op.origin
        python = _whole(sources.get(origin.file, ()), origin.line - 1) if origin else ""
        place = str(origin) if python else ""
        yield key, Example(_cut(" ".join(printed.split())), listing.stage, _cut(python), place)


def _whole(lines: Sequence[str], first: int) -> str:
    """That line, joined to those that close its brackets."""
    text = ""
    for line in map(str.strip, lines[first : first + _MOST_LINES]):
        if line.startswith((")", "]")):
            text = text.removesuffix(",")
        elif text and not text.endswith(("(", "[")):
            text += " "
        text += line
        if sum(map(text.count, "([")) <= sum(map(text.count, ")]")):
            return text
        text = text.partition("  # ")[0]  # a comment would swallow the next line
    return text


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
