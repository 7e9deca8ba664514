"""Gated attention over slots, in two chunks."""

import functools

import jax
from tokamax._src.ops.experimental.raven import api
from tokamax._src.ops.experimental.raven.pallas_mosaic_tpu_bwd_kernel import raven_pallas_bwd
from tokamax._src.ops.experimental.raven.pallas_mosaic_tpu_kernel import raven_pallas_fwd

from ..gradients import differentiable

CHIP = "v6e"
ARGS = (jax.ShapeDtypeStruct((1, 128, 1, 128), "float32"),) * 5


# The public function has no gradient: tokamax writes the residuals as JSON, and fails because
# they are typed `Any`. So the kernels' own entry points are paired here.
@jax.custom_vjp
def kernels(*operands):
    return api.raven_gsa(*operands, implementation="mosaic")[0]


def forward(*operands):
    (out, _), saved = raven_pallas_fwd(*operands, return_residuals=True)
    return out, (operands, saved)


def backward(residuals, cotangent):
    operands, (key_states, weights, value_states) = residuals
    return raven_pallas_bwd(
        *operands, cotangent, s1_in_c=key_states, qv=weights, s2_in_c=value_states
    )[:5]


kernels.defvjp(forward, backward)
in_xla = jax.jit(functools.partial(api.raven_gsa, implementation="xla"))


def in_range(q, k, slots, decay, v):
    return q, k, jax.nn.sigmoid(slots) / 8, -jax.nn.sigmoid(decay) / 8, v


@differentiable(0, 1, 2, 3, 4)
def call(q, k, slots, decay, v):
    return kernels(*in_range(q, k, slots, decay, v))


@differentiable(0, 1, 2, 3, 4)
def reference(q, k, slots, decay, v):
    return in_xla(*in_range(q, k, slots, decay, v))[0]
