"""What `check` finds with no run: memory, known refusals, and the blocks of the index maps."""

import pytest

from cases import check_source
from sites import KERNELS
from sublane.capture.request import TARGETS
from sublane.checks import atlas

MIB = 2**20


@pytest.fixture
def quick(tmp_path, session, monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")

    def check(source, *args, quick=True, **options):
        return check_source(session, tmp_path, source, args, quick=quick, **options)

    return check


def found(verdict):
    for finding in verdict.findings:
        assert finding.rule == "layout" or atlas.match(finding.message)[0] == finding.atlas
    return [(each.severity, each.atlas and each.atlas.id) for each in verdict.findings]


ROWS = """
    def f(x, rows, limit=None, before=lambda x: x):
        spec = pl.BlockSpec((rows, x.shape[1]), lambda i: (i, 0))
        return pl.pallas_call(double, x, grid=(x.shape[0] // rows,), in_specs=[spec], out_specs=spec,
            compiler_params=pltpu.CompilerParams(vmem_limit_bytes=limit))(before(x))
"""
TALL = "f32[65536,1024]"  # a row takes 4 KiB in each of four buffers


@pytest.mark.parametrize(
    ("chip", "limit", "entry"),
    [
        ("v4", 16, "vmem-capacity"),
        ("v5e", 16, "scoped-vmem"),
        ("v5p", 16, "scoped-vmem"),
        ("v6e", 32, "scoped-vmem"),
        ("7x", 32, "scoped-vmem"),
    ],
)
def test_buffers_fit_up_to_the_default_limit_and_no_further(quick, chip, limit, entry):
    options = {"chip": chip, "ignore_rules": ["layout"]}
    assert found(quick(ROWS, TALL, rows=limit * 64, **options)) == []
    over = quick(ROWS, TALL, rows=limit * 128, **options)
    assert found(over) == [("error", entry)] and over.errors[0].modelled
    assert f"take {2 * limit} MiB" in over.message and "pallas_call" in over.failure.code
    assert (
        f"Use {limit * 64:,} in place of {limit * 128:,} for axis 0 of x_ref and o_ref"
        in over.message
    )
    assert (f"vmem_limit_bytes={2 * limit} * 2**20" in over.message) == (chip != "v4")
    assert "would fail" in over.headline and "modelled" in over.headline


def test_the_kernels_limit_counts_but_makes_no_memory(quick):
    options = {"ignore_rules": ["layout"]}
    assert quick(ROWS, TALL, rows=2048, limit=32 * MIB, **options).ok
    assert not quick(ROWS, TALL, rows=512, limit=8 * MIB - 1, **options).ok
    beyond = quick(ROWS, TALL, rows=16384, limit=512 * MIB, **options)
    assert (
        found(beyond) == [("error", "vmem-capacity")] and "vmem_limit_bytes=" not in beyond.message
    )


def test_a_flag_moves_the_default_limit(quick, monkeypatch):
    monkeypatch.setenv("LIBTPU_INIT_ARGS", "--xla_tpu_scoped_vmem_limit_kib=32768")
    assert quick(ROWS, TALL, rows=2048, ignore_rules=["layout"]).ok


def test_what_xla_may_keep_in_vmem_leaves_only_a_note(quick, session):
    short = ["f32[8192,256]", "f32[8192,1]"]
    scaled = session.check(KERNELS / "pipelining/scale_rows.py", *short, rows=4096, quick=True)
    assert (
        found(scaled) == [("note", "scoped-vmem")]
        and "for scale_ref," in scaled.findings[0].message
    )
    for array, before, severity in [
        ("f32[4096,1024]", "jnp.exp", "note"),
        ("f32[4096,1024]", "lambda x: x.reshape(2, -1, 1024).reshape(x.shape)", "error"),
        (TALL, "jnp.exp", "error"),
    ]:
        source = ROWS.replace("lambda x: x", before)
        verdict = quick(source, array, rows=2048, ignore_rules=["layout"])
        assert found(verdict) == [(severity, "scoped-vmem")]


def test_a_block_larger_than_vmem_is_an_error_though_xla_could_keep_its_array(quick):
    source = """
        SPEC = pl.BlockSpec((2**20, 1), lambda i: (i, 0))
        def f(x): return pl.pallas_call(double, x, grid=(1,), in_specs=[SPEC], out_specs=SPEC)(x)
    """
    assert found(quick(source, "f32[2048,1]", ignore_rules=["layout"])) == [
        ("error", "vmem-capacity")
    ]


def test_temporaries_alone_give_a_note_with_their_range(session, monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    k = session.kernel(KERNELS / "pipelining/normalise.py", "f32[524288,256]", rows=4096)
    least, most = k.budget.temporaries
    assert 3.5 * MIB < least <= 4 * MIB <= most < 4.5 * MIB
    verdict = session.check(k, quick=True, ignore_rules=["layout"])
    assert found(verdict) == [("note", "scoped-vmem")]
    assert "Temporaries may add 3.75 MiB to 4" in verdict.findings[0].message


def test_scratch_and_scoped_buffers_count_with_their_padding(quick):
    verdict = quick("""
        def body(x_ref, o_ref, column_ref):
            pl.run_scoped(lambda wide_ref: double(wide_ref.at[:32, :256], o_ref), pltpu.VMEM((2048, 1024), "float32"))
        f = pl.pallas_call(body, ARGS[0], scratch_shapes=[pltpu.VMEM((16384, 1), "float32")])
    """)
    assert found(verdict) == [("error", "scoped-vmem")]
    rows = [line.split() for line in verdict.message.splitlines()]
    assert ["column_ref", "scratch", "f32[16384,1]", "8", "MiB", "1", "8", "MiB"] in rows
    assert any(row[2:4] == ["scoped", "f32[2048,1024]"] for row in rows)


TABLE = """
    def f(table, x):
        spec = pltpu.PrefetchScalarGridSpec(1, grid=(1,))
        def body(table_ref, x_ref, o_ref): double(x_ref, o_ref)
        return pl.pallas_call(body, x, grid_spec=spec)(table, x)
"""


def test_tables_are_held_against_smem(quick):
    assert quick(TABLE, "i32[250000]", "f32[8,128]").ok
    long = quick(TABLE, "i32[300000]", "f32[8,128]")
    assert found(long) == [("error", "smem-capacity")] and "BlockSpec in SMEM" in long.message
    assert "Flatten table_ref" in quick(TABLE, "i32[4096,3]", "f32[8,128]").message


def test_a_large_kernel_that_cannot_fit_is_not_run(quick):
    verdict = quick(ROWS, TALL, rows=2048, quick=False, ignore_rules=["layout"])
    assert "run" not in verdict.checked and "Make it fit first" in verdict.unchecked[-1]


PRODUCT = """
    def f(a, b, precision=None):
        result = "int32" if jnp.issubdtype(a.dtype, jnp.integer) else "float32"
        def body(a_ref, b_ref, o_ref):
            o_ref[...] = jax.lax.dot(a_ref[...], b_ref[...], precision=precision, preferred_element_type=result)
        return pl.pallas_call(body, S((128, 128), result))(a, b)
"""


@pytest.mark.parametrize(
    ("dtype", "precision", "entry", "chips"),
    [
        ("i8", None, "matmul-operands", {"v4"}),
        ("i32", None, "matmul-operands", set(TARGETS)),
        ("bf16", "highest", "matmul-precision", set(TARGETS)),
        ("f16", None, "float16", set(TARGETS)),
        ("f32", "highest", None, set()),
    ],
)
def test_a_matmul_that_the_compiler_is_known_to_refuse_gets_one_note(
    quick, dtype, precision, entry, chips
):
    for chip in TARGETS:
        verdict = quick(PRODUCT, *[f"{dtype}[128,128]"] * 2, precision=precision, chip=chip)
        assert found(verdict) == [("note", entry)] * (chip in chips), chip
        assert all("jax.lax.dot" in each.failure.code for each in verdict.findings)


@pytest.mark.parametrize(
    ("array", "corner", "shape", "refused"),
    [
        ("f32[64,512]", (40, 256), (16, 128), False),
        ("f32[64,512]", (16, 64), (8, 256), True),
        ("f32[64,512]", (16, 128), (8, 64), True),
        ("f32[64,512]", (3, 128), (8, 256), True),
        ("f32[64,512]", (3, 128), (1, 256), False),
        ("bf16[64,512]", (3, 128), (1, 256), True),
        ("f32[64,128]", (3, 0), (8, 128), False),
        ("f32[64,256]", (3, 0), (8, 256), True),
    ],
)
def test_a_copy_through_a_tile_gets_a_note(session, monkeypatch, array, corner, shape, refused):
    """The cases are those of the lesson on copies, where libtpu is asked about each."""
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    sample = KERNELS / "dma/fetch_part.py"
    verdict = session.check(sample, array, corner=corner, shape=shape, quick=True)
    assert [each for each in found(verdict) if each[1]] == [("note", "dma-alignment")] * refused
    assert len(verdict.findings) == 1 or not refused


MAPS = """
    def f(x, grid=(4, 2), read="i, j", write="i, j", after="y", **options):
        maps = [pl.BlockSpec((8, 128), eval(f"lambda i, j: ({each})")) for each in (read, write)]
        y = pl.pallas_call(double, x, grid=grid, in_specs=maps[:1], out_specs=maps[1], **options)(x)
        return eval(after)
"""


@pytest.mark.parametrize(
    ("options", "expected", "words"),
    [
        ({}, [], ""),
        ({"read": "i + 1, j"}, [("error", "block-index-out-of-bounds")], "step (3, 0)"),
        ({"write": "i, j - 1"}, [("error", "block-index-out-of-bounds")], "returns (0, -1)"),
        ({"write": "0, j"}, [("error", "stuck-index-map")], "[8:32, :]"),
        ({"write": "i, i % 2"}, [("error", "stuck-index-map")], "[0:8, 128:256] and more"),
        ({"write": "0, j", "after": "y[:8]"}, [("note", "stuck-index-map")], ""),
        ({"grid": (0, 2)}, [("error", "unwritten-output"), ("note", "unread-input")], "[:, :]"),
        ({"read": "i, 0"}, [("note", "unread-input")], "[:, 128:256]"),
        ({"read": "i, 0", "after": "y + x"}, [], ""),
        ({"grid": (2, 2), "input_output_aliases": {0: 0}}, [], ""),
    ],
)
def test_the_index_maps_alone_show_strays_and_gaps(quick, options, expected, words):
    verdict = quick(MAPS, **options)
    assert found(verdict) == expected
    assert words in "".join(each.message for each in verdict.findings)


def test_a_fault_far_down_a_long_grid_is_found(quick):
    verdict = quick(MAPS, "f32[80000,256]", grid=(10000, 2), read="i + (i == 9999), j")
    assert "step (9999, 0)" in verdict.message


def test_the_maps_of_emit_pipeline_are_followed_too(quick):
    verdict = quick("""
        def body(x_hbm, o_hbm):
            ahead = pl.BlockSpec((8, 128), lambda i, j: (i + 1, j))
            pltpu.emit_pipeline(double, grid=(4, 2), in_specs=[ahead], out_specs=[TILE])(x_hbm, o_hbm)
        hbm = pl.BlockSpec(memory_space=pl.ANY)
        f = pl.pallas_call(body, ARGS[0], in_specs=[hbm], out_specs=hbm)
    """)
    assert found(verdict) == [("error", "block-index-out-of-bounds")]
    assert "emit_pipeline" in verdict.failure.code


def test_a_map_that_cannot_be_followed_is_unchecked(quick):
    verdict = quick(
        """
        def f(table, x):
            rows = pl.BlockSpec((8, 256), lambda i, table: (table[i], 0))
            spec = pltpu.PrefetchScalarGridSpec(1, grid=(4,), in_specs=[rows], out_specs=rows)
            return pl.pallas_call(lambda _, *refs: double(*refs), x, grid_spec=spec)(table, x)
        """,
        "i32[4]",
        "f32[32,256]",
    )
    assert verdict.ok and any("all of its blocks" in each for each in verdict.unchecked)


def test_a_run_takes_over_what_the_maps_showed(session):
    sample = f"{KERNELS / 'errors/unread_input.py'}:broken"
    early, full = session.check(sample, quick=True), session.check(sample)
    assert found(early) == found(full) == [("error", "unread-input")]
    assert (early.errors[0].modelled, full.errors[0].modelled) == (True, False)
    assert "Wrong result" in full.message and "[:, 256:384]" in full.message
    meant = session.check(sample, reference=lambda x: x[:, :256].sum(1, keepdims=True))
    assert meant.matches and found(meant) == [("note", "unread-input")]
