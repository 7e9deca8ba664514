"""Four residual streams around two layers: the gates, the fused step between, and the mixing."""

import functools
import itertools

import jax
import jax.numpy as jnp
import numpy as np
from tokamax._src.ops.experimental.mhc_lite import api, common

from ..gradients import differentiable

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((16, 4 * 128), "bfloat16"),
    jax.ShapeDtypeStruct((4 * 128, 32), "float32"),
    jax.ShapeDtypeStruct((32,), "float32"),
)
PERMUTATIONS = np.eye(4, dtype=np.float32)[list(itertools.permutations(range(4)))]


def inputs(rng):
    return {"gates": rng.normal(size=(4 * 128, 32)) / 32, "biases": rng.normal(size=32)}


@differentiable(0, 1, 2)
def call(streams, gates, biases, implementation="mosaic_tpu"):
    fields = {"norm_scale": jnp.ones(4 * 128)}
    for name, columns in {"pre": slice(4), "post": slice(4, 8), "res": slice(8, 32)}.items():
        fields[f"w_{name}"] = gates[:, columns]
        fields[f"b_{name}"] = biases[columns]
        fields[f"alpha_{name}"] = jnp.ones(1)
    weights = common.MhcWeights(**fields)
    # Both layers are the identity.
    x, context = api.mhc_lite_pre(streams, weights, PERMUTATIONS, implementation=implementation)
    x, context = api.mhc_lite_post_and_pre(x, context, weights, PERMUTATIONS)
    return api.mhc_lite_post(x, context)


reference = jax.jit(functools.partial(call, implementation="xla"), static_argnames="backward")
