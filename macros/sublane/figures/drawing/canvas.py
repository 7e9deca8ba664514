"""Collects the shapes of one SVG. Colours come from classes, so that it follows the theme."""

from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from sublane.figures.drawing.sheet import COLOURS, render

WIDTH = 400
"""Every drawing is this wide, so that its text stays readable on a phone."""
CHARACTER = 6.7
"""About how wide one character of a label is."""
WORK_COLOURS = {"loads": 0, "stores": 4, "arithmetic": 2, "moves": 5, "packing": 1, "mxu": 3}
"""Each kind of register op has one colour, in every figure."""


class Element(NamedTuple):
    tag: str
    attributes: dict[str, object]
    text: str = ""


def colour(n: int) -> str:
    return f"sl-c{n % COLOURS}"


class Canvas:
    def __init__(self, width: float = WIDTH) -> None:
        self.width = width
        self._elements: list[Element] = []

    def rect(self, x: float, y: float, w: float, h: float, style: str, **data: object) -> None:
        if w > 0 and h > 0:
            extra = {f"data-{name}": value for name, value in data.items()}
            self._add("rect", style, "", x=x, y=y, width=w, height=h, **extra)

    def text(self, x: float, y: float, text: object, style: str = "") -> None:
        """`y` is the middle of the line. Styles: start, end, muted, mono, bold, small, halo."""
        self._add("text", style, str(text), x=x, y=y)

    def label(self, x: float, y: float, w: float, h: float, *choices: str, style: str = "") -> bool:
        """The first of the choices that fits the box, in its middle. False if none does."""
        for text in choices:
            if h >= 11 and len(text) * CHARACTER <= w - 2:
                self.text(x + w / 2, y + h / 2, text, style)
                return True
        return False

    def path(self, points: Iterable[tuple[float, float]], style: str = "line") -> None:
        self.segments([points], style)

    def segments(self, lines: Iterable[Iterable[tuple[float, float]]], style: str) -> None:
        drawn = ("M" + " ".join(f"{_round(x)},{_round(y)}" for x, y in line) for line in lines)
        if steps := "".join(drawn):
            self._add("path", style, d=steps)

    def arrow_down(self, x: float, top: float, bottom: float) -> None:
        head = [(x - 3.5, bottom - 5), (x, bottom), (x + 3.5, bottom - 5)]
        self.segments([[(x, top), (x, bottom)], head], "line")

    def hatch(self, x: float, y: float, w: float, h: float) -> None:
        """Marks padding. An SVG pattern would need an id, which repeats from figure to figure."""
        if w > 0 and h > 0:
            # Counted from the page's corner, so that neighbouring boxes share their stripes.
            sums = range(int((x + y) // 7 + 1) * 7, int(x + y + w + h), 7)
            ends = ((s, max(x, s - y - h), min(x + w, s - y)) for s in sums)
            self.segments(([(a, s - a), (b, s - b)] for s, a, b in ends), "hatch")

    def circle(self, x: float, y: float, radius: float, style: str) -> None:
        self._add("circle", style, cx=x, cy=y, r=radius)

    def svg(self, height: float, description: str) -> Markup:
        size = _round(self.width), _round(height)
        return render("svg", size=size, description=description, elements=self._elements)

    def _add(self, tag: str, style: str, text: str = "", **attributes: object) -> None:
        rounded = {k: _round(v) if isinstance(v, float) else v for k, v in attributes.items()}
        self._elements.append(Element(tag, {"class": style or None, **rounded}, text))


def _round(number: float) -> str:
    return f"{round(number, 1):g}"
