"""Eight queries score two pages of keys, and the SparseCore picks the best 16 for each."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from tokamax._src.ops.lightning_indexer import api

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((8, 4, 128), "float32"),
    jax.ShapeDtypeStruct((8, 4), "float32"),
    jax.ShapeDtypeStruct((2, 32, 4, 256), "uint8"),
    jax.ShapeDtypeStruct((1,), "int32"),
    *[jax.ShapeDtypeStruct((2,), "int32")] * 2,
    jax.ShapeDtypeStruct((3,), "int32"),
)


def inputs(rng):
    # A key is 128 8-bit floats, then the exponent of its scale, then padding.
    cache = np.zeros((2, 32, 4, 256), np.uint8)
    cache[..., :128] = rng.normal(size=(2, 32, 4, 128)).astype(jnp.float8_e4m3fn).view(np.uint8)
    cache[..., 128] = rng.integers(126, 129, (2, 32, 4))
    return {
        "cache": cache,
        "lengths": np.array([200]),
        "pages": np.array([1, 0]),
        "starts": np.array([0, 8]),
        "kinds": np.array([0, 0, 1]),
    }


def call(q, weights, cache, lengths, pages, starts, kinds, implementation="mosaic"):
    best = api.lightning_indexer(
        q, weights, cache, lengths, pages, starts, kinds, k=16, implementation=implementation
    )
    # The SparseCore gives them in no set order.
    return jnp.sort(best)


reference = functools.partial(call, implementation="xla")
