"""A ref's `reshape` and `bitcast`, which JAX's interpreter cannot follow by itself."""

import math
import random

import pytest

from cases import PRELUDE, check_source

WIDTHS = {"uint8": 1, "uint16": 2, "uint32": 4}


def chain(rng):
    """Random views of a uint32[4, 16, 128]: as methods of a ref, and as functions of an array."""
    shape, dtype, on_ref, on_array = [4, 16, 128], "uint32", "", "x"
    for _ in range(4):
        kind, axis = rng.choice(["bitcast", "reshape", "slice"]), rng.randrange(len(shape) - 1)
        if kind == "bitcast":
            new = rng.choice([n for n, w in WIDTHS.items() if shape[-2] * WIDTHS[dtype] % w == 0])
            shape[-2], dtype = shape[-2] * WIDTHS[dtype] // WIDTHS[new], new
            on_ref, on_array = f"{on_ref}.bitcast(jnp.{new})", f"bitcast({on_array}, jnp.{new})"
        elif kind == "reshape":
            rows = math.prod(shape[:-1])
            first = rng.choice([n for n in range(1, 9) if rows % n == 0])
            shape = [first, rows // first, 128]
            on_ref, on_array = (f"{each}.reshape({tuple(shape)})" for each in (on_ref, on_array))
        else:
            start, stride = rng.randrange(shape[axis] // 2 + 1), rng.choice([1, 2])
            shape[axis] = len(range(start, shape[axis], stride))
            index = f"[{':, ' * axis}{start}::{stride}]"
            on_ref, on_array = f"{on_ref}.at{index}", on_array + index
    return on_ref, on_array


def test_loads_and_stores_through_random_views_are_those_of_jaxs_own_bitcast(session, tmp_path):
    chains = [chain(random.Random(seed)) for seed in range(12)]
    loads = "".join(f"\n    o[{n}][...] = x{ref}[...]" for n, (ref, _) in enumerate(chains))
    stores = "".join(
        f"\n    o[{n + 12}][...] = x[...]; view = o[{n + 12}]{ref}; view[...] = ~view[...]"
        for n, (ref, _) in enumerate(chains)
    )
    source = f"""
from jax._src.state.utils import bitcast
ARGS = (S((4, 16, 128), "uint32"),)
def inputs(rng): return (rng.integers(0, 2**32, (4, 16, 128), "uint32"),)
def viewed(x): return [{", ".join(array for _, array in chains)}]
def body(x, *o):{loads}{stores}
def f(x):
    out = pl.pallas_call(body, [*jax.eval_shape(viewed, x), *ARGS * 12])(x)
    changed = [jax.lax.population_count(each ^ x).sum(dtype="int32") for each in out[12:]]
    return out[:12], [viewed(each)[n] for n, each in enumerate(out[12:])], changed
def reference(x):
    return viewed(x), [~each for each in viewed(x)], [8 * each.nbytes for each in viewed(x)]
"""
    (path := tmp_path / "views.py").write_text(PRELUDE + source)
    run = session.kernel(f"{path}:f").run()
    assert run.failure is None and run.matches


COPIES = """
    ARGS = (S((2, 16, 256), "float32"),)
    def body(x_ref, o_ref, done):
        rows, out = x_ref.reshape(32, 256), o_ref.reshape(32, 256)
        parts = pl.ds(0, 24), pl.ds(START, 8)
        copies = [pltpu.async_copy(rows.at[p], out.at[p], done.at[n]) for n, p in enumerate(parts)]
        for copy in copies: copy.wait()
        o_ref[...] = x_ref[...] * 2
    f = pl.pallas_call(body, ARGS[0], scratch_shapes=[pltpu.SemaphoreType.DMA((2,))])
"""


@pytest.mark.parametrize(
    ("start", "rules"),
    [("24", []), ("16", ["races"]), ("pl.program_id(0) + 32", ["run"])],
    ids=["apart, though in one box", "overlapping", "past the end"],
)
def test_copies_through_a_view_are_held_to_the_rows_that_they_touch(
    session, tmp_path, start, rules
):
    source = COPIES.replace("START", start).replace("ARGS[0], s", "ARGS[0], grid=(1,), s")
    verdict = check_source(session, tmp_path, source)
    assert "run" in verdict.checked and [each.rule for each in verdict.errors] == rules


def test_a_bitcast_to_half_a_byte_is_unchecked(session, tmp_path):
    source = """
        ARGS = (S((8, 128), "int32"),)
        def body(x_ref, o_ref): o_ref[...] = x_ref.bitcast(jnp.int4)[...].astype("int32")
        f = pl.pallas_call(body, S((64, 128), "int32"))
    """
    verdict = check_source(session, tmp_path, source)
    assert verdict.ok and any("less than a byte" in each for each in verdict.unchecked)


def test_a_masked_store_may_be_taller_than_it_is_wide(session, tmp_path):
    source = """
        ARGS = (S((256, 128), "float32"),)
        def body(x_ref, o_ref):
            o_ref[...] = x_ref[...]
            pltpu.store(o_ref, x_ref[...] * 2, mask=x_ref[...] > 0)
        f = pl.pallas_call(body, ARGS[0])
        def reference(x): return jnp.where(x > 0, x * 2, x)
    """
    verdict = check_source(session, tmp_path, source)
    assert verdict.ok and verdict.matches


def test_an_operand_may_be_placed_in_smem(session, tmp_path):
    source = """
        ARGS = (*ARGS, S((1,), "float32"))
        def body(x_ref, gain_ref, o_ref): o_ref[...] = x_ref[...] * gain_ref[0]
        specs = [pl.BlockSpec(), pl.BlockSpec(memory_space=pltpu.SMEM)]
        def f(x, gain):
            placed = pltpu.with_memory_space_constraint(gain, pltpu.SMEM)
            return pl.pallas_call(body, ARGS[0], in_specs=specs)(x, placed)
        def reference(x, gain): return x * gain
    """
    assert check_source(session, tmp_path, source).matches
