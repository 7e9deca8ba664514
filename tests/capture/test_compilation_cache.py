"""A run reuses what XLA compiled for an earlier one, and never that one's Python or its lines."""

import pytest

from sublane.capture.installation import installed_versions

# That jax keeps no program that calls Python, as the kernel's and the reference's here do.
KEEPS_NO_CALLBACKS = installed_versions().jax.startswith("0.10.")
SAMPLE = """{padding}
import jax, numpy as np
from jax.experimental import pallas as pl

ARGS = (jax.ShapeDtypeStruct((8, 128), "float32"),)

def note(event, **_):
    with open({log!r}, "a") as log:
        print(event, file=log)
jax.monitoring.register_event_listener(note)

def body(x_ref, o_ref):
    o_ref[...] = x_ref[pl.ds({start} + pl.program_id(0), 8)] + 1

def f(x):
    return pl.pallas_call(body, jax.ShapeDtypeStruct(x.shape, x.dtype), grid=(1,))(x)

def reference(x):
    return jax.pure_callback(lambda x: np.asarray(x) + {added}, ARGS[0], x)
"""


@pytest.fixture
def run(session, tmp_path):
    """Gives a run's failure, and the number of programs that were not in the cache."""

    def run_as(name, padding="", start=0, added=1):
        path, log = tmp_path / f"{name}.py", tmp_path / f"{name}.log"
        path.write_text(SAMPLE.format(padding=padding, start=start, added=added, log=str(log)))
        failure = session.configured(cache=False).kernel(f"{path}:f").run().failure
        events = log.read_text()
        asked = events.count("compile_requests_use_cache")
        assert asked
        return failure, asked - events.count("cache_hits")

    return run_as


def test_a_reused_program_calls_its_own_samples_python(run):
    assert run("right")[0] is None
    failure, compiled = run("wrong", added=2)
    assert (failure.kind, compiled) == ("wrong", 2 if KEEPS_NO_CALLBACKS else 0)


def test_a_fault_in_a_reused_program_is_at_its_own_samples_line(run):
    first, _ = run("first", start=8)
    second, compiled = run("second", start=8, padding="\n" * 5)
    assert first.cause == second.cause == "bounds"
    assert compiled == (1 if KEEPS_NO_CALLBACKS else 0)
    assert (first.where.line, second.where.line) == (13, 18)
    assert second.where.file.endswith("second.py")
