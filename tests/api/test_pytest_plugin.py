"""The fixture, in a pytest run of its own."""

import re
import subprocess
import sys
import textwrap

import pytest

from sites import ROOT

KERNELS = """
import jax, pytest
from jax.experimental import pallas as pl

def times(by):
    def body(x_ref, o_ref):
        o_ref[...] = x_ref[...] * by
    return lambda x: pl.pallas_call(body, jax.ShapeDtypeStruct(x.shape, x.dtype))(x)
"""


@pytest.fixture
def run_pytest(tmp_path):
    def run(text, *options):
        (tmp_path / "test_mine.py").write_text(text)
        command = [sys.executable, "-m", "pytest", "-rA", "--strict-markers", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


@pytest.mark.parametrize("mode", ["prepend", "importlib"])
def test_each_chip_is_a_test_and_a_failure_is_the_verdict(run_pytest, mode):
    tests = """
        @pytest.mark.sublane_chips("v4", "V5P")
        def test_marked(sublane_check, sublane_chip):
            assert sublane_check(times(2), "f32[8,128]").chip == sublane_chip

        def test_wrong(sublane_check):
            sublane_check(times(3), "f32[8,128]", reference=lambda x: x * 2)
    """
    options = ["--sublane-chip", "v5e,v6e", "--sublane-chip=v6e", f"--import-mode={mode}"]
    status, printed = run_pytest(KERNELS + textwrap.dedent(tests), *options)
    assert status == 1 and "2 failed, 2 passed" in printed
    for line in ("PASSED test_mine.py::test_marked[v5p]", "FAILED test_mine.py::test_wrong[v6e]"):
        assert line in printed
    assert "\n<lambda> for v6e failed at the run step.\n\n  test_mine.py:8\n" in printed
    assert "Error atlas: " in printed and "pytest_plugin.py" not in printed
    summary = printed.partition("what Sublane could not check")[2]
    assert "there is no reference" in summary and "  test_mine.py::test_marked[v4]" in summary


def test_a_mistyped_chip_is_named(run_pytest):
    status, printed = run_pytest("def test_it(sublane_check): pass", "--sublane-chip", "v6")
    assert status == 2 and "In --sublane-chip: Unknown chip 'v6'. Did you mean 'v6e'?" in printed


def test_a_run_that_does_not_use_it_loads_none_of_the_rest(run_pytest):
    text = """
        import sys, pytest

        @pytest.mark.parametrize("chip", ["mine"])
        def test_it(chip):
            loaded = {name for name in sys.modules if name.startswith(("sublane", "jax", "msgspec"))}
            assert loaded == {"sublane", "sublane.errors", "sublane.pytest_plugin"}
    """
    status, printed = run_pytest(textwrap.dedent(text))
    assert status == 0 and "1 passed" in printed and "Sublane" not in printed


def test_the_manuals_examples_run_as_they_are_printed(run_pytest):
    manual = (ROOT / "docs/authoring/python.md").read_text()
    status, printed = run_pytest("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)))
    assert status == 0 and "2 passed" in printed, printed
