"""Draws grids that skip work: their fetches, the blocks of a mask, and groups of rows."""

import itertools
from collections.abc import Sequence

from markupsafe import Markup

from sublane.errors import NotDerivable, SublaneError
from sublane.figures.drawing.canvas import WIDTH, Canvas, colour
from sublane.figures.drawing.sheet import render
from sublane.session.kernel import Kernel
from sublane.words import counted, dims

_MOST = 16
"""Cells along one side of a table: more would leave no room for their labels."""
_LEFT, _TOP = 44, 38


def fetch_map(kernel: Kernel, name: str) -> Markup:
    """One cell for each step, with the block that an input has then."""
    plan, operand = kernel.schedule, kernel.schedule.operand(name)
    if operand.role != "input" or not operand.pipelined:
        raise NotDerivable(f"The grid does not fetch {name}. Name an input that it copies.")
    visits, columns = operand.visits, (plan.grid[-1] if plan.grid else 1) or 1
    rows = plan.steps // columns
    table = _Table(rows, columns, "grid")
    moving = [len(set(axis)) > 1 for axis in zip(*(v.index for v in visits), strict=True)]
    said = []
    for step, visit in enumerate(visits):
        index = ",".join(map(str, itertools.compress(visit.index, moving))) or str(visit.index)
        box = table.box(*divmod(step, columns))
        table.canvas.rect(*box, f"cell {colour(0)}" if visit.copied else "frame dashed")
        table.canvas.label(*box, index, style="bold" if visit.copied else "muted")
        said.append(f"{index} {'fetched' if visit.copied else 'kept'}")
    table.name_axes("the grid's last axis", "earlier axes" if rows > 1 else "")
    summary = f"Fetches: {operand.copies} in {counted(plan.steps, 'step')}."
    if any(each.endswith("kept") for each in said):
        summary += " A dashed step keeps the block that it has."
    return render(
        "diagram",
        title=f"Block at each step, grid {dims(plan.grid)}",
        basis="from the index map",
        content=table.canvas.svg(table.bottom, f"The blocks of {name}: {', '.join(said)}."),
        remark=summary,
    )


def mask_blocks(shares: Sequence[Sequence[float]]) -> Markup:
    """The blocks of a mask: kept whole, in part, or not at all.

    `shares` has, for each block of a mask, the share of it that is true.
    """
    if len({len(row) for row in shares}) != 1 or not all(0 <= s <= 1 for r in shares for s in r):
        raise SublaneError("mask_blocks takes rows of one length, of shares from 0 to 1.")
    table = _Table(len(shares), len(shares[0]), "mask")
    counts = {"all": 0, "some": 0, "none": 0}
    styles = {"all": f"cell {colour(2)}", "some": f"cell {colour(1)}", "none": "frame dashed"}
    for i, row in enumerate(shares):
        for j, share in enumerate(row):
            kind = "all" if share == 1 else "some" if share else "none"
            counts[kind] += 1
            table.canvas.rect(*table.box(i, j), styles[kind])
            table.canvas.label(*table.box(i, j), kind, kind[0], style="" if share else "muted")
    table.name_axes("block of keys", "block of queries")
    summary = "Blocks with all their scores kept: {all}. With some: {some}. With none: {none}."
    return render(
        "diagram",
        title="The mask, block by block",
        basis="computed from the mask",
        content=table.canvas.svg(table.bottom, summary.format(**counts)),
        remark=summary.format(**counts),
    )


def row_groups(kernel: Kernel, sizes: Sequence[int], rows: str, group: str) -> Markup:
    """The rows that each step of a grouped matmul keeps.

    The first axis of `rows` is cut into groups. That of `group` says whose step it is.
    """
    blocks, owners = kernel.schedule.operand(rows), kernel.schedule.operand(group)
    length = blocks.array.shape[0]
    if sum(sizes) != length or min(sizes) < 0 or len(sizes) != owners.array.shape[0]:
        raise SublaneError(
            f"Give {owners.array.shape[0]} sizes that add up to the {length} rows of {rows}."
        )
    if kernel.schedule.steps > 2 * _MOST:
        raise NotDerivable(f"The grid has more than {2 * _MOST} steps. Draw a smaller one.")
    edges = [0, *itertools.accumulate(sizes)]
    left, top, pitch = 54, 52, 27
    scale = (WIDTH - left - 14) / length
    bottom = top + pitch * len(blocks.visits)
    canvas = Canvas()

    def span(first: int, last: int, y: float) -> tuple[float, float, float, float]:
        return left + first * scale, y, (last - first) * scale, 22

    for row in range(0, length + 1, blocks.block[0]):
        canvas.text(left + row * scale, 7, row, "muted small")
        canvas.path([(left + row * scale, 15), (left + row * scale, bottom)], "faint")
    canvas.text(left - 8, 29, "groups", "bold end")
    for n, (first, last) in enumerate(itertools.pairwise(edges)):
        canvas.rect(*span(first, last, 18), f"cell {colour(n)}")
        canvas.label(*span(first, last, 18), f"group {n}", str(n))
    said = []
    for step, (block, owner) in enumerate(zip(blocks.visits, owners.visits, strict=True)):
        n, y = owner.index[0], top + step * pitch
        start, stop = block.start[0], min(block.stop[0], length)
        first, last = max(start, edges[n]), min(stop, edges[n + 1])
        canvas.text(left - 8, y + 11, f"step {step}", "end")
        canvas.hatch(*span(start, first, y))
        canvas.hatch(*span(last, stop, y))
        canvas.rect(*span(start, stop, y), "frame")
        canvas.rect(*span(first, last, y), f"cell {colour(n)}")
        canvas.label(*span(first, last, y), f"group {n}", str(n))
        said.append(f"Step {step} keeps rows {first} to {last - 1}, of group {n}.")
    return render(
        "diagram",
        title="Rows by step",
        basis="from the index maps",
        content=canvas.svg(bottom + 2, " ".join(said)),
        remark="Rows run from left to right. Hatched: in the step's block, and not in its group.",
    )


class _Table:
    """Numbered rows and columns of equal cells."""

    def __init__(self, rows: int, columns: int, what: str) -> None:
        if not (0 < rows <= _MOST and 0 < columns <= _MOST):
            raise NotDerivable(
                f"The {what} is {rows} × {columns}. Draw one of 1 to {_MOST} cells on a side."
            )
        self.canvas = Canvas()
        self.width = min(64, (WIDTH - _LEFT - 4) / columns)
        self.height = min(36, self.width)
        self.left = max(_LEFT, (WIDTH - columns * self.width) / 2)
        self.middle = self.left + columns * self.width / 2
        self.bottom = _TOP + rows * self.height + 2
        for j in range(columns):
            self.canvas.text(self.left + (j + 0.5) * self.width, _TOP - 9, j, "muted small")
        for i in range(rows if rows > 1 else 0):
            self.canvas.text(self.left - 7, _TOP + (i + 0.5) * self.height, i, "muted small end")

    def box(self, i: int, j: int) -> tuple[float, float, float, float]:
        x, y = self.left + j * self.width, _TOP + i * self.height
        return x + 1.5, y + 1.5, self.width - 3, self.height - 3

    def name_axes(self, across: str, down: str) -> None:
        words = f"→ {across}" + f", ↓ {down}" * bool(down)
        self.canvas.text(self.middle, 8, words, "muted small")
