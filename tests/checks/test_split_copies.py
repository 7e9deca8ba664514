"""Copies that the interpreter misjudges: between kernels, of no rows, and beside other accesses."""

import pytest

from cases import check_source


def test_a_semaphore_between_kernels_is_named_as_what_the_interpreter_lacks(session, tmp_path):
    source = """
        HBM, SEMAPHORE = (pl.BlockSpec(memory_space=each) for each in (pl.ANY, pltpu.SEMAPHORE))
        def start(x_ref, o_ref, done): pltpu.make_async_copy(x_ref, o_ref, done).start()
        def end(x_ref, y_ref, done, o_ref): pltpu.make_async_copy(x_ref, y_ref, done).wait()
        def f(x):
            y, done = pl.pallas_call(start, (ARGS[0], pltpu.SemaphoreType.DMA(())),
                in_specs=[HBM], out_specs=(HBM, SEMAPHORE))(x)
            return pl.pallas_call(end, ARGS[0], in_specs=[HBM, HBM, SEMAPHORE], out_specs=HBM,
                input_output_aliases={1: 0})(x, y, done)
        def reference(x): return x
    """
    verdict = check_source(session, tmp_path, source)
    assert verdict.ok and not verdict.matches
    assert "a semaphore that one kernel hands to another" in verdict.message


@pytest.mark.parametrize(("rows", "rules"), [(0, []), (8, ["races"])])
def test_a_copy_races_with_a_store_only_if_it_has_rows(session, tmp_path, rows, rules):
    source = f"""
        ARGS = (S((16, 128), "float32"), S((1,), "int32"))
        def inputs(rng): return {{1: jnp.array([{rows}])}}
        def body(x_ref, rows_ref, o_ref, done):
            part = pl.ds(8, rows_ref[0])
            copy = pltpu.make_async_copy(x_ref.at[part], o_ref.at[part], done)
            copy.start()
            o_ref[:8], o_ref[8:] = x_ref[:8], x_ref[8:]
            copy.wait()
        f = pl.pallas_call(body, ARGS[0], scratch_shapes=[pltpu.SemaphoreType.DMA],
            in_specs=[pl.BlockSpec(), pl.BlockSpec(memory_space=pltpu.SMEM)])
        def reference(x, rows): return x
    """
    verdict = check_source(session, tmp_path, source)
    assert "reference" in verdict.checked and [each.rule for each in verdict.errors] == rules


@pytest.mark.parametrize(
    ("start", "between", "rules"),
    [(16, "pass", []), (8, "pass", ["races"]), (8, "first.wait()", [])],
    ids=["apart", "overlapping", "one after the other"],
)
def test_two_copies_in_flight_race_if_they_share_rows(session, tmp_path, start, between, rules):
    source = f"""
        ARGS = (S((32, 128), "float32"),)
        def body(x_ref, o_ref, done):
            first = pltpu.async_copy(x_ref.at[:16], o_ref.at[:16], done.at[0])
            {between}
            pltpu.async_copy(x_ref.at[{start}:], o_ref.at[{start}:], done.at[1]).wait()
            {"first.wait()" if between == "pass" else "pass"}
        f = pl.pallas_call(body, ARGS[0], scratch_shapes=[pltpu.SemaphoreType.DMA((2,))])
        def reference(x): return x
    """
    verdict = check_source(session, tmp_path, source)
    assert "reference" in verdict.checked and [each.rule for each in verdict.errors] == rules


def test_a_copy_on_a_regular_semaphore_is_unchecked(session, tmp_path):
    source = """
        def body(x_ref, o_ref, done):
            pltpu.make_async_copy(x_ref, o_ref, done).start()
            pl.semaphore_wait(done, 64)
        f = pl.pallas_call(body, ARGS[0], scratch_shapes=[pltpu.SemaphoreType.REGULAR])
    """
    verdict = check_source(session, tmp_path, source)
    assert verdict.ok and any("regular semaphore" in each for each in verdict.unchecked)


def test_a_wait_for_no_rows_needs_no_copy(session, tmp_path):
    source = """
        ARGS = (S((16, 128), "float32"), S((1,), "int32"))
        def inputs(rng): return {1: jnp.array([0])}
        def body(x_ref, rows_ref, o_ref, done):
            part = o_ref.at[pl.ds(0, rows_ref[0])]
            pltpu.make_async_copy(part, part, done).wait()
            o_ref[...] = x_ref[...]
        f = pl.pallas_call(body, ARGS[0], scratch_shapes=[pltpu.SemaphoreType.DMA],
            in_specs=[pl.BlockSpec(), pl.BlockSpec(memory_space=pltpu.SMEM)])
        def reference(x, rows): return x
    """
    verdict = check_source(session, tmp_path, source)
    assert verdict.matches and "for races" not in verdict.message


@pytest.mark.parametrize(("row", "rules"), [(1, []), (2, ["races"])])
def test_a_strided_store_races_only_with_a_copy_to_its_rows(session, tmp_path, row, rules):
    source = f"""
        ARGS = (S((16, 128), "float32"),)
        def body(x_ref, o_ref, done):
            o_ref[1::2] = x_ref[1::2]
            copy = pltpu.async_copy(x_ref.at[{row}:{row + 1}], o_ref.at[{row}:{row + 1}], done)
            o_ref[::2] = x_ref[::2]
            copy.wait()
        f = pl.pallas_call(body, ARGS[0], scratch_shapes=[pltpu.SemaphoreType.DMA])
        def reference(x): return x
    """
    verdict = check_source(session, tmp_path, source)
    assert "for races in the interpreter" not in verdict.message
    assert [each.rule for each in verdict.errors] == rules
