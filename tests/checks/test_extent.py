"""How much was checked, and on which inputs."""

import json
import logging

import pytest

from cases import check_source
from sites import KERNELS

RIGHT = "def f(x): return tiled(double, x)"


@pytest.fixture(autouse=True)
def no_libtpu(monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")


@pytest.fixture
def verdict(tmp_path, session):
    return lambda source, *args, **options: check_source(session, tmp_path, source, args, **options)


@pytest.mark.parametrize(
    ("source", "options", "checked", "words"),
    [
        (RIGHT, {}, "lower layout run reference", "matches its reference, and was not compiled"),
        (f"del reference\n{RIGHT}", {}, "lower layout run", "nor compared"),
        (RIGHT, {"ignore_rules": ["layout", "values"]}, "lower run", "nor compared"),
        (RIGHT, {"quick": True}, "lower layout", "v5e: nothing ran"),
        ("f = pl.pallas_call(double, ARGS[0], grid=(2**30,))", {}, "lower layout", "nothing ran"),
        (f"{RIGHT} + 1", {}, "lower layout run reference", "failed at the run step"),
    ],
)
def test_the_first_line_and_the_list_say_how_much(verdict, source, options, checked, words):
    found = verdict(source, **options)
    assert found.checked == found.as_dict()["checked"] == checked.split()
    assert words in str(found).splitlines()[0]
    assert ("No fault found" in found.message) == (found.ok and "run" in found.checked)


def test_the_first_line_does_not_call_a_refused_kernel_laid_out(verdict):
    source = """
        def body(x_ref, o_ref): o_ref[...] = pltpu.roll(x_ref[...], 1, 1)
        def f(x): return pl.pallas_call(body, S(x.shape, x.dtype))(x)
    """
    assert "lowered and laid out with no fault" in verdict(source, quick=True).headline
    found = verdict(source, "bf16[16,128]", quick=True)
    assert [each.rule for each in found.findings] == ["layout"] and "layout" in found.checked
    assert "It was lowered with no fault" in found.headline


def test_a_required_check_that_was_not_done_fails(sublane):
    def check(*options):
        status, out, _ = sublane("check", str(KERNELS / "softmax.py"), "--json", *options)
        return status, out and json.loads(out)

    assert check("--quick")[0] == check("--require", "run,reference")[0] == 0
    status, found = check("--quick", "--require", "lower,run", "--require", "compile")
    assert (status, found["ok"], found["findings"][0]["rule"]) == (1, False, "require")
    assert "compile and run are required" in found["message"]
    assert check("--require", "running") == (2, "")


def test_what_needs_no_run_is_told_before_the_first(session, sublane, caplog):
    sample = f"{KERNELS / 'errors/unwritten_output.py'}:broken"
    with caplog.at_level(logging.INFO, "sublane"):
        sublane("check", sample, "--no-cache")
    assert caplog.text.index("[16:20, :]") < caplog.text.index(": run ")


ROOTS = """
    def body(x_ref, o_ref): o_ref[...] = jnp.sqrt(x_ref[...])
    def f(x): return tiled(body, x)
    def reference(x): return jnp.sqrt(jnp.abs(x))
"""


@pytest.mark.parametrize(
    "inputs",
    [
        "def inputs(rng, args): return rng.random(args[0].shape)",
        "def inputs(rng, like): return {'x': rng.random(like[0].shape)}",
        "def inputs(rng): return rng.random(ARGS[0].shape)",
    ],
)
def test_inputs_gets_the_shapes_in_force(verdict, inputs):
    found = verdict(f"{ROOTS}    {inputs}", "f32[8,128]")
    assert found.matches and found.run.made_up == ()


@pytest.mark.parametrize(
    "result",
    [
        "rng.random((32, 256))",
        "{'x': rng.random((32, 256))}",
        "rng.random(8192).reshape(ARGS[0].shape)",
    ],
)
def test_inputs_that_keeps_its_own_shapes_is_not_dropped_in_silence(verdict, result):
    found = verdict(f"{RIGHT}\ndef inputs(rng): return {result}", "f32[8,128]")
    assert found.ok and "inputs() was not used" in str(found) and "(32, 256)" in str(found)
