"""The mutants behind the manual's figure for the checker's reach."""

import pytest

from mutation.__main__ import program
from mutation.mutants import mutants_of
from sites import KERNELS

SAMPLE = """
def body(x_ref, o_ref):
    o_ref[...] = jnp.zeros_like(o_ref)
    copy.wait()
    o_ref[...] += jnp.where(inside, x_ref[...], 0)
f = pl.pallas_call(body, out_specs=pl.BlockSpec((8, 128), lambda i, j: (i, 0)))
pl.semaphore_signal(barrier, device_id=left)
p = jnp.exp(s - s.max()) / (total + 1e-6)
spec = pl.GridSpec(grid=(4, 2))
def reference(x):
    return jnp.where(x > 0, x, 0)
"""


@pytest.mark.parametrize(
    ("fault", "line", "gone", "new"),
    [
        ("Drop an initialisation", 3, "zeros_like", "pass"),
        ("Drop a wait", 4, "wait", "pass"),
        ("Drop a mask", 5, "inside", "+= x_ref[...]"),
        ("Swap an index map", 6, "i, j", "lambda j, i: (i, 0)"),
        ("Mark a reduction parallel", 6, "0)))", "('parallel', 'parallel')"),
        ("Round a carried value", 5, "+= jnp.where", "astype('bfloat16')"),
        ("Drop a barrier", 7, "device_id", "semaphore_signal(barrier)"),
        ("Drop an epsilon", 8, "1e-06", "/ total"),
        ("Drop a max-subtraction", 8, "s.max", "jnp.exp(s)"),
        ("Make a block outgrow VMEM", 6, "BlockSpec((8, 128)", "<< 16"),
        ("Leave part of an input unread", 9, "grid=(4, 2)", "g[-1] - 1"),
    ],
)
def test_each_fault_is_made_once_and_never_in_the_reference(fault, line, gone, new):
    (mutant,) = [each for each in mutants_of(SAMPLE, reduction_axes=2) if each.fault == fault]
    assert mutant.line == line and gone not in mutant.text and new in mutant.text
    assert "jnp.where(x > 0, x, 0)" in mutant.text


def test_a_swapped_index_map_is_a_change_and_a_renamed_ref_is_none(session, tmp_path):
    text = (KERNELS / "pallas/double_blocks.py").read_text()
    (swapped,) = [each for each in mutants_of(text) if each.fault == "Swap an index map"]

    def program_of(name, source):
        (path := tmp_path / f"{name}.py").write_text(source)
        return program(session.kernel(f"{path}:double_blocks"))

    right = program_of("right", text)
    assert program_of("swapped", swapped.text) != right
    assert program_of("renamed", text.replace("x_ref", "in_ref")) == right


def test_a_fault_in_a_shared_helper_does_not_reach_the_reference():
    text = """
def guarded(x): return x + 1e-6
def twice(x): return 2 * guarded(x)
def kernel(x): return guarded(x)
def reference(x): return twice(x)
"""
    (mutant,) = mutants_of(text)
    exec(mutant.text, made := {})
    assert (made["kernel"](0), made["reference"](0)) == (0, 2e-6)
