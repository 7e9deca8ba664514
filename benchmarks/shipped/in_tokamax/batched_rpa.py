"""Paged attention for one sequence that decodes and one that prefills, and their schedules."""

import jax
import numpy as np
from tokamax import ops
from tokamax._src.ops.batched_rpa.api import BlockSizes

CHIP = "v6e"
ARGS = (
    jax.ShapeDtypeStruct((16, 2, 128), "bfloat16"),
    *[jax.ShapeDtypeStruct((16, 1, 128), "bfloat16")] * 2,
    jax.ShapeDtypeStruct((2, 128, 1, 2, 128), "bfloat16"),
    *[jax.ShapeDtypeStruct((2,), "int32")] * 2,
    *[jax.ShapeDtypeStruct((3,), "int32")] * 2,
)


def inputs(rng):
    return {
        "lengths": np.array([40, 25]),
        "table": np.array([1, 0]),
        "starts": np.array([0, 1, 16]),
        "distribution": np.array([1, 1, 2]),
    }


def call(q, k, v, pages, lengths, table, starts, distribution):
    return ops.batched_ragged_paged_attention(
        *(q, k, v, pages, lengths, table, starts, distribution),
        sm_scale=0.1,
        decode_block_sizes=BlockSizes(bq_sz=1, bq_c_sz=1, bkv_sz=128, batch_size=1),
        prefill_block_sizes=BlockSizes(bq_sz=16, bq_c_sz=16, bkv_sz=128, batch_size=1),
        implementation="mosaic_tpu",
    )


def reference(*args):
    return ops.batched_ragged_paged_attention(*args, sm_scale=0.1, implementation="reference")
