"""Every lab of the course: its starter fails for the lab's own reason, and its solution passes."""

import pytest

from course.attempts import LABS, first_failure, requirements_among
from sublane.course.grading import grade

pytestmark = pytest.mark.parametrize("lab", LABS.values(), ids=LABS)

# Some words of the first mark that each starter fails, or of its detail.
FIRST_FAULT = {
    "append-token": "It reads 12 pages",
    "centre-columns": "Each core writes",
    "busiest-unit": "the EUP takes",
    "dense-layer": "Outside the kernel",
    "embedding-bag": "Out-of-bounds",
    "fold-peaks": "the lab's reference",
    "four-checks": "sort",
    "fused-loss": "No pallas_call",
    "gqa-decode": "the lab's reference",
    "green-test": "cummax",
    "int4-matmul": "Outside the kernel",
    "log-softmax": "the lab's reference",
    "matmul-scatter": "the lab's reference",
    "op-budget": "the lab's reference",
    "pool-layers": "Revisited block",
    "right-units": "The MXU",
    "ring-sum": "the lab's reference",
    "sliding-window": "NaN",
    "still-rows": "no move",
    "sum-blocks": "the next two",
    "weighted-rows": "No block holds",
}


def test_the_starter_fails(lab, session):
    print(failed := first_failure(grade(lab, lab.starter, session)))
    assert failed
    assert FIRST_FAULT[lab.id] in f"{failed.sentence} {failed.detail}"
    assert "at the import step" not in failed.detail


def test_the_solution_passes(lab, session):
    marks = list(grade(lab, lab.solution, session))
    print(*marks, sep="\n")
    assert [mark for mark in marks if mark.outcome != "pass"] == []
    assert requirements_among(marks) == lab.requirements
    assert marks[-1].detail == ""  # no note that the open passes refuse it


@pytest.mark.libtpu
def test_the_solution_compiles(lab, session):
    marks = {mark.sentence: mark.outcome for mark in grade(lab, lab.solution, session)}
    assert marks[f"It compiles for {lab.chip or 'v5e'}."] == "pass"
