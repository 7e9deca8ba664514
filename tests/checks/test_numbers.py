"""Tolerances, rounding, NaNs and edge values. The atlas has one kernel for each of these faults."""

import json

import pytest

from cases import check_source
from sites import KERNELS
from sublane import SublaneError
from sublane.checks import atlas


@pytest.fixture
def verdict(tmp_path, session):
    return lambda source, **options: check_source(session, tmp_path, source, **options)


def found(verdict):
    return [(each.severity, each.atlas and each.atlas.id) for each in verdict.findings]


@pytest.mark.parametrize(
    ("id", "code"),
    [
        ("gradient-dtype", "def backward"),
        ("float-index", "step / 2"),
        ("extra-rounding", "+="),
        ("edge-value", "rsqrt"),
        ("not-finite", "jnp.exp"),
    ],
)
def test_an_entry_is_named_at_its_line_and_found_from_its_message(session, id, code):
    (finding,) = session.check(f"{KERNELS / atlas.entry(id).sample}:broken").findings
    assert finding.atlas.id == atlas.match(finding.message)[0].id == id
    assert code in finding.failure.code


OFF_BY_A_THOUSANDTH = "def f(x): return tiled(double, x) + 0.001\n"


def test_the_caller_or_the_sample_sets_the_error_to_allow(verdict, sublane, tmp_path):
    assert "The worst relative error is 0.00062" in verdict(OFF_BY_A_THOUSANDTH).message
    source = OFF_BY_A_THOUSANDTH + "ATOL = 0.002"
    assert "absolute error is 0.001, where 0.002 is allowed" in verdict(source).message
    assert not verdict(source, atol=0.0005).ok
    status, out, _ = sublane("check", f"{tmp_path / 'case.py'}:f", "--atol", "5e-4", "--json")
    assert status == 1 and json.loads(out)["accuracy"] == {
        "measured": pytest.approx(0.001, rel=0.01),
        "allowed": 0.0005,
        "relative": False,
        "basis": "set",
    }


def test_a_tolerance_that_is_set_is_not_widened_by_a_cast(verdict):
    source = """
        def body(x_ref, o_ref): o_ref[...] = x_ref[...].astype("bfloat16").astype("float32") * 2
        def f(x): return tiled(body, x)
    """
    assert found(verdict(source)) == [("note", "extra-rounding")]
    strict = verdict(source, rtol=1e-4)
    assert found(strict) == [("error", "wrong-result"), ("note", "extra-rounding")]


@pytest.mark.parametrize("tolerance", [-1, float("nan"), "tight", True])
def test_a_tolerance_must_be_a_number(verdict, tolerance):
    with pytest.raises(SublaneError, match="rtol must be a number"):
        verdict(OFF_BY_A_THOUSANDTH, rtol=tolerance)


MATMUL = """
    ARGS = (S((16, 512), "bfloat16"), S((512, 128), "float32"))
    def step(x, w, total):
        part = jnp.dot(x, w.astype("bfloat16"), preferred_element_type="float32")
        return ADD
    def reference(x, w): return (x.astype("float32") @ w).astype("bfloat16")
    OUT = S((16, 128), "bfloat16")
    SPECS = [pl.BlockSpec((16, 128), lambda k: (0, k)), pl.BlockSpec((128, 128), lambda k: (k, 0))]
"""
LOOPS = {
    "fori_loop": """
    def body(x_ref, w_ref, o_ref):
        def one(k, total):
            at = pl.ds(pl.multiple_of(k * 128, 128), 128)
            return step(x_ref[:, at], w_ref[at], total)
        o_ref[...] = jax.lax.fori_loop(0, 4, one, jnp.zeros((16, 128))).astype("bfloat16")
    f = pl.pallas_call(body, OUT)
    """,
    "emit_pipeline": """
    def body(x_hbm, w_hbm, o_ref, total_ref):
        def one(x_ref, w_ref): total_ref[...] = step(x_ref[...], w_ref[...], total_ref[...])
        total_ref[...] = jnp.zeros_like(total_ref)
        pltpu.emit_pipeline(one, grid=(4,), in_specs=SPECS)(x_hbm, w_hbm)
        o_ref[...] = total_ref[...].astype("bfloat16")
    f = pl.pallas_call(body, OUT, in_specs=[pl.BlockSpec(memory_space=pl.ANY)] * 2,
        scratch_shapes=[pltpu.VMEM((16, 128), "float32")])
    """,
}


