"""The estimated time of whole functions, split between their kernels and XLA's ops."""

import itertools
import textwrap

from markupsafe import Markup

from sublane import words
from sublane.figures.drawing.canvas import CHARACTER, WIDTH, Canvas, colour
from sublane.figures.drawing.sheet import Variants, render
from sublane.figures.instruments.timing.summary import basis, slowest_call
from sublane.session.kernel import Kernel

_TOTAL_WIDTH, _ROW, _LINE = 62, 46, 15
_KERNELS = "kernel"


def time_split(variants: Variants) -> Markup:
    """The estimates of several functions as bars, split into kernels and XLA's passes over HBM."""
    parts = {label: _parts(kernel) for label, kernel in variants.items()}
    totals = {label: sum(time for _, time in each) for label, each in parts.items()}
    scale = (WIDTH - _TOTAL_WIDTH) / max(totals.values())
    canvas, said, y = Canvas(), [], 0
    for label, each in parts.items():
        x, unnamed = 1.0, []
        canvas.text(x, y + 8, label, "start")
        for name, time in each:
            box = x, y + 18, time * scale, 20
            canvas.rect(*box, f"cell {colour(0 if name == _KERNELS else 1)}")
            if not canvas.label(*box, name, name.split()[0].rstrip(","), style="small"):
                unnamed.append(name)
            x += box[2]
        canvas.text(x + 5, y + 28, words.seconds(totals[label]), "bold start")
        said.append(f"{label}: {'; '.join(f'{n} {words.seconds(t)}' for n, t in each)}.")
        for line in _names_below(unnamed):
            canvas.text(1, y + _ROW + 1, line, "muted small start")
            y += _LINE
        y += _ROW
    return render(
        "diagram",
        title="Time in kernels and in XLA's ops",
        basis=basis(" and ".join(dict.fromkeys(k.request.chip for k in variants.values()))),
        content=canvas.svg(y - 4, " ".join(said)),
        remark="Each box after the kernel's is a pass over HBM that XLA is taken to make.",
    )


def _parts(kernel: Kernel) -> list[tuple[str, float]]:
    slowest_call(kernel)  # says why, if there is no estimate
    estimate = kernel.estimate
    passes = [(", ".join(each.ops), each.seconds) for each in estimate.xla]
    return [(_KERNELS, estimate.kernel_seconds or 0.0), *passes]


def _names_below(names: list[str]) -> list[str]:
    """The lines that name the boxes which have no room for a name."""
    runs = [(name, len(list(same))) for name, same in itertools.groupby(names)]
    text = "; ".join(f"{name} × {count}" if count > 1 else name for name, count in runs)
    return textwrap.wrap(f"Narrow boxes: {text}", int(WIDTH / CHARACTER)) if names else []
