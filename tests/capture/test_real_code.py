"""Files as real repositories write them: they ask for devices, make meshes and lie in packages."""

import textwrap

import pytest

from sublane import SublaneError

PRELUDE = """\
import jax, jax.numpy as jnp, numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
S, P = jax.ShapeDtypeStruct, jax.P
ARGS = (S((128, 128), "float32"),)
def body(x_ref, o_ref): o_ref[...] = x_ref[...] * 2
def double(x): return pl.pallas_call(body, S(x.shape, x.dtype))(x)
def spread(mesh): return jax.shard_map(double, mesh=mesh, in_specs=P("x"), out_specs=P("x"), check_vma=False)
def reference(x): return x * 2
"""


@pytest.fixture
def file(tmp_path):
    def write(text, name="case.py"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(PRELUDE + textwrap.dedent(text))
        return f"{path}:f"

    return write


def fully_checked(verdict):
    return verdict.matches and all("libtpu" in note for note in verdict.unchecked)


@pytest.mark.parametrize(
    ("chip", "kind", "cores"), [("v4", "TPU v4", 2), ("v6e", "TPU v6 lite", 1), ("7x", "TPU7x", 1)]
)
def test_the_file_sees_its_chip_as_it_is_imported_and_traced(session, file, chip, kind, cores):
    sample = file(f"""
        def sees_chip():
            device, info = jax.devices()[0], pltpu.get_tpu_info()
            seen = device.device_kind, device.platform, device.num_cores, jax.default_backend()
            assert seen == ({kind!r}, "tpu", {cores}, "tpu"), seen
            assert (info.num_cores, jax.device_count(), jax.local_devices()[0]) == ({cores}, 4, device)
        sees_chip()
        def f(x):
            sees_chip()
            return double(x + jnp.zeros(128))
    """)
    assert fully_checked(verdict := session.check(sample, chip=chip)), verdict


MESHES = {
    "MESH as an argument": """
        MESH = jax.sharding.AbstractMesh((4,), ("x",))
        ARGS = (S((128, 128), "float32", sharding=jax.NamedSharding(MESH, P("x"))),)
        f = spread(MESH)
    """,
    "one made of jax.devices() in the function": """
        def f(x): return spread(jax.sharding.Mesh(np.array(jax.devices()), ("x",)))(x)
    """,
    "make_mesh of 8, named in ARGS": """
        mesh = jax.make_mesh((8,), ("x",))
        ARGS = (S((128, 128), "float32", sharding=jax.NamedSharding(mesh, P("x"))),)
        f = spread(mesh)
    """,
    "set_mesh at the top": """
        mesh = jax.make_mesh((2,), ("x",), (jax.sharding.AxisType.Auto,))
        jax.set_mesh(mesh)
        f = spread(mesh)
    """,
}


@pytest.mark.parametrize("how", MESHES)
def test_each_way_to_have_a_mesh_compiles_and_runs(session, file, how):
    assert fully_checked(verdict := session.check(file(MESHES[how]))), verdict


@pytest.mark.libtpu
@pytest.mark.parametrize("chip", ["v4", "v5e", "v5p", "v6e", "7x"])
@pytest.mark.parametrize("devices", [8, 16])
def test_larger_meshes_compile_for_each_chip(session, file, chip, devices):
    sample = file(MESHES["MESH as an argument"].replace("(4,)", f"({devices},)"))
    assert f"num_partitions={devices}" in session.kernel(sample, chip=chip).hlo.text


def test_a_file_in_a_package_can_import_its_neighbours_either_way(session, file, tmp_path):
    sample = file(
        "from .. import A\nfrom ops.tpu.sizes import B\nf = [double][A - B]", "ops/tpu/case.py"
    )
    for name, text in {
        "__init__": "A = 1",
        "tpu/__init__": "",
        "tpu/sizes": "from .. import A as B",
    }.items():
        (tmp_path / f"ops/{name}.py").write_text(text)
    assert fully_checked(verdict := session.check(sample)), verdict


def test_files_of_one_name_in_two_packages_are_told_apart(session, file, tmp_path):
    for package in ("first", "second"):
        (folder := tmp_path / "lib" / package).mkdir(parents=True)
        (folder / "__init__.py").touch()
        (folder / "kernel.py").write_text(f"def {package}(x_ref, o_ref): o_ref[...] = -x_ref[...]")
    text = f"""
        import sys; sys.path.append({str(tmp_path / "lib")!r})
        from first.kernel import first
        from second.kernel import second
        def f(x): return pl.pallas_call(second, ARGS[0])(pl.pallas_call(first, ARGS[0])(x))
    """
    lowered = session.kernel(file(text, "app/case.py")).lowered
    files = [call.defined_at.file for call in lowered.calls]
    assert files == ["first/kernel.py", "second/kernel.py"]
    assert lowered.sources[files[1]].startswith("def second")


def test_a_pipeline_that_is_itself_the_kernel_is_not_placed_in_sublane(session, file):
    sample = file("""
        def f(x):
            block, hbm = pl.BlockSpec((64, 128), lambda i: (i, 0)), pl.BlockSpec(memory_space=pl.ANY)
            pipeline = pltpu.emit_pipeline(body, grid=(2,), in_specs=[block], out_specs=[block])
            return pl.pallas_call(pipeline, ARGS[0], in_specs=[hbm], out_specs=hbm)(x)
    """)
    (call,) = session.kernel(sample).lowered.calls
    assert call.defined_at.file.endswith("pallas/mosaic/pipeline.py")


def test_the_report_names_the_grid_of_an_inner_pipeline(session, file):
    sample = file("""
        rows, whole = pl.BlockSpec((32, 128), lambda i: (i, 0)), pl.BlockSpec(memory_space=pl.ANY)
        def outer(*refs): pltpu.emit_pipeline(body, grid=(4,), in_specs=[rows], out_specs=[rows])(*refs)
        f = pl.pallas_call(outer, ARGS[0], in_specs=[whole], out_specs=whole)
    """)
    assert "emit_pipeline at case.py:12, with a grid of 4." in session.show(sample).html


def test_an_error_in_a_backward_rule_has_its_own_line(session, file):
    sample = file("""
        def backward(_, g):
            return (g @ jnp.ones(3),)
        doubled = jax.custom_vjp(double)
        doubled.defvjp(lambda x: (double(x), None), backward)
        def f(x): return jax.grad(lambda x: doubled(x).sum())(x)
    """)
    assert session.check(sample).failure.code == "return (g @ jnp.ones(3),)"


PICKED = """
    ARGS = (S((32, 128), "float32"), S((4,), "int32"))
    def f(x, table):
        spec = pltpu.PrefetchScalarGridSpec(1, grid=(4,),
            in_specs=[pl.BlockSpec((8, 128), lambda i, t: (i, 0))],
            out_specs=pl.BlockSpec((8, 128), lambda i, t: (t[i] % 2 + 2 * (t[i] > 1000), 0)))
        return pl.pallas_call(lambda _, *refs: body(*refs), ARGS[0], grid_spec=spec)(jnp.sort(table), x)
    del reference
"""


def test_inputs_may_name_only_the_arguments_that_matter(session, file):
    sample = file(PICKED + "    def inputs(rng): return {'table': np.array([0, 1, 1002, 1003])}")
    assert session.kernel(sample).window("refs[1]").indices == [(n, 0) for n in range(4)]
    verdict = session.check(sample)
    assert verdict.ok and "The values of x were made up." in verdict.message
    with pytest.raises(SublaneError, match="Did you mean 'table'"):
        session.check(file(PICKED + "    def inputs(rng): return {'tabel': 1}"))


def test_made_up_integers_are_shown_and_not_blamed_on_the_kernel(session, file):
    verdict = session.check(file(PICKED))
    assert (
        verdict.ok and "were made up: table = [" in verdict.message and "cdiv" not in str(verdict)
    )


def test_the_roofline_of_guarded_work_takes_the_kernels_own_estimate(session, file):
    sample = file("""
        def guarded(x_ref, o_ref):
            pl.when(pl.program_id(0) == 0)(lambda: o_ref.__setitem__(..., x_ref[...] @ x_ref[...]))
        f = pl.pallas_call(guarded, ARGS[0], grid=(2,), cost_estimate=pl.CostEstimate(
            flops=2 * 128**3, transcendentals=0, bytes_accessed=0))
    """)
    report = session.show(sample).html
    assert "this kernel: 32<" in report and "its own cost_estimate states" in report
