"""The source lines that make the most register ops."""

from markupsafe import Markup

from sublane.errors import NotDerivable, SublaneError
from sublane.figures.drawing.canvas import WORK_COLOURS
from sublane.figures.drawing.sheet import render
from sublane.figures.listings.provenance import basis_of
from sublane.session.kernel import Kernel


def costliest_lines(kernel: Kernel, count: int = 5) -> Markup:
    """The source lines that make the most ops in `vregs`, with their relayouts explained."""
    if type(count) is not int or count < 1:
        raise SublaneError(f"count must be a whole number above 0, and is {count!r}.")
    lines = kernel.costliest_lines[:count]
    if not lines:
        raise NotDerivable(f"{kernel.name} has no op on a register, so no line costs any.")
    return render(
        "costliest_lines",
        lines=lines,
        works=WORK_COLOURS,
        total=kernel.register_ops.total,
        file=kernel.file,
        made=basis_of(kernel, stage="vregs"),
    )
