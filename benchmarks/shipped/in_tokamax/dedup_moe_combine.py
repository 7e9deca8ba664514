"""The last kernel of `dedup_moe` alone: each token's weighted sum of its experts' rows."""

import jax
import jax.numpy as jnp
from tokamax._src.ops.experimental.dedup_moe.io_relayout import output_reduce

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((24, 8, 128), "bfloat16"),
    jax.ShapeDtypeStruct((8, 2), "int32"),
    jax.ShapeDtypeStruct((8, 2), "float32"),
)


def inputs(rng):
    return {"places": rng.permutation(24)[:16].reshape(8, 2)}


def call(rows, places, shares):
    return output_reduce.combine_arrivals(rows, None, places, None, shares, rows.dtype)


def reference(rows, places, shares):
    return jnp.einsum("tk,tkd->td", shares, rows.reshape(24, -1)[places]).astype(rows.dtype)
