"""A gated delta rule, in two chunks."""

import functools

import jax
from tokamax._src.ops.experimental.gdn2 import api
from tokamax._src.ops.experimental.gdn2.pallas_mosaic_tpu_bwd_kernel import gdn2_pallas_bwd
from tokamax._src.ops.experimental.gdn2.pallas_mosaic_tpu_kernel import gdn2_pallas_fwd

from ..gradients import differentiable

CHIP = "v6e"
ARGS = (jax.ShapeDtypeStruct((1, 128, 1, 128), "float32"),) * 6


# The public function has no gradient: tokamax writes the residuals as JSON, and fails because
# they are typed `Any`. So the two kernels' own entry points are paired here.
@jax.custom_vjp
def kernels(*operands):
    return api.gated_delta_net_2(*operands, implementation="mosaic")[0]


def forward(*operands):
    (out, _), saved = gdn2_pallas_fwd(*operands, return_residuals=True)
    return out, (operands, saved)


def backward(residuals, cotangent):
    operands, (inverses, solved, states) = residuals
    return gdn2_pallas_bwd(
        *operands, cotangent, a_mat_c=inverses, merged_out_c=solved, s_in_c=states
    )[:6]


kernels.defvjp(forward, backward)
in_xla = jax.jit(functools.partial(api.gated_delta_net_2, implementation="xla"))


def in_range(q, k, v, decay, erase, write):
    return q, k / 16, v, -jax.nn.sigmoid(decay) / 8, jax.nn.sigmoid(erase), jax.nn.sigmoid(write)


@differentiable(0, 1, 2, 3, 4, 5)
def call(q, k, v, decay, erase, write):
    return kernels(*in_range(q, k, v, decay, erase, write))


@differentiable(0, 1, 2, 3, 4, 5)
def reference(q, k, v, decay, erase, write):
    return in_xla(*in_range(q, k, v, decay, erase, write))[0]
