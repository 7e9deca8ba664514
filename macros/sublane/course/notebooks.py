"""Notebooks for readers who would install nothing: for a lab, a lesson, or their own kernel."""

import functools
import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sublane.capture.request import DEFAULT_CHIP, TARGETS, Request, make_request
from sublane.capture.subject import SampleFile
from sublane.course.labs import Lab
from sublane.words import listed

Cell = tuple[str, str]
"""Its type, and its source."""

_INSTALL = """\
import importlib.util, os, subprocess, sys

if importlib.util.find_spec("sublane") is None:
{}
command = [sys.executable, "-m", "sublane", "setup"]
ready = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
print(ready.stdout)
"""
_FROM_AN_ADDRESS = """\
    wanted = ["sublane @ " + {address!r}, {jax!r}]
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *wanted], check=True)
    importlib.invalidate_caches()"""
_FROM_NOWHERE = """\
    raise RuntimeError(
        "This site does not say where Sublane lives. Install it from a clone of its repository, "
        "and never by its name alone: it is on no package index."
    )"""
_GRADE = """\
command = [sys.executable, "-m", "sublane", "lab", "grade", {words}]
graded = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
print(graded.stdout)
"""
_ESTIMATE = """\
kernels = [
{}]
for k in kernels:
    try:
        print(k.estimate, end="\\n\\n")
    except sublane.SublaneError as obstacle:
        print(f"No estimate. {{obstacle}}", end="\\n\\n")
"""
_TIME = """\
import functools, glob, inspect, runpy, statistics, timeit
from pathlib import Path
from unittest import mock

import jax, numpy
from sublane.capture.request import DTYPES, parse_array_type

CHIPS = {"TPU v4": "v4", "TPU v5 lite": "v5e", "TPU v5e": "v5e", "TPU v5": "v5p", "TPU v5p": "v5p"}
CHIPS |= {"TPU v6 lite": "v6e", "TPU v6e": "v6e", "TPU7x": "7x"}


def tpu_is_attached():
    devices = glob.glob("/dev/accel[0-9]*") + glob.glob("/dev/vfio/[0-9]*")
    return bool(devices) and jax.default_backend() == "tpu"


def time_on_a_tpu(ref, /, *shapes, chip, **keywords):
    if not tpu_is_attached():
        return print("No TPU is attached, so nothing was timed.")
    device = jax.devices()[0].device_kind
    k = sublane.kernel(ref, *shapes, chip=CHIPS.get(device, chip), **keywords)
    if not (verdict := sublane.check(k)).ok:  # a wrong kernel can hang the chip
        return print(f"It was not timed, since it fails its check.\\n{verdict}")

    file, _, name = ref.partition(":")
    with mock.patch("sys.path", [str(Path(file).parent), *sys.path]):
        names = runpy.run_path(file)
    if (function := names.get(name or Path(file).stem)) is None:
        return print(f"Name the function to time, as in '{file}:my_function'.")
    types = map(parse_array_type, shapes)
    args = [jax.ShapeDtypeStruct(t.shape, DTYPES[t.dtype]) for t in types] or names["ARGS"]
    given = {}
    if inputs := names.get("inputs"):
        inputs.__globals__["ARGS"] = args
        offered, wanted = {"args": args, "shapes": args, **keywords}, inspect.signature(inputs)
        taken = {key: offered[key] for key in wanted.parameters if key in offered}
        given = inputs(numpy.random.default_rng(0), **taken)
    if isinstance(given, dict):  # it names only the arguments whose values matter
        ones = jax.tree.map(lambda arg: numpy.ones(arg.shape, arg.dtype), args)
        given = [given.get(*pair) for pair in zip(inspect.signature(function).parameters, ones)]

    run, arrays = jax.jit(functools.partial(function, **keywords)), jax.device_put(given)
    times = timeit.repeat(lambda: jax.block_until_ready(run(*arrays)), number=1, repeat=21)
    print(f"Measured on {device}: {statistics.median(times) * 1e6:,.1f} µs, with its dispatch.")
    estimated = f"{k.estimate.seconds * 1e6:,.1f} µs" if k.estimate.seconds else "no number"
    print(f"Estimated for {k.estimate.chip}: {estimated}, without its dispatch.")
"""
_OWN_HEADING = """\
# Your own kernel

Paste in a Pallas kernel, and get Sublane's verdict on it, its report, and an estimate of its time.
"""
_OWN_SAMPLE = """\
import jax
from jax.experimental import pallas as pl

ARGS = (jax.ShapeDtypeStruct((512, 256), "float32"),)


def scale_kernel(x_ref, o_ref):
    o_ref[...] = 2 * x_ref[...]


def scale(x, rows=128):
    block = pl.BlockSpec((rows, x.shape[1]), lambda i: (i, 0))
    return pl.pallas_call(
        scale_kernel,
        grid=(pl.cdiv(x.shape[0], rows),),
        in_specs=[block],
        out_specs=block,
        out_shape=jax.ShapeDtypeStruct(x.shape, x.dtype),
    )(x)


def reference(x):
    return 2 * x
"""


@dataclass(frozen=True)
class Origin:
    """What a notebook must know of the site that wrote it."""

    install_from: str
    """An address that pip takes, or nothing."""
    site_url: str
    jax: str


