"""What made a panel, and the command that makes it again."""

import shlex
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sublane.capture import open_passes
from sublane.capture.data import Chip, Rewrite
from sublane.capture.request import GPU, Precision, Request
from sublane.capture.subject import Parcel
from sublane.figures.drawing.sheet import Sheet
from sublane.ir.listing import Listing
from sublane.ir.stages import stage_named
from sublane.ir.types import WORD_BITS, Type
from sublane.session.compilers import Chosen
from sublane.session.kernel import Kernel
from sublane.session.stages import compiler_of
from sublane.words import dims


class Provenance(NamedTuple):
    label: str
    chip: str
    tools: str
    command: str | None
    """None if the request holds what no command line can."""
    file: str
    link: str | None
    rewritten: str = ""
    pass_source: str | None = None
    """A link to the C++ of the open pass that printed it."""


class Basis(NamedTuple):
    """What a drawing says of the compiler behind it."""

    basis: str
    rewritten: str = ""


def basis_of(*kernels: Kernel, stage: str = "layout") -> Basis:
    chips = ", ".join(dict.fromkeys(kernel.request.chip for kernel in kernels))
    compilers = [compiler_of(kernel, stage_named(stage)) for kernel in kernels]
    versions = kernels[0].captures.versions
    phrases = {
        "open": f"laid out for {chips} by {open_passes.NAME}",
        "libtpu": f"compiled for {chips} by libtpu {versions.libtpu}",
        None: f"lowered for {chips} by jax {versions.jax}",
    }
    rewrites = (rewrite for kernel in kernels for rewrite in kernel.stage(stage).rewrites)
    return Basis(
        "; ".join(phrases[each] for each in dict.fromkeys(compilers)), disclosure(rewrites)
    )


def older_tiles(listing: Listing, type: Type, tile: tuple[int, ...], chip: Chip) -> str:
    """A warning, if the open passes gave 8-bit or 4-bit values shorter tiles than JAX expects."""
    if listing.compiler != "open" or type.bits not in (4, 8) or min(len(tile), len(type.shape)) < 2:
        return ""
    rows = chip.sublanes * WORD_BITS // type.bits
    # What today's compiler does with rows that do not fill its tiles is not known.
    if tile[0] != chip.sublanes or type.shape[-2] % rows:
        return ""
    return (
        f"These are the open passes' tiles. For {type.bits}-bit values in memory, JAX expects "
        f"today's compiler to take {dims((rows, chip.lanes))}."
    )


def disclosure(rewrites: Iterable[Rewrite]) -> str:
    changes = "; ".join(dict.fromkeys(map(str, rewrites)))
    return changes and f"So that the open passes could read this kernel, {changes}."


def provenance(
    sheet: Sheet, kernel: Kernel, words: Sequence[str], *compilers: Chosen | None
) -> Provenance:
    """`words` are the command's name, then the options that belong to it."""
    request, versions = kernel.request, kernel.captures.versions
    names = [f"jax {versions.jax}"]
    if "open" in compilers and versions.open_passes:
        names.append(open_passes.NAME.removeprefix("the "))
        words = [*words, "--compiler", "open"]
    if "libtpu" in compilers and versions.libtpu:
        names.append(f"libtpu {versions.libtpu}")
    tools = " · ".join(names)
    command, link = _command(request, words), sheet.sample_link(kernel)
    return Provenance(request.label, request.chip, tools, command, kernel.file, link)


def stage_provenance(sheet: Sheet, kernel: Kernel, name: str) -> Provenance:
    stage, words = stage_named(name), ["dump", "--stage", name]
    if kernel.position is not None and not stage.whole_program:
        words += ["--kernel", str(kernel.position)]
    made = provenance(sheet, kernel, words, compiler := compiler_of(kernel, stage))
    if compiler == "open":
        source = open_passes.PASSES[stage.open_pass or ""].source
        return made._replace(rewritten=disclosure(kernel.stage(name).rewrites), pass_source=source)
    return made._replace(chip=GPU) if name == "triton" else made


def _command(request: Request, words: Sequence[str]) -> str | None:
    values = [request.mesh, *(request.args or ()), *(value for _, value in request.keywords)]
    pickled = request.is_function_object or any(isinstance(value, Parcel) for value in values)
    if pickled or request.precision != Precision():
        return None
    command = ["sublane", words[0], request.label, *words[1:]]
    if list(words[1:3]) != ["--stage", "triton"]:  # that stage is for a GPU, whatever the chip
        command += ["--chip", request.chip]
    for arg in request.args or ():
        command += ["--arg", str(arg)]
    for name, literal in request.keywords:
        command += ["--set", f"{name}={literal}"]
    return " ".join(map(_shell_word, command))


def _shell_word(word: str) -> str:
    """shlex would spell each quotation mark of a Python string with five characters."""
    plain_in_double_quotes = "'" in word and set(word).isdisjoint('"$`\\!')
    return f'"{word}"' if plain_in_double_quotes else shlex.quote(word)
