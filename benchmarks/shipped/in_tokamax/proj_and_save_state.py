"""A projection of eight tokens, each written to its own rows of a paged cache."""

import functools

import jax
import numpy as np
from tokamax._src.ops.proj_and_save_state import api

CHIP = "v6e"
ARGS = (
    jax.ShapeDtypeStruct((8, 128), "float32"),
    jax.ShapeDtypeStruct((128, 512), "float32"),
    jax.ShapeDtypeStruct((4, 256), "float32"),
    *[jax.ShapeDtypeStruct((8,), "int32")] * 2,
    jax.ShapeDtypeStruct((2, 32, 128), "float32"),
)


def inputs(rng):
    # A token's 512 values take four rows.
    return {"positions": np.arange(8), "rows": 4 * rng.permutation(16)[:8]}


def call(x, weights, embeddings, positions, rows, cache, implementation="mosaic_tpu"):
    # The cache holds the bits of floats, which are compared as floats.
    words = api.proj_and_save_state(
        x,
        weights,
        embeddings,
        positions,
        rows,
        cache.view("int32"),
        compress_ratio=4,
        implementation=implementation,
    )
    return words.view("float32")


reference = functools.partial(call, implementation="xla")
