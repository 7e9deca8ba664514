"""Moves the indices of each row ahead of its -1s, by a bitonic sort on the TensorCore."""

import jax
from tokamax._src.ops.lightning_indexer.kernel import tc_topk

from . import pack_nonnegative

CHIP = "7x"
ARGS = (jax.ShapeDtypeStruct((8, 128), "int32"),)
reference = pack_nonnegative.reference


def inputs(rng):
    return {"indices": rng.integers(-1000, 1000, (8, 128)).clip(min=-1)}


def call(indices):
    return tc_topk.pack_nonnegative_tc(indices)
