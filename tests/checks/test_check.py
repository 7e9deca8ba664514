"""Kernels that `check` could misjudge. The atlas's tests hold one of each kind of fault."""

import pytest

from cases import check_source
from sublane.checks.runner import check
from sublane.errors import SublaneError


@pytest.fixture
def verdict(tmp_path, session):
    return lambda source, session=session, args=(): check_source(session, tmp_path, source, args)


RIGHT = {
    "parallel axes": """
        def f(x): return tiled(double, x, compiler_params=semantics("parallel", "parallel"))
    """,
    "vmap over declared semantics": """
        ARGS = (S((3, 16, 256), "float32"),)
        f = jax.vmap(lambda x: tiled(double, x, compiler_params=semantics("parallel", "arbitrary")))
    """,
    "a call made at import": "f = pl.pallas_call(double, ARGS[0], interpret=True)",
    "its own interpreter": """
        def f(x):
            with pltpu.force_tpu_interpret_mode():
                return tiled(double, x)
    """,
    "an aliased output": """
        def f(x):
            axes = semantics("parallel", "parallel")
            return tiled(double, x, input_output_aliases={0: 0}, compiler_params=axes)
    """,
    "emit_pipeline": """
        def f(x):
            def body(x_hbm, o_hbm):
                pltpu.emit_pipeline(double, grid=(4, 2), in_specs=[TILE], out_specs=[TILE])(
                    x_hbm, o_hbm)
            hbm = pl.BlockSpec(memory_space=pl.ANY)
            return pl.pallas_call(body, ARGS[0], in_specs=[hbm], out_specs=hbm)(x)
    """,
    "bf16 on the way to a float32 result": """
        ARGS = (S((128, 512), "float32"),)
        def body(x_ref, o_ref):
            x = x_ref[...].astype("bfloat16")
            o_ref[...] = jnp.dot(x, x.T, preferred_element_type="float32")
        f = pl.pallas_call(body, S((128, 128), "float32"))
        def reference(x): return x @ x.T
    """,
    "a long sum that cancels": """
        ARGS = (S((4096, 128), "float32"),)
        def body(x_ref, o_ref): o_ref[...] = x_ref[...].sum(0, keepdims=True)
        f = pl.pallas_call(body, S((1, 128), "float32"))
        def inputs(rng): return (x := rng.standard_normal((4096, 128))) - x.mean(0)
        def reference(x): return np.asarray(x, "float64").sum(0, keepdims=True)
    """,
    "infinities": """
        def body(x_ref, o_ref): o_ref[...] = jnp.where(x_ref[...] > 0, x_ref[...], -jnp.inf)
        def f(x): return tiled(body, x)
        def reference(x): return jnp.where(x > 0, x, -jnp.inf)
    """,
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_kernel_passes(verdict, name):
    found = verdict(RIGHT[name])
    assert found.matches, found.message
    assert [note for note in found.unchecked if "libtpu" not in note] == []


def test_interpret_true_does_not_hide_a_refusal(verdict):
    found = verdict("""
        def body(x_ref, o_ref): o_ref[...] = jnp.sort(x_ref[...])
        def f(x): return tiled(body, x, interpret=True)
    """)
    assert (found.stage, found.entry.id) == ("lower", "unimplemented-primitive")
    assert "jnp.sort" in found.failure.code


def test_a_parallel_axis_after_an_arbitrary_one_is_no_fault(verdict):
    found = verdict(
        "def f(x): return tiled(double, x, compiler_params=semantics('arbitrary', 'parallel'))"
    )
    assert found.matches
    assert "follows an arbitrary one" in found.unchecked[-1]


@pytest.mark.parametrize("outer", ["parallel", "arbitrary"])
def test_a_false_parallel_on_the_last_of_two_short_axes_is_found(verdict, outer):
    found = verdict(f"""
        def body(x_ref, o_ref):
            @pl.when(pl.program_id(1) == 0)
            def _(): o_ref[...] = jnp.zeros_like(o_ref)
            o_ref[...] += x_ref[...]
        f = pl.pallas_call(body, S((32, 128), "float32"), grid=(4, 2), in_specs=[TILE],
            out_specs=pl.BlockSpec((8, 128), lambda i, j: (i, 0)),
            compiler_params=semantics("{outer}", "parallel"))
        def reference(x): return x[:, :128] + x[:, 128:]
    """)
    assert (found.stage, found.entry.id) == ("run", "false-parallel")


PICK_BLOCKS = """
    ARGS = (S((4,), "int32"), S((32, 128), "float32"))
    def f(table, x):
        spec = pltpu.PrefetchScalarGridSpec(1, grid=(4,),
            in_specs=[pl.BlockSpec((8, 128), lambda i, table: (table[i] * {scale}, 0))],
            out_specs=pl.BlockSpec((8, 128), lambda i, table: (i, 0)))
        return pl.pallas_call(lambda _, *refs: double(*refs), ARGS[1], grid_spec=spec)(table, x)
    def reference(table, x): return x.reshape(4, 8, 128)[table].reshape(32, 128) * 2
"""


def test_made_up_indices_are_not_the_kernels_fault(verdict):
    found = verdict(PICK_BLOCKS.format(scale=1))
    assert found.matches
    assert "inputs(rng)" in found.unchecked[-1]


def test_a_fault_is_still_found_with_made_up_indices(verdict):
    assert verdict(PICK_BLOCKS.format(scale=8)).entry.id == "block-index-out-of-bounds"


def test_made_up_indices_do_not_excuse_an_output_that_nothing_stores_to(verdict):
    found = verdict("""
        ARGS = (S((4,), "int32"),)
        def body(n_ref, o_ref): n_ref[0] + 1
        f = pl.pallas_call(body, S((8, 128), "int32"), in_specs=[pl.BlockSpec(memory_space=pltpu.SMEM)])
        def reference(n): return jnp.full((8, 128), n[0] + 1)
    """)
    assert found.entry.id == "unwritten-memory" and "no op stores to o_ref" in found.message


def test_given_indices_are_trusted(verdict):
    inputs = "\n    def inputs(rng): return np.array([0, 1, 2, 4]), np.ones((32, 128))"
    assert "block index (4, 0)" in verdict(PICK_BLOCKS.format(scale=1) + inputs).message


def test_wrong_values_are_counted_and_placed(verdict):
    found = verdict("""
        def body(x_ref, o_ref):
            spoilt = (pl.program_id(0) >= 2) & (pl.program_id(1) == 1)
            o_ref[...] = x_ref[...] * 2 + jnp.where(spoilt, 0.01, 0)
        def f(x): return x, tiled(body, x)
        def reference(x): return x, x * 2
    """)
    (output,) = found.run.outputs
    assert (output.position, output.wrong, output.first) == (1, 2048, (16, 128))
    assert output.blocks == ((2, 1), (3, 1))
    assert "2,048 of 16,384" in found.message and "2 of 8 blocks" in found.message
    assert found.entry.id == "wrong-result"


def test_a_large_mask_value_excuses_no_error(verdict):
    found = verdict("""
        def body(x_ref, o_ref): o_ref[...] = jnp.where(x_ref[...] > 0, x_ref[...] + 1, -1e30)
        def f(x): return tiled(body, x)
        def reference(x): return jnp.where(x > 0, x, -1e30)
    """)
    assert found.failure.kind == "wrong"


def test_bf16_is_not_an_excuse_for_a_tenth(verdict):
    source = "def f(x): return tiled(double, x) * 1.1"
    assert verdict(source, args=["bf16[32,256]"]).failure.kind == "wrong"


def test_nan_in_the_reference_is_said_to_prove_nothing(verdict):
    found = verdict("""
        def body(x_ref, o_ref): o_ref[...] = jnp.sqrt(jnp.abs(x_ref[...]))
        def f(x): return tiled(body, x)
        reference = lambda x: jnp.sqrt(x)
    """)
    assert found.ok
    assert f"{found.run.undefined:,} values for which reference gives NaN" in found.unchecked[-1]


def test_without_a_reference_the_values_are_unchecked(verdict):
    found = verdict("del reference\ndef f(x): return tiled(double, x)")
    assert found.ok and not found.matches
    assert "no reference" in found.message


def test_without_a_reference_uninitialised_memory_still_shows(verdict):
    found = verdict("""
        del reference
        def body(x_ref, o_ref): o_ref[...] += x_ref[...]
        def f(x): return tiled(body, x)
    """)
    assert found.failure.kind == "wrong"
    assert "8,192 values" in found.message


def test_what_the_interpreter_fails_on_is_unchecked_and_told_in_plain_words(verdict):
    found = verdict("""
        def f(x):
            spec = pltpu.PrefetchScalarGridSpec(1, grid=(1,),
                out_specs=pl.BlockSpec(memory_space=pltpu.SMEM))
            def body(table_ref, o_ref): o_ref[0] = table_ref[0]
            call = pl.pallas_call(body, S((1,), "int32"), grid_spec=spec,
                input_output_aliases={0: 0})
            return call(x[0, :1].astype("int32"))
    """)
    assert found.ok and not found.matches
    assert "Could not check its results in the interpreter" in found.message
    assert "JAX's interpreter fails on it at " in found.message and "Error" not in found.message


def test_arguments_too_large_to_interpret_are_unchecked(verdict):
    source = """
        ROWS = pl.BlockSpec((16, 16384), lambda i: (i, 0))
        def f(x): return pl.pallas_call(double, x, grid=(2048,), in_specs=[ROWS], out_specs=ROWS)(x)
    """
    found = verdict(source, args=["f32[32768,16384]"])
    assert found.ok and "2.0 GiB" in found.unchecked[-1]


def test_a_grid_that_is_too_long_to_interpret_is_not_tried(verdict):
    found = verdict("f = pl.pallas_call(double, ARGS[0], grid=(2**30,))")
    assert found.ok and found.run is None and "1,073,741,824 grid steps" in found.unchecked[-1]


def test_a_slow_run_is_not_a_hang(verdict, session):
    # The grid's size is known only at run time, so nothing tells before the run.
    endless = "def f(x): return pl.pallas_call(double, ARGS[0], grid=(2**30 + (x[0, 0] > 9),))(x)"
    found = verdict(endless, session.configured(timeout=12, cache=False))
    assert found.ok and "raise the timeout" in found.unchecked[-1]


def test_without_libtpu_the_rest_is_still_checked(verdict, monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    found = verdict("def f(x): return tiled(double, x)")
    assert found.matches
    assert "libtpu" in found.unchecked[0] and not any("compiles" in p for p in found.passed)


@pytest.mark.libtpu
def test_the_refused_one_of_several_kernels_is_named(verdict):
    found = verdict("""
        def f(x):
            x = tiled(double, x)
            scratch = [pltpu.VMEM((8192, 8192), "float32")]
            x = pl.pallas_call(lambda a, b, _: double(a, b), ARGS[0], scratch_shapes=scratch)(x)
            return tiled(double, x)
    """)
    assert found.stage == "compile" and "scratch_shapes" in found.failure.code


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("def reference(x): return x.nothing", r"case.py:16: reference\(\) raised AttributeError"),
        ("def reference(x): pass", "returns no arrays"),
        ("def inputs(rng): return 1 / 0", r"case.py:16: inputs\(\) raised ZeroDivisionError"),
        ("def f(x): return x * 2", "calls no Pallas kernel"),
    ],
)
def test_a_fault_outside_the_kernel_is_the_callers(verdict, source, complaint):
    with pytest.raises(SublaneError, match=complaint):
        verdict(f"def f(x): return tiled(double, x)\n{source}")


def test_a_read_of_unwritten_memory_that_drops_the_nan_is_found(kernel):
    verdict = check(kernel("debugging/column_peaks", initialise=False))
    assert (verdict.stage, verdict.entry.id) == ("run", "uninitialised-accumulator")
    assert check(kernel("debugging/column_peaks")).matches


def test_a_verifiers_error_names_the_op(kernel):
    assert "iota" in check(kernel("debugging/ramp", count_in="float32")).failure.code


@pytest.mark.libtpu
def test_a_small_kernel_that_is_refused_is_still_interpreted(verdict):
    source = """
        def body(x_ref, o_ref): o_ref[...] = x_ref[...] + x_ref[...] + 1
        def f(x): return pl.pallas_call(body, S(x.shape, x.dtype))(x)
    """
    found = verdict(source, args=["i8[32,128]"])
    assert [each.rule for each in found.findings] == ["compile", "values"]
    assert (found.stage, found.run) == ("compile", None)
    large = verdict(source, args=["i8[2048,1024]"])
    assert len(large.findings) == 1 and "Make it compile first" in large.unchecked[-1]
