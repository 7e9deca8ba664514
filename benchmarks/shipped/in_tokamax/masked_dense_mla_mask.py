"""Turns each token's selected positions into a row of a mask, on the SparseCore."""

import jax
import numpy as np
from tokamax._src.ops.masked_dense_mla import csa_mask

CHIP = "7x"
ARGS = (jax.ShapeDtypeStruct((32, 8), "int32"),)
LENGTH = 128


def inputs(rng):
    selected = np.array([rng.permutation(LENGTH)[:8] for _ in range(32)])
    selected[::2, 5:] = -1
    return {"selected": selected}


def call(selected):
    return csa_mask.generate_mask_sc(selected, LENGTH)


def reference(selected):
    return (selected[..., None] == np.arange(LENGTH)).any(1).astype("int32")
