"""Sixteen tokens' states, pooled into four 8-bit records of a paged cache."""

import functools

import jax
import numpy as np
from tokamax._src.ops.dsv4_compressor import api

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((5, 64, 128), "int32"),
    jax.ShapeDtypeStruct((5, 16, 128), "int32"),
    *[jax.ShapeDtypeStruct((4,), "int32")] * 2,
    jax.ShapeDtypeStruct((5,), "int32"),
    jax.ShapeDtypeStruct((4,), "int32"),
    jax.ShapeDtypeStruct((512,), "float32"),
    jax.ShapeDtypeStruct((16, 64), "float32"),
)


def inputs(rng):
    # Four pages hold the float32 states of four tokens each, and the fifth takes the records.
    return {
        "cache": rng.standard_normal((5, 64, 128), np.float32).view(np.int32),
        "positions": np.array([3, 7, 11, 15]),
        "requests": np.zeros(4, np.int32),
        "pages": np.array([2, 0, 3, 1, 4]),
        "slots": 4 * 64 + np.arange(4),
    }


def call(cache, rope, positions, requests, pages, slots, gain, angles, implementation="mosaic_tpu"):
    return api.dsv4_compressor(
        cache,
        positions,
        pages,
        requests,
        slots,
        gain,
        cos_sin_cache=angles,
        block_table_stride=5,
        state_block_size=4,
        compress_ratio=4,
        overlap=True,
        rope_cache=rope,
        implementation=implementation,
    )


reference = functools.partial(call, implementation="xla")