@pytest.mark.parametrize("loop", LOOPS)
def test_a_rounded_sum_is_noted_and_a_rounded_operand_or_result_is_not(verdict, loop):
    source, quicker = MATMUL + LOOPS[loop], ["edge-values", "races", "fresh-memory"]
    right = verdict(source.replace("ADD", "total + part"), ignore_rules=quicker)
    assert right.matches and not right.findings
    assert {each.use for each in right.run.roundings} == {"operand", "result"}
    rounded = '(total + part).astype("bfloat16").astype("float32")'
    (note,) = verdict(source.replace("ADD", rounded), ignore_rules=quicker).findings
    assert rounded in note.failure.code and "carried from step to step" in note.message


def test_rounding_that_the_reference_does_too_is_no_finding(verdict):
    same = verdict("""
        def coarse(x): return jnp.exp(x.astype("bfloat16").astype("float32"))
        def body(x_ref, o_ref): o_ref[...] = coarse(x_ref[...]) * 1.0001
        def f(x): return tiled(body, x)
        reference = coarse
    """)
    assert same.matches and not same.findings


def test_of_two_lines_that_round_the_costlier_is_named(verdict):
    (note,) = verdict("""
        def body(x_ref, o_ref):
            little = (x_ref[...] / 100).astype("bfloat16")
            much = x_ref[...].astype("bfloat16")
            o_ref[...] = little.astype("float32") + much.astype("float32")
        def f(x): return tiled(body, x)
        def reference(x): return x * 1.01
    """).findings
    assert note.failure.code.startswith("much") and f"case.py:{note.line - 1}" in note.message


def test_a_rounding_outside_the_kernel_does_not_widen_the_tolerance_unseen(verdict):
    source = 'def f(x): return tiled(double, x.astype("bfloat16").astype("float32"))'
    (note,) = verdict(source).findings
    assert "widens the tolerance from 0.0001 to 0.031" in note.message


def test_an_infinity_that_is_masked_is_not_blamed_for_a_nan(verdict):
    source = """
        def body(x_ref, o_ref):
            x = x_ref[...]
            harmless = jnp.where(x < 0, jnp.exp(1000 * x), 0)
            o_ref[...] = harmless + jnp.sqrt(x)
        def f(x): return tiled(body, x)
        def reference(x): return jnp.sqrt(jnp.abs(x))
    """
    (error,) = verdict(source).findings
    assert "jnp.sqrt" in error.failure.code and "infinity" not in error.message
    (note,) = verdict(source + "    del reference").findings
    assert (note.severity, note.line) == ("note", error.line)


def test_a_nan_from_fresh_memory_names_its_load(verdict):
    (error,) = verdict("""
        def body(x_ref, o_ref):
            o_ref[...] += 2 * x_ref[...]
        def f(x): return tiled(body, x)
    """).findings
    assert error.atlas.id == "uninitialised-accumulator"
    assert "first loaded at case.py:17" in error.message


ROWWISE = """
    ARGS = (S((8, 128), "float32"),)
    def body(x_ref, o_ref):
        x = x_ref[...]
        o_ref[...] = {}
    def f(x): return pl.pallas_call(body, x)(x)
    def reference(x): return {}
"""
PEAK = "x.max(1, keepdims=True)"


@pytest.mark.parametrize(
    ("kernel", "reference", "named"),
    [
        (f"x - jnp.maximum({PEAK}, 0)", f"x - {PEAK}", "row 2 of x is all negative"),
        (
            "jnp.exp(x) / jnp.exp(x).sum(1, keepdims=True)",
            "jax.nn.softmax(x)",
            "row 4 of x is large",
        ),
        (
            f"x * (x == {PEAK})",
            "x * jax.nn.one_hot(x.argmax(1), 128)",
            "row 3 of x is full of ties",
        ),
        ("x / jnp.abs(x).max(0)", "x / jnp.abs(x).max(0).clip(1e-9)", "x is all zeros"),
    ],
)
def test_an_edge_value_that_the_kernel_gets_wrong_is_named(verdict, kernel, reference, named):
    result = verdict(ROWWISE.format(kernel, reference))
    assert found(result) == [("note", "edge-value")] and named in result.findings[0].message


def test_edge_values_are_not_held_against_a_kernel_that_only_rounds_otherwise(verdict):
    right = verdict("""
        ARGS = (S((128, 128), "bfloat16"),) * 3
        def body(q_ref, k_ref, v_ref, o_ref):
            s = jnp.einsum("qd,kd->qk", q_ref[...] * 0.09, k_ref[...], preferred_element_type="float32")
            p = jnp.exp(s - s.max(1, keepdims=True))
            weighted = jnp.dot(p.astype("bfloat16"), v_ref[...], preferred_element_type="float32")
            o_ref[...] = (weighted / p.sum(1, keepdims=True)).astype("bfloat16")
        f = pl.pallas_call(body, ARGS[0])
        def reference(*arrays):
            q, k, v = (each.astype("float32") for each in arrays)
            return jax.nn.softmax(q @ k.T * 0.09) @ v
    """)
    assert not right.findings and "edge values in" in right.passed[-1]


