"""Where a chip and JAX's interpreter differ. The atlas has one kernel for each of these faults."""

import json

import pytest

from cases import check_source
from sites import KERNELS, SAMPLES
from sublane import SublaneError


@pytest.fixture
def verdict(tmp_path, session):
    return lambda source, **options: check_source(session, tmp_path, source, **options)


def entries(verdict):
    return [finding.atlas and finding.atlas.id for finding in verdict.findings]


SUMMED = """
    def body(x_ref, o_ref):
        @pl.when(pl.program_id({axis}) == 0)
        def _(): o_ref[...] = jnp.zeros_like(o_ref)
        o_ref[...] += x_ref[...]
    def reference(x): return x[:, :128] + x[:, 128:]
"""


def test_an_output_that_may_be_revisited_is_fetched_back(verdict):
    source = SUMMED.format(axis=0) + """
    f = pl.pallas_call(body, S((32, 128), "float32"), grid=(2, 4),
        in_specs=[pl.BlockSpec((8, 128), lambda j, i: (i, j))],
        out_specs=pl.BlockSpec((8, 128), lambda j, i: (i, 0), pipeline_mode=MODE))
    """  # fmt: skip
    assert verdict(source.replace("MODE", "pl.Buffered(1, revisit=pl.RevisitMode.ANY)")).matches
    assert entries(verdict(source.replace("MODE", "None"))) == ["revisited-block"]


def test_an_accumulator_that_is_cleared_only_once_is_carried(verdict):
    source = SUMMED.format(axis="0) + pl.program_id(1") + """
    f = pl.pallas_call(body, S((32, 128), "float32"), grid=(4, 2), in_specs=[TILE],
        out_specs=pl.BlockSpec((8, 128), lambda i, j: (i, 0)))
    """  # fmt: skip
    assert entries(verdict(source)) == ["uninitialised-accumulator"]
    assert entries(verdict(source + "del reference")) == ["carried-output"]


@pytest.mark.parametrize(
    ("distance", "buffers", "found"), [(2, 2, ["aliased-block"]), (3, 2, []), (1, 1, [])]
)
def test_a_block_can_be_fetched_again_once_its_write_has_landed(verdict, distance, buffers, found):
    source = f"""
        ARGS = (S((64, 128), "float32"),)
        def spec(shift): return pl.BlockSpec((8, 128), lambda i: (i + shift, 0), pipeline_mode=pl.Buffered({buffers}))
        f = pl.pallas_call(double, ARGS[0], grid=(8 - {distance},), in_specs=[spec(0)],
            out_specs=spec({distance}), input_output_aliases={{0: 0}})
        del reference
    """
    assert entries(verdict(source)) == found


def test_a_core_parallel_sum_is_found(verdict):
    source = SUMMED.format(axis=0) + """
    ARGS = (S((8, 256), "float32"),)
    f = pl.pallas_call(body, S((8, 128), "float32"), grid=(2,),
        in_specs=[pl.BlockSpec((8, 128), lambda j: (0, j))],
        out_specs=pl.BlockSpec((8, 128), lambda j: (0, 0)), compiler_params=semantics(pltpu.CORE_PARALLEL))
    """  # fmt: skip
    assert entries(verdict(source, chip="v5p")) == ["false-parallel"]


def test_a_sum_over_a_parallel_axis_of_dynamic_size_is_found(verdict):
    source = SUMMED.format(axis=0) + """
    ARGS = (S((8, 256), "float32"),)
    def f(x):
        return pl.pallas_call(body, S((8, 128), "float32"), grid=(2 + (x[0, 0] > 99),),
            in_specs=[pl.BlockSpec((8, 128), lambda j: (0, j))],
            out_specs=pl.BlockSpec((8, 128), lambda j: (0, 0)), compiler_params=semantics("AXIS"))(x)
    """  # fmt: skip
    assert entries(verdict(source.replace("AXIS", "parallel"))) == ["false-parallel"]
    assert verdict(source.replace("AXIS", "arbitrary")).matches


@pytest.mark.parametrize("steps", [0, 1, 3, 4])
def test_a_truly_parallel_axis_of_dynamic_size_passes_on_two_cores(verdict, steps):
    found = verdict(f"""
        def f(x):
            done = pl.pallas_call(double, ARGS[0], grid=({steps} + (x[0, 0] > 99), 2), in_specs=[TILE],
                out_specs=TILE, compiler_params=semantics("parallel", "parallel"))(x)
            return done.at[8 * {steps}:].set(2 * x[8 * {steps}:])
    """)
    assert found.ok and found.matches and "on two cores" in found.message


