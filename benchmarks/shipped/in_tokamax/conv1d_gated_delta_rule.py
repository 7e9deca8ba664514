"""A convolution fused with a gated delta rule: one decode step, and a prefill of two tiles."""

import functools

import jax
import numpy as np
from tokamax._src.ops.causal_conv1d_gated_delta_rule import api

CHIP = "v6e"
ARGS = (
    jax.ShapeDtypeStruct((32, 3 * 128), "float32"),
    *[jax.ShapeDtypeStruct((32, 1), "float32")] * 2,
    jax.ShapeDtypeStruct((3, 3, 3 * 128), "float32"),
    jax.ShapeDtypeStruct((3, 1, 128, 128), "float32"),
    jax.ShapeDtypeStruct((3 * 128, 1, 4), "float32"),
    jax.ShapeDtypeStruct((3 * 128,), "float32"),
    *[jax.ShapeDtypeStruct((1,), "float32")] * 2,
    jax.ShapeDtypeStruct((3,), "int32"),
    jax.ShapeDtypeStruct((2,), "int32"),
    jax.ShapeDtypeStruct((3,), "int32"),
    jax.ShapeDtypeStruct((2,), "int32"),
)


def inputs(rng):
    return {
        "starts": np.array([0, 1, 32]),
        "slots": np.array([2, 1]),
        "kinds": np.array([1, 2, 2]),
        "lengths": np.array([9, 31]),
    }


def run(op, *args):
    return op(*args, n_kq=1, n_v=1, d_k=128, d_v=128, kernel_size=4)


def call(qkv, b, a, window, state, taps, bias, a_log, dt_bias, starts, slots, kinds, lengths):
    op = functools.partial(api.IMPLEMENTATIONS["mosaic_tpu"], mixed_tile_size=16)
    return run(
        op, qkv, b, a, window, state, taps, bias, a_log, dt_bias, starts, slots, kinds, lengths
    )


reference = functools.partial(run, api.IMPLEMENTATIONS["xla"])
