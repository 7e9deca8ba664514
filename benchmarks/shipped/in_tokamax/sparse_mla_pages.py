"""Looks up the page of each selected token, in a table that is wider than one register."""

import jax
from tokamax._src.ops.sparse_mla import pallas_mosaic_tpu_kernel

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((2, 160), "int32"),
    jax.ShapeDtypeStruct((16, 128), "int32"),
    jax.ShapeDtypeStruct((16,), "int32"),
)


def inputs(rng):
    return {
        "table": rng.permutation(320).reshape(2, 160),
        "entries": rng.integers(0, 160, (16, 128)),
        "sequences": [0] * 5 + [1] * 11,
    }


def call(table, entries, sequences):
    return pallas_mosaic_tpu_kernel.gather_page_ids(table.ravel(), entries, sequences, len(table))


def reference(table, entries, sequences):
    return table[sequences[:, None], entries]
