"""Draws the rooms from the contract that import-linter holds, so the picture cannot go stale."""

import tomllib
from pathlib import Path

from sublane.figures.drawing.canvas import WIDTH, Canvas
from sublane.figures.drawing.sheet import render
from sublane.site.authoring import figure

_GIVES = {
    "site": "pages",
    "cli": "the command",
    "pytest_plugin": "fixtures",
    "api": "kernel, check, estimate, tune, show",
    "notebook": "reports and verdicts in a cell",
    "course": "lessons, labs, grades",
    "sycl": "SYCL projects",
    "figures": "HTML and SVG",
    "comparisons": "rankings and differences",
    "checks": "findings and verdicts",
    "session": "Session, and the facts of a Kernel",
    "models": "grids, budgets, traffic, work, time",
    "ir": "listings, ops, types, layouts",
    "capture": "plain data, cached",
    "machine": "whole files, and faults of the machine",
    "errors": "exceptions",
    "words": "numbers as text",
}
_LEFT, _ROW, _GAP = 26, 38, 6


def _layers():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    contracts = project["tool"]["importlinter"]["contracts"]
    rooms = next(each for each in contracts if each.get("containers") == ["sublane"])
    return [layer.split(" | ") for layer in rooms["layers"]]


def _box(canvas, x, y, width, name, gives, style):
    canvas.rect(x, y, width, _ROW, style)
    canvas.text(x + width / 2, y + 12, name, "mono bold")
    canvas.text(x + width / 2, y + 27, gives, "small")


@figure
def rooms():
    canvas, layers, room = Canvas(), _layers(), WIDTH - _LEFT - 1
    for n, layer in enumerate(layers):
        y = 1 + n * (_ROW + _GAP)
        width = (room + _GAP) / len(layer) - _GAP
        if layer == ["capture"]:
            width, x = room * 0.42, WIDTH - 1 - room * 0.42
            _box(canvas, x, y, width, "capture/worker", "jax and the compilers", "cell sl-c1")
            canvas.path([(_LEFT + width, y + 25), (x, y + 25)], "line dashed")
            canvas.text(_LEFT + room / 2, y + 14, "a pipe", "muted small")
        for column, name in enumerate(layer):
            shade = "cell sl-c2" if n == 0 else "box sl-c0"
            _box(canvas, _LEFT + column * (width + _GAP), y, width, name, _GIVES[name], shade)
    bottom = len(layers) * (_ROW + _GAP) - _GAP
    canvas.arrow_down(10, 4, bottom)
    said = "From the top: " + "; ".join(", ".join(layer) for layer in layers) + "."
    drawing = canvas.svg(bottom + 3, said)
    return render("diagram", title="The rooms", basis="from pyproject.toml", content=drawing)
