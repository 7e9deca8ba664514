"""Latent attention in a sliding window, for one sequence that decodes and one that prefills."""

import jax
import numpy as np
from tokamax._src.ops.experimental.mla_swa import api, pallas_mosaic_tpu_kernel
from tokamax._src.ops.experimental.mla_swa.reference import encode_kv_tokens

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((8, 8, 512), "bfloat16"),
    jax.ShapeDtypeStruct((8, 512), "bfloat16"),
    jax.ShapeDtypeStruct((2, 256, 4, 128), "uint8"),
    *[jax.ShapeDtypeStruct((2,), "int32")] * 2,
    *[jax.ShapeDtypeStruct((3,), "int32")] * 2,
    jax.ShapeDtypeStruct((8,), "float32"),
)
OPTIONS = {"sliding_window": 16, "logical_page_size": 128, "sm_scale": 0.05}


def inputs(rng):
    tokens = rng.normal(size=(256, 512)).astype("bfloat16")
    return {
        "pages": encode_kv_tokens(tokens).reshape(ARGS[2].shape),
        "lengths": np.array([40, 25]),
        "table": np.array([1, 0]),
        "starts": np.array([0, 1, 8]),
        "distribution": np.array([1, 1, 2]),
    }


def call(q, kv, pages, lengths, table, starts, distribution, sinks):
    return pallas_mosaic_tpu_kernel.mla_sliding_window_ragged_paged_attention(
        *(q, kv, pages, lengths, table, starts, distribution, sinks),
        num_kv_pages_per_block=1,
        num_queries_per_block=(1, 8, 8),
        **OPTIONS,
    )


def reference(*args):
    return api.mla_swa(*args, implementation="xla", **OPTIONS)
