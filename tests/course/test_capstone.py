"""The capstone's grader tells each likely mistake from the solution."""

import pytest

from sublane.course.grading import grade
from sublane.course.labs import load_labs, shipped_labs


@pytest.mark.parametrize(
    ("right", "wrong", "failed"),
    [
        ("word < vocabulary", "word >= 0", "reference"),
        (
            "jnp.maximum(m_ref[...], logits.max(axis=1, keepdims=True))",
            "0 * l_ref[...]",
            "reference",
        ),
        ("rows=256", "rows=128", "compute-bound"),
        ("rows=256", "rows=512", "4 MiB"),
    ],
    ids=["no mask", "no maximum", "short blocks", "tall blocks"],
)
def test_a_mistake_fails_one_check(session, tmp_path, right, wrong, failed):
    lab = load_labs(shipped_labs())["fused-loss"]
    attempt = tmp_path / "fused_loss.py"
    attempt.write_text(lab.solution.read_text().replace(right, wrong))
    (mark,) = [mark for mark in grade(lab, attempt, session) if mark.outcome != "pass"]
    assert failed in mark.sentence
