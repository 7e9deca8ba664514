"""Counts of ops as bars: by kind of work for several kernels, or pass by pass for one."""

from dataclasses import asdict

from markupsafe import Markup

from sublane.figures.drawing.canvas import CHARACTER, WIDTH, WORK_COLOURS, Canvas, colour
from sublane.figures.drawing.sheet import Variants, render
from sublane.figures.listings.provenance import basis_of
from sublane.session.kernel import Kernel

_TOTAL_WIDTH = 36
# A swatch, a name and a gap, such that all six fit. A count of letters is too rough for that.
_KEY_WIDTHS = {"loads": 59, "stores": 64, "arithmetic": 89, "moves": 66, "packing": 74, "mxu": 44}


def op_bars(variants: Variants) -> Markup:
    """The ops of several kernels as bars, by kind of work."""
    # Bars to one scale must all count the same stage.
    stage = "vregs" if any(k.compiler == "open" for k in variants.values()) else "llo"
    mixes = {
        label: kernel.register_ops if stage == "vregs" else kernel.op_mix
        for label, kernel in variants.items()
    }
    most = max(1, *(mix.total for mix in mixes.values()))
    scale = (WIDTH - max(_TOTAL_WIDTH, 6 + 9 * len(f"{most:,}"))) / most  # bold digits are wide
    canvas, y = Canvas(), 0.0
    said = []
    for label, mix in mixes.items():
        canvas.text(1, y + 8, label, "start")
        counts = {work: count for work, count in asdict(mix).items() if count}
        x = 1.0
        for work, count in counts.items():
            box = (x, y + 18, count * scale, 18)
            canvas.rect(*box, f"cell {colour(WORK_COLOURS[work])}")
            canvas.label(*box, f"{count:,} {_name(work)}", f"{count:,}", style="small")
            x += box[2]
        canvas.text(x + 5, y + 27, f"{mix.total:,}", "bold start")
        said.append(f"{label}: {', '.join(f'{_name(w)} {n}' for w, n in counts.items())}.")
        y += 44
    x = 1.0
    for work, shade in WORK_COLOURS.items():
        if any(getattr(mix, work) for mix in mixes.values()):
            canvas.rect(x, y + 3, 10, 10, f"cell {colour(shade)}")
            canvas.text(x + 14, y + 8, _name(work), "muted small start")
            x += _KEY_WIDTHS[work]
    return render(
        "diagram",
        title=f"Ops on registers, in {stage}",
        **basis_of(*variants.values(), stage=stage)._asdict(),
        content=canvas.svg(y + 18, " ".join(said)),
    )


def pass_sizes(kernel: Kernel) -> Markup:
    """The number of ops after each pass."""
    changed = [change for change in kernel.passes if change.changed]
    received = kernel.passes[0].before
    if kernel.compiler == "open":  # until it is deserialized, the body cannot be told from the rest
        received, changed = kernel.passes[0].after, changed[1:]
    sizes = [("as Mosaic receives it", received.counts.total())]
    sizes += [(change.name, change.after.counts.total()) for change in changed]
    left = max(len(name) for name, _ in sizes) * CHARACTER * 0.92
    scale = (WIDTH - left - _TOTAL_WIDTH) / max(1, *(size for _, size in sizes))
    canvas = Canvas()
    for n, (name, size) in enumerate(sizes):
        y = n * 19
        canvas.text(left - 6, y + 9, name, "small end" if n else "muted small end")
        canvas.rect(left, y + 2, size * scale, 14, f"cell {colour(0)}")
        canvas.text(left + size * scale + 5, y + 9, size, "small start")
    return render(
        "diagram",
        title="Ops in the body after each pass that changed it",
        **basis_of(kernel, stage=kernel.pass_names[0])._asdict(),
        content=canvas.svg(len(sizes) * 19 + 2, ", ".join(f"{n}: {size}" for n, size in sizes)),
        remark="Constants are not counted.",
    )


def _name(work: str) -> str:
    return "MXU" if work == "mxu" else work
