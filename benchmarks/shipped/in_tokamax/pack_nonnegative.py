"""Moves the indices of each row ahead of its -1s, on the SparseCore."""

import jax
import jax.numpy as jnp
from tokamax._src.ops.lightning_indexer.kernel import dcp_sc_compact

CHIP = "7x"
ARGS = (jax.ShapeDtypeStruct((32, 128), "int32"),)


def inputs(rng):
    return {"indices": rng.integers(-1000, 1000, (32, 128)).clip(min=-1)}


def call(indices):
    return dcp_sc_compact.pack_nonnegative(indices)


def reference(indices):
    return jnp.take_along_axis(indices, jnp.argsort(indices < 0, stable=True), axis=1)
