"""Turns results into Markdown. Every cell is derived from a verdict."""

import re
from collections import Counter
from collections.abc import Sequence

import sublane
from shipped.drivers import Result
from shipped.packages import Package

_LONGEST = 150
# The first that fits shortens a sentence. One that none fits is shown as it is.
_FEW_WORDS = {
    r"the MXU's rounding": "MXU rounding",
    r"its memory.*runs on a SparseCore": "Memory of a SparseCore",
    r"a SparseCore does the same": "That a SparseCore does what Sublane's model of one does",
    r"its results.*model of a SparseCore (.*)": r"Results: the model of a SparseCore \1",
    r"its results.*(got through only|longer than)": "Results: too slow to interpret",
    r"^Could not check (.*) in the interpreter.*(got through only|longer than)": r"\1: too slow",
    r"a split over cores": "A split of an inner axis over cores",
    r"its results.*JAX's interpreter (.*)": r"Results: the interpreter \1",
    r"^Could not check (.*)": r"\1",
}
# A path cannot wrap, and would widen the whole table.
_FOLDERS = re.compile(r"(\w+/)+(?=\w+\.py:)")


def outcome(verdict: sublane.Verdict) -> str:
    if not verdict.ok:
        return "Error"
    return "Matches" if verdict.matches else "Values not checked"


def laid_out(results: Sequence[Result]) -> str:
    kernels = [each for result in results for each in result.laid_out]
    return f"{sum(kernels)} of {len(kernels)}" if kernels else "–"


def few_words(sentence: str) -> str:
    sentence = _FOLDERS.sub("", sentence)
    fits = (
        m.expand(words) for each, words in _FEW_WORDS.items() if (m := re.search(each, sentence))
    )
    return _cell(next(fits, sentence))


def row(result: Result) -> str:
    driver, verdict = result.driver, result.verdict
    said = outcome(verdict)
    if verdict.errors:
        said += f" from `{verdict.errors[0].rule}`: {_cell(verdict.message)}"
    kernel = f"`{driver.name}`{', backward' * driver.backward}"
    # The column before it says whether the kernel was compiled.
    reasons = (few_words(each) for each in verdict.unchecked if "that it compiles" not in each)
    notes = dict.fromkeys(f"`{f.rule}`" for f in verdict.findings if f.severity == "note")
    said += f"; a note from {', '.join(notes)}" if notes else ""
    cells = kernel, driver.chip, laid_out([result]), ", ".join(verdict.checked), said
    return f"| {' | '.join(cells)} | {'; '.join(dict.fromkeys(reasons))} |"


def table(results: Sequence[Result]) -> str:
    head = "| Kernel | Chip | Laid out | Checked | Verdict | Unchecked |\n|---|---|---|---|---|---|"
    return "\n".join([head, *map(row, results)])


def totals(results: Sequence[Result]) -> str:
    counts = Counter(outcome(result.verdict) for result in results)
    each = " ".join(f"{name}: {count}." for name, count in counts.most_common())
    kernels = f"The open passes lay out {laid_out(results)} of their TensorCore kernels."
    return f"There are {len(results)} checks. {kernels} {each}"


def coverage(package: Package, results: Sequence[Result]) -> str:
    modules = {
        name: (package.folder / name).read_text("utf-8") for name in package.kernel_modules()
    }
    reached: set[str] = set()
    for result in results:
        # A shared wrapper may stand between the call and the body.
        reached |= result.defining.intersection(modules.values()) or result.involved
    missed = [name for name, text in modules.items() if text not in reached]
    count = f"{len(modules) - len(missed)} of the {len(modules)} modules"
    said = f"In {package.name}, the drivers reach {count} that hold a TPU kernel."
    if not missed:
        return said
    items = "\n".join(f"    - `{name}`" for name in missed)
    return f'{said}\n\n??? note "The {len(missed)} that no driver reaches"\n\n{items}'


def _cell(text: str) -> str:
    """The first sentence, with nothing that a table, HTML or Jinja would take for its own."""
    first = re.split(r"\n|(?<=\w)\. (?=[A-Z])", text)[0].rstrip(".")
    first = first if len(first) <= _LONGEST else first[:_LONGEST].rpartition(" ")[0] + " …"
    return re.sub(r"[|<{*]", lambda m: f"&#{ord(m[0])};", first[:1].upper() + first[1:])