GRADIENT = """
    ARGS = (S((128, 128), "float32"),) * 4
    def dots(a, b): return jnp.einsum("ad,bd->ab", a, b, precision="highest")
    def body(q_ref, k_ref, v_ref, do_ref, dq_ref):
        s = dots(q_ref[...], k_ref[...]) / 11
        p = jnp.exp(s - PEAK)
        p /= p.sum(1, keepdims=True)
        delta = (dots(p, v_ref[...].T) * do_ref[...]).sum(1, keepdims=True)
        dq_ref[...] = dots(p * (dots(do_ref[...], v_ref[...]) - delta) / 11, k_ref[...].T) + EXTRA
    f = pl.pallas_call(body, ARGS[0])
    def reference(q, k, v, do):
        return jax.vjp(lambda q: jax.nn.softmax(q @ k.T / 11) @ v, q)[1](do)[0]
"""


def gradient(peak="s.max(1, keepdims=True)", extra="0"):
    return GRADIENT.replace("PEAK", peak).replace("EXTRA", extra)


def test_large_terms_that_cancel_in_float32_are_no_finding(verdict):
    right = verdict(gradient())
    assert not right.findings and "float32's rounding in the kernel explains" in right.passed[-1]


@pytest.mark.parametrize(
    "fault",
    [
        {"peak": "0"},
        # Finite, and in the very row that rounding moves most.
        {"extra": "jnp.where(q_ref[...] > 100, 1e3, 0)"},
    ],
    ids=["no maximum", "a wrong value"],
)
def test_rounding_does_not_excuse_a_fault_beside_it(verdict, fault):
    assert found(verdict(gradient(**fault))) == [("note", "edge-value")]


@pytest.mark.parametrize(("floor", "notes"), [("-jnp.inf", []), ("0", [("note", "edge-value")])])
def test_a_maximum_of_scores_must_not_start_at_zero(verdict, floor, notes):
    source = f"""
        ARGS = (S((128, 128), "float32"),) * 3
        def dots(a, b): return jnp.einsum("ad,bd->ab", a, b, precision="highest")
        def body(q_ref, k_ref, v_ref, o_ref):
            s = dots(q_ref[...], k_ref[...]) / 11
            p = jnp.exp(s - jnp.maximum({floor}, s.max(1, keepdims=True)))
            o_ref[...] = dots(p, v_ref[...].T) / p.sum(1, keepdims=True)
        f = pl.pallas_call(body, ARGS[0])
        def reference(q, k, v): return jax.nn.softmax(q @ k.T / 11) @ v
    """
    assert found(verdict(source)) == notes


def test_a_column_with_a_large_gain_may_have_a_large_error_and_no_other(verdict):
    source = """
        ARGS = (S((256, 128), "bfloat16"), S((128, 128), "bfloat16"))
        GAIN = np.where(np.arange(128) == 5, 64, 1).astype("float32")
        def body(x_ref, w_ref, o_ref):
            x = (x_ref[...].astype("float32") * 1.1).astype("bfloat16")
            o_ref[...] = jnp.dot(x, w_ref[...], preferred_element_type="float32")
        def f(x, w): return (pl.pallas_call(body, S(x.shape, "float32"))(x, w) * GAIN).at[7, 9].add(OFF)
        def reference(x, w): return x.astype("float32") * 1.1 @ w.astype("float32") * GAIN
    """
    assert verdict(source.replace("OFF", "0"), ignore_rules=["edge-values"]).matches
    assert verdict(source.replace("OFF", "3")).run.wrong == 1


def test_given_inputs_and_those_that_the_reference_cannot_take_get_no_note(verdict):
    source = ROWWISE.format("x / jnp.abs(x).max(1, keepdims=True)", "{}")
    assert not verdict(source.format("x / jnp.abs(x).max(1, keepdims=True)")).findings
    guarded = source.format("x / jnp.abs(x).max(1, keepdims=True).clip(1e-9)")
    given = verdict(guarded + "    def inputs(rng): return rng.normal(size=(8, 128))")
    assert given.matches and not given.findings


def test_packed_words_are_interpreted(verdict):
    source = """
        ARGS = (S((8, 128), "int32"),)
        def body(x_ref, o_ref):
            words = pltpu.pack_elementwise([x_ref[...] - 50 * n for n in range(4)], packed_dtype=jnp.int8)
            o_ref[...] = pltpu.unpack_elementwise(words, index=N, packed_dtype=jnp.int8, unpacked_dtype=jnp.int32)
        f = pl.pallas_call(body, ARGS[0])
        def reference(x): return x - 100
    """
    assert verdict(source.replace("=N", "=2")).matches
    assert found(verdict(source.replace("=N", "=1"))) == [("error", "wrong-result")]
