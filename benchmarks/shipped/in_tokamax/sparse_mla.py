"""Latent attention over selected tokens, which the SparseCore gathers from an 8-bit cache."""

import functools

import jax
import numpy as np
from tokamax import ops
from tokamax._src.ops.dsv4_compressor import csa_cache_layout

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((4, 8, 512), "bfloat16"),
    jax.ShapeDtypeStruct((2, 128, 128), "int32"),
    jax.ShapeDtypeStruct((2, 32, 128), "int32"),
    jax.ShapeDtypeStruct((4, 128), "int32"),
    *[jax.ShapeDtypeStruct((2,), "int32")] * 2,
    jax.ShapeDtypeStruct((3,), "int32"),
    jax.ShapeDtypeStruct((8,), "float32"),
    jax.ShapeDtypeStruct((4, 8, 512), "bfloat16"),
    *[jax.ShapeDtypeStruct((4, 8), "float32")] * 2,
)


def inputs(rng):
    values = rng.normal(size=(256, 448)).astype("float8_e4m3fn").view(np.uint8)
    exponents = rng.integers(126, 129, (256, 64), np.uint8)  # scales of 1/2, 1 and 2
    plain = np.hstack([values, exponents]).reshape(2, 128, 4, 128)
    rotary = rng.normal(size=(256, 64)).astype("bfloat16")
    selected = np.array([rng.permutation(256)[:128] for _ in range(4)])
    selected[0, 20:] = -1
    return {
        "plain": csa_cache_layout.slabs_to_words(plain),
        "rotary": csa_cache_layout.encode_rope(rotary).reshape(2, 32, 128),
        "selected": selected,
        "table": np.array([1, 0]),
        "starts": np.array([0, 4]),
        "distribution": np.array([0, 0, 1]),
        "total": rng.uniform(1, 4, (4, 8)),
    }


def call(
    q,
    plain,
    rotary,
    selected,
    table,
    starts,
    distribution,
    sinks,
    weighted,
    total,
    largest,
    implementation="mosaic_tpu",
):
    """`weighted`, `total` and `largest` are the running softmax that a sliding window left."""
    tables, softmax = (selected, table, starts, distribution), (sinks, weighted, total, largest)
    return ops.sparse_mla(
        q, plain, rotary, *tables, *softmax, sm_scale=0.05, implementation=implementation
    )


reference = functools.partial(call, implementation="xla")