def test_the_axis_of_a_vmap_is_parallel_though_nothing_is_declared(verdict):
    found = verdict("""
        ARGS = (S((4, 8, 128), "float32"),)
        f = jax.vmap(pl.pallas_call(double, S((8, 128), "float32")))
    """)
    assert found.matches and "on two cores" in found.message


@pytest.mark.parametrize("chip", ["v4", "v5p"])
def test_both_cores_of_a_chip_run_a_kernel(verdict, chip):
    source = """
        def f(x):
            def body(x_hbm, o_hbm):
                rows = ROWS
                pltpu.sync_copy(x_hbm.at[rows], o_hbm.at[rows])
            make_mesh = getattr(pltpu, "TensorCoreMesh", None) or pltpu.create_tensorcore_mesh
            return pl.kernel(body, x, mesh=make_mesh(axis_name="core"))(x)
        def reference(x): return x
    """
    assert verdict(
        source.replace("ROWS", 'pl.ds(16 * jax.lax.axis_index("core"), 16)'), chip=chip
    ).matches
    assert entries(verdict(source.replace("ROWS", "pl.ds(0, 32)"), chip=chip)) == ["race"]


UNKNOWABLE = {
    "hardware random bits": """
        def body(x_ref, o_ref):
            pltpu.prng_seed(1)
            o_ref[...] = jnp.where(pltpu.prng_random_bits(x_ref.shape) < 0, x_ref[...], 7)
        def f(x): return tiled(body, x, compiler_params=semantics("parallel", "parallel"))
    """,
    "a prefetched table": """
        def body(table_ref, x_ref, o_ref):
            @pl.when(pl.program_id(0) == 0)
            def _(): table_ref[1] = 0
            o_ref[...] = x_ref[...]
        def f(x):
            rows = pl.BlockSpec((16, 256), lambda i, t: (t[i], 0), pipeline_mode=pl.Buffered(1))
            spec = pltpu.PrefetchScalarGridSpec(1, grid=(2,), in_specs=[rows],
                out_specs=pl.BlockSpec((16, 256), lambda i, t: (i, 0)))
            return pl.pallas_call(body, ARGS[0], grid_spec=spec)(jnp.arange(2), x)
    """,
}


@pytest.mark.parametrize("reason", UNKNOWABLE)
def test_values_that_the_interpreter_cannot_know_are_neither_right_nor_wrong(verdict, reason):
    found = verdict(UNKNOWABLE[reason])
    assert found.ok and not found.matches and reason in found.unchecked[-1]
    assert not any("matches" in sentence for sentence in found.passed)


def test_a_write_to_a_table_that_no_index_map_reads_leaves_the_values_checked(verdict):
    source = UNKNOWABLE["a prefetched table"].replace("(t[i], 0)", "(i, 0)")
    assert verdict(source + "    def reference(x): return x").matches
    assert not verdict(source + "    def reference(x): return -x").ok


def test_an_approximate_op_gets_a_tolerance_that_fits_it_and_no_more(verdict):
    source = """
        def body(x_ref, o_ref): o_ref[...] = pl.reciprocal(2 + jnp.abs(x_ref[...]), approx=True)
        def f(x): return tiled(body, x)
        def reference(x): return TOP / (2 + jnp.abs(x))
    """
    found = verdict(source.replace("TOP", "1"))
    assert found.matches and "approximate reciprocal" in found.unchecked[-1]
    assert not verdict(source.replace("TOP", "1.2")).ok


def test_the_note_on_rounding_has_its_size_and_fails_nothing(session, sublane):
    broken = f"{KERNELS / 'errors/mxu_rounding.py'}:broken"
    status, out, _ = sublane("check", broken, "--json")
    found = json.loads(out)
    (note,) = found["findings"]
    assert (status, found["ok"], note["severity"], found["atlas"]) == (0, True, "note", None)
    error = session.kernel(broken).run(mxu="rounded").error
    assert 2**-9 < error < 2**-5 and f"{100 * error:.2g}%" in note["message"]


