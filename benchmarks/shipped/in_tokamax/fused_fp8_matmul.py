"""A product that rounds its left operand to 8-bit floats inside the kernel."""

import jax
from tokamax._src.ops.experimental.fused_fp8_matmul import base, pallas_mosaic_tpu

from ..gradients import differentiable

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((128, 256), "bfloat16"),
    jax.ShapeDtypeStruct((256, 128), "bfloat16"),
)


@differentiable(0, 1)
def call(x, weights):
    return pallas_mosaic_tpu.PallasMosaicTpuFusedFp8Matmul()(x, weights)


@differentiable(0, 1)
def reference(x, weights):
    return base.FusedFp8Matmul()(x, weights)
