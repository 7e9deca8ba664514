"""A copy that one kernel starts and another waits for."""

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