def lab_notebook(origin: Origin, lab: Lab, task: str) -> bytes:
    """`task` is Markdown or HTML."""
    marks = [*lab.requirements, "`sublane check` finds no error in it."]
    asked = "\n".join(f"- {sentence}" for sentence in marks)
    if lab.time_budget:
        asked += (
            f"\n\nThere is a further mark, which a pass does not need. {lab.time_budget.sentence}"
        )
    words = [lab.id, lab.file_name, *["--site", origin.site_url] * bool(origin.site_url)]
    starter = SampleFile.read(lab.starter, lab.function)
    request = make_request(starter, chip=lab.chip or DEFAULT_CHIP)
    arguments = arguments_for(lab.file_name, request)
    return _notebook(
        ("markdown", task),
        *_installing(origin),
        ("markdown", "## Your file\n\nEdit this cell, and run it again after each change."),
        _writing(lab.file_name, starter.content.decode("utf-8-sig")),
        (
            "markdown",
            f"## The grade\n\nA Pallas kernel must do the work, lower for {request.chip}, and "
            f"match the reference in the interpreter.\n\n{asked}",
        ),
        ("code", _GRADE.format(words=", ".join(map(json.dumps, words)))),
        ("markdown", "## The report\n\nThese are the stages and figures of your file."),
        ("code", f"import sublane\n\nsublane.show({arguments})"),
        *_timing([arguments], "your kernel"),
    )


def samples_notebook(
    origin: Origin, heading: str, files: Mapping[str, str], calls: Sequence[str]
) -> bytes:
    """`files` are the samples with their imports, and each of `calls` is from `arguments_for`."""
    folders = sorted({name.rpartition("/")[0] for name in files} - {""})
    making = "".join(f"\nos.makedirs({folder!r}, exist_ok=True)" for folder in folders)
    return _notebook(
        ("markdown", heading),
        *_installing(origin),
        ("code", f"import sublane\n{making}"),
        ("markdown", "## The samples\n\nEach cell writes a file. Run it again after you edit it."),
        *(_writing(name, text) for name, text in files.items()),
        ("markdown", "## Their reports\n\nA lesson may show a kernel that is wrong on purpose."),
        *(("code", f"sublane.show({call})") for call in calls),
        *_timing(calls, "the first sample"),
    )


def own_kernel_notebook(origin: Origin) -> bytes:
    naming = f'import sublane\n\nKERNEL, CHIP = "my_kernel.py:scale", "{DEFAULT_CHIP}"'
    return _notebook(
        ("markdown", _OWN_HEADING),
        *_installing(origin),
        (
            "markdown",
            "## Your file\n\nReplace all but the first line of this cell, and run it again after "
            "each change. `ARGS` gives the shape and dtype of each argument. `reference` computes "
            "the same result without Pallas, and if you leave it out, no values are compared.",
        ),
        _writing("my_kernel.py", _OWN_SAMPLE),
        (
            "markdown",
            "## The verdict\n\nAfter the colon, name your function that calls `pl.pallas_call`. "
            f"The chip is {listed(list(TARGETS), 'or')}.",
        ),
        ("code", f"{naming}\nsublane.check(KERNEL, chip=CHIP)"),
        ("markdown", "## The report\n\nThese are the stages and figures of your file."),
        ("code", "sublane.show(KERNEL, chip=CHIP)"),
        *_timing(["KERNEL, chip=CHIP"], "your kernel"),
    )


def arguments_for(file: str, request: Request) -> str:
    """What `sublane.kernel` takes, for a sample which was saved under that name."""
    function = request.subject.function if isinstance(request.subject, SampleFile) else None
    words = [repr(f"{file}:{function}" if function else file)]
    words += [repr(str(arg)) for arg in request.args or ()]
    words += [f"chip={request.chip!r}", *(f"{name}={text}" for name, text in request.keywords)]
    return ", ".join(words)


def _timing(calls: Sequence[str], first: str) -> list[Cell]:
    estimate = (
        "## The estimated time\n\nThis comes from a model of the chip, and is not a measurement."
    )
    on_a_tpu = (
        f"## On a real TPU\n\nIf one is attached, this times {first}, and prints the time beside "
        "the estimate for that chip. **This cell has never been run on a TPU,** because the course "
        "was made without one."
    )
    return [
        ("markdown", estimate),
        ("code", _ESTIMATE.format("".join(f"    sublane.kernel({call}),\n" for call in calls))),
        ("markdown", on_a_tpu),
        ("code", f"{_TIME}\n\ntime_on_a_tpu({calls[0]})"),
    ]


def _installing(origin: Origin) -> list[Cell]:
    # An older Python may have no wheel of the jax that built the site.
    jax = f"jax=={origin.jax}; python_version >= '3.{sys.version_info.minor}'"
    step = _FROM_AN_ADDRESS.format(address=origin.install_from, jax=jax)
    does = "installs Sublane, and" if origin.install_from else "needs Sublane. It installs"
    about = (
        f"## Setting up\n\nThis {does} Mosaic's open-source passes, which show how a "
        "kernel uses registers. You do not need a TPU."
    )
    code = _INSTALL.format(step if origin.install_from else _FROM_NOWHERE)
    return [("markdown", about), ("code", code)]


def _writing(name: str, text: str) -> Cell:
    return "code", f"%%writefile {json.dumps(name, ensure_ascii=False)}\n{text}"


@functools.lru_cache(maxsize=1024)  # under `mkdocs serve`, most are as they were
def _notebook(*cells: Cell) -> bytes:
    unrun: dict[str, object] = {"execution_count": None, "outputs": []}
    described = [
        {"cell_type": kind, "id": f"cell-{n}", "metadata": {}, "source": source.strip()}
        | (unrun if kind == "code" else {})
        for n, (kind, source) in enumerate(cells)
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": described}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()
