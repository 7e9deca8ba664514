"""The transposes around latent attention, whole and in blocks, and the copy into VMEM."""

import jax
from tokamax._src.ops.experimental.mla.kernel import transpose

CHIP = "7x"
ARGS = (jax.ShapeDtypeStruct((32, 16, 128), "bfloat16"),)
AXES = (1, 0, 2)


def call(x):
    (whole,) = transpose.xpose_full(x, transpose_axes=AXES)
    (blocked,) = transpose.xpose_pipeline(x, transpose_axes=AXES, n_tile=16, m_tile=16)
    (copied,) = transpose.pin_vmem_custom_call(x)
    return whole, blocked, copied


def reference(x):
    return x.transpose(AXES), x.transpose(AXES), x
