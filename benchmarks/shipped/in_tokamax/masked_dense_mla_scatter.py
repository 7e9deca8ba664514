"""Writes new tokens to their rows of a cache, on the SparseCore."""

import jax
from tokamax._src.ops.masked_dense_mla import scatter_utils

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((64, 128), "uint32"),
    jax.ShapeDtypeStruct((16, 128), "uint32"),
    jax.ShapeDtypeStruct((16,), "int32"),
)


def inputs(rng):
    return {"rows": rng.permutation(64)[:16]}


def call(cache, tokens, rows):
    return scatter_utils.scatter_rows(cache, tokens, rows)


def reference(cache, tokens, rows):
    return cache.at[rows].set(tokens)
