"""It runs to its end: in bounds, with no revisited block and no dead wait."""

from collections.abc import Iterator

from sublane.checks.finding import Fault, Outcome, Passed, Unchecked
from sublane.checks.trial import Trial, skipped, tables

_VALUES = {"binary": "0 and 1", "counting": "0, 1, 2 and so on"}


def check(trial: Trial) -> Iterator[Outcome]:
    run, failure = trial.first, trial.first.failure
    advice = trial.how_to_give("If they are indices or sizes, give real ones")
    if run.inputs_dropped:
        yield Unchecked(
            f"{run.inputs_dropped} Values were made up in its place, and may not suit the kernel. "
            "Write inputs(rng, args), and take the shapes from args."
        )
    if trial.integers != "random" and failure:
        yield Unchecked(f"The integer arguments were made up: {tables(run)}. {advice}")
    elif trial.integers != "random":
        yield Unchecked(
            f"Could not check integer arguments other than {_VALUES[trial.integers]}: with "
            f"random ones up to 100 the kernel fails. {advice}"
        )
    if trial.arrivals == "in_order":
        yield Unchecked(
            "Could not check that remote copies which share a semaphore land in the order that "
            "they were started. The result is right only if they do."
        )
    if failure and failure.kind == "unsupported":
        yield skipped("its results", failure, run.sparse)
        return
    if run.sparse:
        yield from _limits_of_the_model(trial)
    if failure and not trial.finished:
        yield Fault(
            failure, run, entry="copy-out-of-bounds" if failure.cause == "copy_bounds" else None
        )
    else:
        names = ", ".join(each.partition(" = ")[0] for each in run.made_up)
        inputs = f" The values of {names} were made up." if names else ""
        where = "Sublane's model of a SparseCore" if run.sparse else "the interpreter"
        yield Passed(f"It runs in {where}, and stays in bounds.{inputs}")


def _limits_of_the_model(trial: Trial) -> Iterator[Unchecked]:
    yield Unchecked(
        "Could not check that a SparseCore does the same: the run rests on Sublane's model of one, "
        "which was never compared with a chip, and knows nothing of alignment or capacity."
    )
    if any("parallel_loop" in call.jaxpr.text for call in trial.kernel.lowered.calls):
        yield Unchecked(
            "Could not check that the turns of plsc.parallel_loop are independent: the model takes "
            "them in order."
        )
