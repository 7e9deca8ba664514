"""Latent attention for one sequence that decodes and one that prefills, and their schedules."""

import jax
import jax.numpy as jnp
import numpy as np
from tokamax._src.ops.experimental.mla import api, pallas_mosaic_tpu

CHIP = "7x"
ARGS = (
    *[jax.ShapeDtypeStruct((16, 16, 128), "bfloat16")] * 2,
    *[jax.ShapeDtypeStruct((16, 128), "bfloat16")] * 2,
    jax.ShapeDtypeStruct((2, 256, 128), "bfloat16"),
    *[jax.ShapeDtypeStruct((2,), "int32")] * 2,
    *[jax.ShapeDtypeStruct((3,), "int32")] * 2,
)
BLOCKS = pallas_mosaic_tpu.Config(
    decode_num_kv_pages_per_block=1, decode_batch_size=1, prefill_num_queries_per_block=8
)


def inputs(rng):
    return {
        "lengths": np.array([40, 25]),
        "table": np.array([1, 0]),
        "starts": np.array([0, 1, 16]),
        "distribution": np.array([1, 1, 2]),
    }


def call(q, q_rotary, kv, k_rotary, pages, lengths, table, starts, distribution):
    attend = pallas_mosaic_tpu.PallasTpuMultiHeadLatentAttention(config=BLOCKS)
    tables = lengths, table, starts, distribution
    out, pages = attend(q, q_rotary, kv, k_rotary, pages, *tables, sm_scale=0.1)
    return out, _tokens_in(pages, lengths, table)


def reference(*args):
    # The kernel keeps its logits in float32, whatever it is told.
    out, pages = api.multi_head_latent_attention(
        *args, sm_scale=0.1, s_dtype=np.float32, implementation="xla"
    )
    return out, _tokens_in(pages, *args[5:7])


def _tokens_in(pages, lengths, table):
    """The kernel also writes past a sequence's end, where tokamax's own test does not look."""
    return jnp.where(jnp.arange(pages.shape[-1]) < lengths[:, None, None], pages[table], 0)
