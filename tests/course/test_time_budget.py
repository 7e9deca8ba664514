"""A lab's time budget: a further mark, which is shown and withholds nothing."""

import shutil

import pytest

import paths
from course.attempts import LABS
from sublane import Estimate, FileError
from sublane.course.labs import TimeBudget, load_lab
from sublane.course.time_budget import against, time_mark
from sublane.models.timing.result import Unmodelled

# Each takes four times the solution's steps or more, so that no refit can bring it within budget.
MORE_STEPS = {
    "dense-layer": ("1024, 256, 512", "256, 128, 256"),
    "sliding-window": ("BLOCK) + 1", "BLOCK) + 9"),
    "fused-loss": ("rows=256, words=256", "rows=128, words=128"),
}


@pytest.mark.parametrize("id", MORE_STEPS)
def test_the_solution_meets_it_and_many_more_steps_do_not(id, session, tmp_path):
    lab = LABS[id]
    (slow := tmp_path / "slow.py").write_text(lab.solution.read_text().replace(*MORE_STEPS[id]))
    met, missed = (time_mark(lab, file, session) for file in (lab.solution, slow))
    assert (met.outcome, missed.outcome) == ("pass", "fail"), (met, missed)
    assert "1.00 times" in met.detail


@pytest.mark.parametrize(
    ("budget", "label"),
    [
        ("{ratio: 1}", "met"),
        ("{ratio: 0.5}", "not met"),
        ('{ratio: 1, args: ["f32[8]", "f32[8]"]}', "not known"),
    ],
)
def test_a_pass_and_its_link_stand_whatever_the_mark(budget, label, sublane, tmp_path):
    lab = LABS["fold-peaks"]
    shutil.copytree(lab.folder, tmp_path / lab.id)
    page = lab.folder.with_suffix(".md").read_text()
    (tmp_path / "fold-peaks.md").write_text(page.replace("---", f"---\ntime_budget: {budget}", 1))
    status, printed, _ = sublane("lab", "grade", lab.id, str(lab.solution), "--labs", str(tmp_path))
    assert status == 0 and printed.endswith("#lab-passed=fold-peaks\n")
    assert f"does not need:\n{label}  Its estimated time" in printed


def test_a_doubt_that_could_take_the_margin_is_no_pass():
    ours, doubt = Estimate("f", "v5e", 10, 9, 12), (Unmodelled("An op is not known."),)

    def outcome(*times):
        yours = Estimate("f", "v5e", *times, unmodelled=doubt)
        return against(TimeBudget(1.1, None), yours, ours).outcome

    assert outcome(10, 9, 13) == "pass"
    assert outcome(10, 9, 14) == outcome(None, None, None) == "unchecked"
    assert outcome(11.5, 9, 14) == "fail"


@pytest.mark.parametrize("ratio", ["0", "-1", "nan", "10%"])
def test_a_ratio_that_is_no_number_names_its_line(ratio):
    page = LABS["fold-peaks"].folder.with_suffix(".md")
    text = page.read_text().replace("---", f"---\ntime_budget:\n  ratio: {ratio}", 1)
    with pytest.raises(FileError, match=r"lab\.md:3: ratio must be a number above 0"):
        load_lab(page, text, "lab.md")


def test_a_labs_page_states_it(site):
    page = paths.LAB_PAGE.replace("chapter: one", "chapter: one\n    time_budget: {ratio: 1.25}")
    paths.write_course(site).write("labs/fold-peaks.md", page)
    assert "at most 1.25 times the solution" in site.build().article("labs/fold-peaks").text
