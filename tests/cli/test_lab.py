"""`sublane lab`, and what its grader does not let through."""

import logging
import os
import re
import shutil
import subprocess
import tomllib

import pytest

from sites import ROOT, SUBLANE
from sublane.cli.main import main
from sublane.course.grading import grade
from sublane.course.labs import load_labs, shipped_labs

LAB = load_labs(shipped_labs())["fold-peaks"]
SOLUTION = LAB.solution.read_text()
REFUSED = "(x_ref[0].reshape(-1, 64) * 1.5 / 1.5).reshape(ROWS, COLUMNS)"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    (folder := tmp_path / "my café's labs").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def complaints(elsewhere, session):
    def graded(text):
        (file := elsewhere / "mine.py").write_text(text)
        marks = grade(LAB, file, session)
        return next((mark.detail for mark in marks if mark.outcome == "fail"), None)

    return graded


def test_start_never_overwrites(elsewhere, capsys):
    assert main(["lab", "start", "fold-peaks"]) == 0
    file = elsewhere / "fold_peaks.py"
    assert file.read_bytes() == LAB.starter.read_bytes()
    file.write_text("my work")
    assert main(["lab", "start", "fold-peaks"]) == 2
    assert file.read_text() == "my work"
    assert "it exists" in capsys.readouterr().err


def test_the_grade_command_that_start_prints_keeps_the_site(sublane):
    _, said, _ = sublane("lab", "start", "fold-peaks", "--site", "https://example.org/a course/")
    assert said.endswith("grade fold-peaks fold_peaks.py --site 'https://example.org/a course/'\n")


def test_the_labs_are_listed_in_the_order_of_the_path(sublane):
    listed = [line.split()[0] for line in sublane("lab", "list")[1].splitlines()]
    assert listed == re.findall(r"- labs/([\w-]+)\.md", (ROOT / "mkdocs.yml").read_text())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["start", "fold-peak"], "Did you mean 'fold-peaks'?"),
        (["start", "fold-peaks", "--site", "here"], "not a web address"),
        (["grade", "fold-peaks"], "sublane lab start fold-peaks"),
        (["grade", "fold-peaks", str(LAB.solution), "--site", "here"], "not a web address"),
        (["grade", "fold-peaks", str(LAB.solution), "--timeout", "0"], "above 0"),
        (["list", "--labs", "nowhere"], "There is no folder"),
    ],
)
def test_a_wrong_call_says_how_to_mend_it(words, message, sublane):
    status, _, complaint = sublane("lab", *words)
    assert status == 2
    assert message in complaint


@pytest.mark.parametrize(
    ("ending", "complaint"),
    [
        ("def fold_peaks(x): return x.max(axis=0)", "No pallas_call"),
        # Only newer versions of jax drop the unused kernel before they lower it.
        (
            "real = fold_peaks\ndef fold_peaks(x): real(x); return x.max(axis=0)",
            "No pallas_call|XLA would run: reduce",
        ),
        (
            "real = fold_peaks\ndef fold_peaks(x): return real(x.max(axis=0, keepdims=True))",
            "XLA would run: reduce",
        ),
        (
            "real = fold_peaks\ndef fold_peaks(x): return real(x).astype(jnp.float8_e5m2)",
            "The lab wants bfloat16",
        ),
        ("del fold_peaks", "defines no function fold_peaks"),
        ("def fold_peaks(x): return x @ undefined", "mine.py:"),
    ],
)
def test_what_is_not_a_kernel_does_not_pass(complaints, ending, complaint):
    found = complaints(f"{SOLUTION}\n{ending}\n")
    assert re.search(complaint, found)
    assert "sublane_grader" not in found


def test_the_readers_own_reference_and_arguments_count_for_nothing(complaints):
    wrong = SOLUTION.replace("jnp.maximum", "jnp.minimum").replace("(3, 32, 256)", "(1, 8, 256)")
    wrong = wrong.replace("-jnp.inf", "jnp.inf") + "\ndef reference(x): return x.min(axis=0)\n"
    assert "of 8,192 values" in complaints(wrong)


