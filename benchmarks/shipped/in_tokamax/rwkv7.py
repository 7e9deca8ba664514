"""A recurrence with a decay for each channel, in two chunks."""

import functools

import jax
import jax.numpy as jnp
from tokamax._src.ops.experimental.rwkv7 import api

from ..gradients import differentiable

CHIP = "v6e"
ARGS = (jax.ShapeDtypeStruct((1, 128, 1, 128), "float32"),) * 6


@differentiable(0, 1, 2, 3, 4, 5)
def call(q, k, v, erased, rate, decay, implementation="mosaic"):
    # The state loses a share of what it holds along a unit vector, so it cannot grow by that.
    unit = erased * jax.lax.rsqrt(jnp.sum(erased**2, axis=-1, keepdims=True) + 1e-6)
    return api.rwkv7_delta_rule(
        q,
        k / 16,
        v,
        -unit,
        unit * jax.nn.sigmoid(rate),
        -jax.nn.sigmoid(decay) / 8,
        implementation=implementation,
    )


# Without `jit`, its scan is compiled again for each set of edge values.
reference = jax.jit(functools.partial(call, implementation="xla"), static_argnames="backward")
