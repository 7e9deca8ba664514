"""All that the rules said of one kernel, as an object, as text and as JSON."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from sublane.capture.data import Failure, Run, Step, Versions
from sublane.checks import extent
from sublane.checks.atlas import Entry
from sublane.checks.finding import Finding
from sublane.words import counted


@dataclass(frozen=True, repr=False)
class Verdict:
    label: str
    """The function that was checked."""
    chip: str
    """The chip that it was checked for."""
    versions: Versions
    """Those of `jax`, `jaxlib` and `libtpu`."""
    findings: list[Finding]
    """All that was found, in the order of the rules."""
    passed: list[str]
    """A sentence for each check that the kernel passed."""
    unchecked: list[str]
    """A sentence for each thing that could not be checked, with the reason."""
    run: Run | None
    """The run in the interpreter that showed the first fault; with no fault, the first run."""
    compares: bool = True
    """False if that run's values say nothing of a chip's, as with hardware random bits."""
    checked: list[extent.Check] = field(default_factory=list)
    """Which of `lower`, `layout`, `compile`, `run` and `reference` were done."""

    @property
    def errors(self) -> list[Finding]:
        """The findings that fail the kernel."""
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def ok(self) -> bool:
        """Whether no error was found. `unchecked` tells how much that says."""
        return not self.errors

    @property
    def matches(self) -> bool:
        """Whether no error was found, and the result was compared with a reference."""
        return self.ok and self.run is not None and self.run.matches and self.compares

    @property
    def failure(self) -> Failure | None:
        """That of the first error."""
        return self.errors[0].failure if self.errors else None

    @property
    def entry(self) -> Entry | None:
        """The atlas's entry for the first error."""
        return self.errors[0].atlas if self.errors else None

    @property
    def stage(self) -> Step | None:
        """The step at which the first error showed."""
        return self.failure.stage if self.failure else None

    @property
    def message(self) -> str:
        """The message of the first error, or else a summary."""
        if self.failure:
            return self.failure.message
        opening = "No fault found." if "run" in self.checked else "Nothing ran."
        return " ".join([opening, *self.passed, *self.unchecked])

    @property
    def headline(self) -> str:
        """The first line of its text. It says how much was checked."""
        subject = f"{self.label} for {self.chip}"
        if not self.errors:
            notes = f" See {counted(len(self.findings), 'note')}." * bool(self.findings)
            # A refusal by the open passes is only a note, but the kernel was not laid out.
            refused = any(finding.rule == "layout" for finding in self.findings)
            done = [check for check in self.checked if not (refused and check == "layout")]
            return f"{subject}: {extent.summary(done, not self.unchecked)}{notes}"
        if self.errors[0].rule == extent.REQUIRE:
            return f"{subject} failed, because less was checked than is required."
        if self.errors[0].modelled:
            basis = "not compiled" if self.stage == "compile" else "from its index maps"
            return f"{subject} would fail at the {self.stage} step (modelled, {basis})."
        return f"{subject} failed at the {self.stage} step."

    def __bool__(self) -> bool:
        # Or `assert sublane.check(...)` could never fail.
        return self.ok

    def __repr__(self) -> str:
        lines = [f"  + {sentence}" for sentence in self.passed if self.ok]
        lines += [f"  ? {sentence}" for sentence in self.unchecked]
        parts = ["\n".join([self.headline, *(lines if self.ok else [])])]
        parts.append(as_text(self.findings))
        return "\n\n".join(filter(None, [*parts, "" if self.ok else "\n".join(lines)]))

    def as_dict(self) -> dict[str, Any]:
        """The object that `sublane check --json` prints."""
        failure, run = self.failure, self.run
        where = failure.where if failure else None
        return {
            "ok": self.ok,
            "stage": self.stage,
            "message": self.message,
            "kind": failure and failure.kind,
            "file": where and where.file,
            "line": where and where.line,
            "code": failure.code if failure and where else None,
            "atlas": _entry_as_dict(self.entry),
            "findings": [
                {name: getattr(each, name) for name in _FINDING_FIELDS}
                | {"atlas": _entry_as_dict(each.atlas)}
                for each in self.findings
            ],
            "checked": self.checked,
            "passed": self.passed,
            "unchecked": self.unchecked,
            "compared": run.compared if run else 0,
            "wrong": run.wrong if run else 0,
            "accuracy": _accuracy_as_dict(run),
            "outputs": [
                {**msgspec.structs.asdict(output), "array": str(output.array)}
                for output in (run.outputs if run else ())
            ],
            "chip": self.chip,
            "versions": msgspec.to_builtins(self.versions),
        }


_FINDING_FIELDS = ("rule", "severity", "message", "file", "line")


def _accuracy_as_dict(run: Run | None) -> dict[str, Any] | None:
    fields = ("measured", "allowed", "relative", "basis")
    return {name: getattr(run.accuracy, name) for name in fields} if run and run.accuracy else None


def _entry_as_dict(entry: Entry | None) -> dict[str, str] | None:
    return (
        {name: getattr(entry, name) for name in ("id", "title", "fix", "page")} if entry else None
    )


def as_text(findings: list[Finding]) -> str:
    """The errors come first, and the very first is left for a headline to introduce."""
    parts = []
    for n, finding in enumerate(sorted(findings, key=lambda each: each.severity)):
        if finding.severity == "note":
            parts.append(f"A note from the rule {finding.rule}:")
        elif n and finding.rule != extent.REQUIRE:
            verb = "would also fail" if finding.modelled else "also failed"
            parts.append(f"It {verb} at the {finding.failure.stage} step.")
        parts += _paragraphs(finding)
    return "\n\n".join(filter(None, parts))


def _paragraphs(finding: Finding) -> list[str]:
    failure, entry = finding.failure, finding.atlas
    return [
        f"  {failure.where}\n    {failure.code}" if failure.where else "",
        failure.message,
        entry.advice if entry else "",
    ]