def test_an_argmax_with_no_tie_has_no_note(verdict):
    found = verdict("""
        def body(x_ref, o_ref): o_ref[...] = x_ref[...].argmax(1, keepdims=True)
        f = pl.pallas_call(body, S((32, 1), "int32"))
        def reference(x): return x.argmax(1, keepdims=True)
    """)
    assert found.matches and not found.findings


def test_an_inner_pipelines_own_blocks_and_map_are_named(verdict):
    found = verdict("""
        def f(x):
            def body(x_hbm, o_hbm):
                stuck = pl.BlockSpec((8, 128), lambda i, j: (0, j))
                pltpu.emit_pipeline(double, grid=(4, 2), in_specs=[TILE], out_specs=[stuck])(x_hbm, o_hbm)
            hbm = pl.BlockSpec(memory_space=pl.ANY)
            return pl.pallas_call(body, ARGS[0], in_specs=[hbm], out_specs=hbm)(x)
    """)
    assert entries(found) == ["stuck-index-map"]
    assert "8 of 8 blocks of (8, 128)" in found.message and "never names 6 blocks" in found.message


def test_a_copy_past_the_end_names_its_own_line_and_its_ref(session):
    (finding,) = session.check(f"{KERNELS / 'errors/copy_out_of_bounds.py'}:broken").findings
    assert "sync_copy" in finding.failure.code and "end of x_hbm" in finding.message


def test_a_sparsecore_kernel_is_run_in_a_model_and_says_so(session):
    found = session.check(SAMPLES / "sparse_copy.py", chip="v6e")
    assert found.matches and "never compared with a chip" in found.unchecked[-1]


def test_a_sparsecore_kernels_fault_is_found(session):
    found = session.check(SAMPLES / "sparse_ops.py", chip="v6e", body="past_the_end")
    assert any(each.rule == "run" and "+ 25" in each.failure.code for each in found.errors)


@pytest.mark.parametrize(
    ("body", "said"), [("scanned", "model of a SparseCore"), ("counted", "plsc.parallel_loop")]
)
def test_what_the_model_of_a_sparsecore_cannot_do_is_unchecked(session, body, said):
    found = session.check(
        SAMPLES / "sparse_ops.py", chip="v6e", body=body, ignore_rules=["compile"]
    )
    assert not found.findings and said in found.unchecked[-1]
    assert found.matches == (body == "counted")


def test_remote_copies_that_rely_on_their_order_are_unchecked_and_no_fault(verdict):
    found = verdict("""
        from jax.experimental.pallas.ops.tpu.all_gather import all_gather
        MESH = jax.sharding.AbstractMesh((4,), ("x",))
        ARGS = (S((64, 128), "float32", sharding=jax.NamedSharding(MESH, jax.P("x"))),)
        def f(x): return all_gather(x, mesh=MESH, axis_name="x")
        def reference(x): return x
    """)
    assert found.matches, found


PROMISE = """
    def body(x_ref, o_ref):
        o_ref[...] = x_ref[pl.ds(pl.multiple_of(pl.program_id(0) + 4, 8), 8)] * 3  COMMENT
    f = pl.pallas_call(body, S((8, 128), "float32"), grid=(1,))
    ARGS = (S((16, 128), "float32"),)
    def reference(x): return x[4:12] * 2
"""


def test_a_rule_can_be_switched_off_for_a_line_or_a_run_and_the_verdict_says_so(
    verdict, sublane, tmp_path
):
    plain = PROMISE.replace("COMMENT", "")
    assert [each.rule for each in verdict(plain).findings] == ["values", "promises"]
    for_a_run = verdict(plain, ignore_rules=["values"])
    assert [each.rule for each in for_a_run.findings] == ["promises"]
    assert "The rule values was switched off." in for_a_run.unchecked
    status, out, _ = sublane("check", f"{tmp_path / 'case.py'}:f", "--ignore", "values, promises")
    assert status == 0 and "not everything was checked" in out
    for_a_line = verdict(PROMISE.replace("COMMENT", "# sublane: ignore[promises]"))
    assert [each.rule for each in for_a_line.findings] == ["values"]
    assert "switched off at case.py:" in for_a_line.unchecked[-1]
    with pytest.raises(SublaneError, match=r"case.py:\d+: .*Did you mean 'promises'"):
        verdict(PROMISE.replace("COMMENT", "# sublane: ignore[promise]"))
