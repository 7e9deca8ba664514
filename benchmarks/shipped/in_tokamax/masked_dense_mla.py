"""Latent attention over an 8-bit cache, so short that every earlier token is selected."""

import functools

import jax
import numpy as np
from tokamax import ops

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((8, 8, 640), "bfloat16"),
    jax.ShapeDtypeStruct((2, 128, 4, 128), "uint8"),
    jax.ShapeDtypeStruct((2, 32, 4, 128), "uint8"),
    jax.ShapeDtypeStruct((2,), "int32"),
    jax.ShapeDtypeStruct((8, 128), "int32"),
    jax.ShapeDtypeStruct((2,), "int32"),
    *[jax.ShapeDtypeStruct((3,), "int32")] * 2,
)


def inputs(rng):
    plain, rotary = (rng.normal(size=each.shape).astype("float8_e4m3fn") for each in ARGS[1:3])
    keys, queries = np.arange(128), np.array([39, *range(18, 25)])
    return {
        "plain": plain.view(np.uint8),
        "rotary": rotary.view(np.uint8),
        "lengths": np.array([40, 25]),
        "selected": np.where(keys <= queries[:, None], keys, -1),
        "table": np.array([1, 0]),
        "starts": np.array([0, 1, 8]),
        "distribution": np.array([1, 1, 2]),
    }


def call(q, plain, rotary, lengths, selected, table, starts, distribution, implementation="mosaic"):
    tables = lengths, selected, table, starts, distribution
    return ops.masked_dense_mla(
        q, plain, rotary, *tables, sm_scale=0.05, implementation=implementation
    )


reference = functools.partial(call, implementation="xla")
