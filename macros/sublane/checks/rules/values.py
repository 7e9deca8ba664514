"""Its result is the reference's."""

from collections.abc import Iterator

from sublane.capture.data import Failure
from sublane.checks import accuracy
from sublane.checks.diagnosis import Diagnosis, diagnose, never_written
from sublane.checks.finding import Fault, Outcome, Passed, Unchecked
from sublane.checks.trial import Trial, tables
from sublane.words import counted


def check(trial: Trial) -> Iterator[Outcome]:
    if not trial.finished or trial.values_are_unknowable:
        return
    run = trial.first
    if failure := trial.wrong_values():
        found = diagnose(trial)
        if found.unwritten and trial.indexes_by_made_up_integers:
            found = never_written(trial) or found
        if found.unwritten and trial.indexes_by_made_up_integers:
            advice = trial.how_to_give("If they are indices or sizes, give real ones")
            yield Unchecked(
                "Could not check the values: some of the result is never written, but the integer "
                f"arguments were made up: {tables(run)}. {advice}"
            )
        else:
            yield _wrong(trial, failure, found)
        return
    if not (run.compared or run.finite) and accuracy.makers(traced := trial.run(origins=True)):
        failure = Failure("run", "error", "The result is not finite.")
        said = accuracy.origin_in_words(traced)
        yield Fault(accuracy.at_origin(failure, traced), run, said, "not-finite", "note")
    if not run.compared:
        lack = "the file has no reference function. Add one"
        if trial.kernel.request.is_function_object:
            lack = "there is no reference. Pass reference=, a function"
        yield Unchecked(
            f"Could not check the values: {lack} that computes the result in plain jnp."
        )
    elif defined := run.compared - run.undefined:
        closely = f". {accuracy.in_words(run)}" if run.accuracy else ", exactly."
        yield Passed(f"It matches reference in {counted(defined, 'value')}{closely}")
    if run.undefined:
        yield Unchecked(
            f"Could not check {counted(run.undefined, 'value')} for which reference gives NaN. "
            + trial.how_to_give("Give inputs that suit the function")
        )


def _wrong(trial: Trial, failure: Failure, found: Diagnosis) -> Fault:
    run, entry, said = trial.first, found.entry, [found.sentence]
    if run.accuracy and run.accuracy.measured > run.accuracy.allowed:
        said.insert(0, accuracy.in_words(run))
    if run.spoilt or not run.compared:
        traced = trial.run(origins=True)
        # Where the memory or a copy is to blame, an op that overflows on the way is not.
        if entry == "wrong-result" and accuracy.makers(traced):
            failure, entry = accuracy.at_origin(failure, traced), "not-finite"
        if entry == "not-finite" or not accuracy.makers(traced):
            said.append(accuracy.origin_in_words(traced))
    return Fault(failure, run, " ".join(filter(None, said)), entry)