def test_without_libtpu_a_lab_passes_and_is_not_said_to_compile(monkeypatch, capsys):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    assert main(["lab", "grade", "fold-peaks", str(LAB.solution)]) == 0
    printed = capsys.readouterr().out
    assert "It compiles" not in printed and "NOT CHECKED" not in printed
    assert "was not compiled for a chip" in printed
    assert printed.endswith("#lab-passed=fold-peaks\n")


def test_without_the_open_passes_their_marks_are_not_checked(monkeypatch, elsewhere, capsys):
    monkeypatch.setenv("SUBLANE_OPEN_PASSES_HOME", str(elsewhere))
    assert main(["lab", "grade", "fold-peaks", str(LAB.solution)]) == 2
    printed = capsys.readouterr().out
    assert re.findall("NOT CHECKED  (.*)", printed) == [LAB.conditions[0].sentence]
    assert printed.endswith("sublane setup\n")


def test_a_condition_that_reads_llo_is_not_checked_without_libtpu(monkeypatch, capsys):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    labs = ROOT / "tests/released/site/docs/labs"
    solution = labs / "double/solution.py"
    assert main(["lab", "grade", "double", str(solution), "--labs", str(labs)]) == 2
    printed = capsys.readouterr().out
    assert "NOT CHECKED  It is one multiply" in printed
    assert "some checks need libtpu" in printed and "lab-passed" not in printed


def test_a_refusal_by_the_open_passes_is_no_verdict(sublane, elsewhere):
    (elsewhere / "fold_peaks.py").write_text(SOLUTION.replace("x_ref[0]", REFUSED))
    status, printed, _ = sublane("lab", "grade", "fold-peaks")
    assert status == 2 and "FAIL" not in printed
    assert "NOT CHECKED  Each block of the input" in printed
    assert "which refuse it.\n      fold_peaks.py:" in printed
    assert "A note, which fails nothing" in printed
    assert "Today's compiler may take it" in printed


def test_no_capture_is_logged_between_the_marks(sublane, caplog):
    caplog.set_level(logging.INFO)
    _, printed, _ = sublane("lab", "grade", "fold-peaks", str(LAB.starter), "--no-cache")
    assert "pass  It traces" in printed
    assert caplog.messages == []
    sublane("dump", str(LAB.solution), "--stage", "mosaic", "--no-cache")
    assert caplog.messages[0].startswith("Capture 1: lower")


def test_what_the_interpreter_cannot_run_is_not_graded(sublane, elsewhere):
    nibbles = "x_ref[0] + 0 * x_ref.bitcast(jnp.int4)[0, :ROWS].astype(jnp.int32)"
    (elsewhere / "fold_peaks.py").write_text(SOLUTION.replace("x_ref[0]", nibbles))
    status, printed, _ = sublane("lab", "grade", "fold-peaks")
    assert status == 2
    assert "NOT CHECKED  It matches" in printed
    assert "the interpreter could not make every check" in printed
    assert "FAIL" not in printed


def test_the_wheels_files_grade_a_lab_outside_the_checkout(tmp_path, elsewhere):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    for source, target in {wheel["packages"][0]: "sublane", **wheel["force-include"]}.items():
        copy = shutil.copytree if (ROOT / source).is_dir() else shutil.copy
        copy(ROOT / source, tmp_path / "installed" / target)

    def sublane(*words):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "installed")}
        done = subprocess.run([*SUBLANE, *words], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "fold-peaks" in sublane("lab")
    as_windows_saves_it = SOLUTION.replace("\n", "\r\n").encode("utf-8-sig")
    (elsewhere / "fold_peaks.py").write_bytes(as_windows_saves_it)
    printed = sublane("lab", "grade", "fold-peaks", "--site", "https://example.org/course/")
    assert printed.endswith("\nhttps://example.org/course/#lab-passed=fold-peaks\n")
