"""Each op that is rewritten for the open passes, and those that cannot be."""

import pytest

from sites import SAMPLES
from sublane import Gap
from sublane.capture.installation import installed_versions

NEWER = not installed_versions().jax.startswith("0.10.")


@pytest.fixture
def probe(session):
    return lambda body, *args, **keywords: session.kernel(
        SAMPLES / "probe.py", *args, body=body, compiler="open", **keywords
    )


def rewritten(k):
    return [(each.op, each.count) for each in k.vregs.rewrites]


def test_a_plain_kernel_is_left_as_it_is(probe):
    assert rewritten(probe("o[...] = x[...] + 1")) == []


def test_a_logistic_is_spelled_out(probe):
    k = probe("o[...] = jax.nn.sigmoid(x[...])")
    assert rewritten(k) == [("tpu.logistic", 1)] * NEWER
    quotient = k.stage("deserialization").op("divf")
    one, total = quotient.operands
    assert "dense<1.0" in one.text or one.kind == "broadcast"
    assert total.kind == "addf" and total.operands[1].kind == "exp"
    assert total.operands[1].operands[0].kind == "negf"
    assert k.vregs.count("exp") == 2 and quotient.origin == k.mosaic.op("*store").origin


@pytest.mark.parametrize(("name", "kind"), [("sum", "add"), ("max", "maximumf")])
def test_a_reduction_to_a_scalar_keeps_its_kind(probe, name, kind):
    k = probe(f"o[...] = x[...] + x[...].{name}()")
    assert rewritten(k) == [("vector.multi_reduction", 1)] * NEWER
    reduction = k.stage("deserialization").op("multi_reduction")
    assert f"<{kind}>" in reduction.text and "[1, 2]" in reduction.text
    assert reduction.type == "vector<1xf32>" and k.vregs.count("all_reduce") == 2


def test_a_narrow_reduction_to_a_scalar_is_laid_out_if_it_lowers(probe):
    k = probe("o[...] = x[...] + x[...].astype('bfloat16').max()")
    assert k.vregs.count("all_reduce") == 2 if NEWER else k.laid_out.failure.stage == "lower"


def test_a_wait_keeps_its_semaphore_and_the_ends_of_its_copy(probe):
    k = probe("pltpu.sync_copy(x, s[0]); o[...] = x[...]", scratch="[pltpu.VMEM((16, 128), 'f4')]")
    assert rewritten(k) == [("tpu.wait_dma", 1)] * NEWER
    module = k.stage("deserialization")
    start, wait = module.op("enqueue_dma"), module.op("wait_dma2")
    source, target, semaphore = (op.text.split(":")[0] for op in start.operands)
    assert [op.text.split(":")[0] for op in wait.operands] == [semaphore, source, target]


@pytest.mark.parametrize("rows", [3, 12])
def test_a_copy_into_a_padded_buffer_is_not_refused(probe, rows):
    body = f"pltpu.sync_copy(x.at[:{rows}], s[0]); o[:{rows}] = s[0][...]"
    k = probe(body, scratch=f"[pltpu.VMEM(({rows}, 128), 'f4')]")
    assert ("tpu.enqueue_dma", 1) in rewritten(k)
    assert [op.type.shape for op in k.vregs.op("enqueue_dma").operands[:2]] == [(rows, 128)] * 2


def test_two_new_axes_come_one_at_a_time(probe):
    k = probe("o[...] = x[...] * x[0, 0].reshape(128, 1, 1)", "f32[128,8,128]")
    assert rewritten(k) == [("vector.shape_cast", 1)] and k.vregs.count("mulf") == 128
    spread = k.stage("deserialization").op("mulf").operands[1].operands[0]
    assert (spread.type.shape, spread.operands[0].type.shape) == ((128, 1, 128), (128, 128))


def test_a_ref_with_no_axis_gets_one(probe):
    k = probe("s[0][...] = i; o[...] = x[...] + s[0][...]", scratch="[pltpu.SMEM((), 'int32')]")
    assert rewritten(k) == [("func.func", 1)]
    assert k.stage("deserialization").arguments[-1].type.shape == (1,)
    assert k.vregs.count("memref.load") == k.vregs.count("memref.store") == 1


def test_a_revisit_mode_is_dropped_and_the_rest_of_the_window_stays(probe):
    mode = "pl.Buffered(1, revisit=pl.RevisitMode.ANY)"
    k = probe(
        "o[...] = x[...]", spec=f"pl.BlockSpec((8, 128), lambda i: (i, 0), pipeline_mode={mode})"
    )
    assert "revisit_mode" in k.mosaic.text and rewritten(k) == [("func.func", 1)]
    assert (
        "revisit_mode" not in k.vregs.text and "window_bounds = array<i64: 8, 128>" in k.vregs.text
    )


def test_a_value_for_the_profiler_is_left_out(probe):
    k = probe("pltpu.trace_value('step', i); o[...] = x[...]")
    assert rewritten(k) == [("tpu.trace_value", 1)] and "trace_value" not in k.vregs.text


def test_a_hint_on_a_ref_is_left_out(probe):
    k = probe("o[...] = pltpu.annotate(x, no_store=True)[...] + 1")
    if not NEWER:
        assert "has no attribute 'annotate'" in k.laid_out.failure.message
        return
    assert "tpu.annotate" in k.mosaic.text and rewritten(k) == [("tpu.annotate", 1)]
    assert "tpu.annotate" not in k.vregs.text and k.vregs.count("addf") == 2


@pytest.mark.parametrize(
    ("body", "op"),
    [
        ("o[...] = jax.lax.reduce_precision(x[...], 8, 7)", "tpu.reduce_precision"),
        ("o[...] = jnp.dot(x[...], x[...], precision='high')", "tpu.matmul"),
    ],
)
def test_what_has_no_older_form_is_a_gap_that_names_the_op(probe, session, body, op):
    k = probe(body, "f32[128,128]")
    if not NEWER:
        assert k.laid_out.failure.stage == "lower"
        return
    with pytest.raises(Gap, match=rf"too new for the open passes .* the op {op}\b"):
        _ = k.vregs
    verdict = session.check(k)
    assert verdict.ok and any(op in sentence for sentence in verdict.unchecked)
