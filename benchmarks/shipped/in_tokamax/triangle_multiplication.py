"""The outgoing update of a square of pairs."""

import jax
import tokamax

from ..gradients import differentiable

CHIP = "v6e"
ARGS = (
    jax.ShapeDtypeStruct((128, 128, 32), "bfloat16"),
    jax.ShapeDtypeStruct((128, 128), "bool"),
    *[jax.ShapeDtypeStruct((32, 2, 32), "bfloat16")] * 2,
    *[jax.ShapeDtypeStruct((32, 32), "bfloat16")] * 2,
    jax.ShapeDtypeStruct((4, 32), "bfloat16"),
)


@differentiable(0, 2)
def call(x, mask, into, gate_in, out, gate_out, norms, implementation="mosaic"):
    return tokamax.triangle_multiplication(
        x,
        mask,
        into / 8,
        gate_in / 8,
        out / 8,
        gate_out / 8,
        *norms,
        "outgoing",
        implementation=implementation,
    )


def reference(x, mask, *weights, backward=False):
    """In bfloat16, XLA's gradients are further from these than the kernel's are."""
    x, *weights = (each.astype("float32") for each in (x, *weights))
    return call(x, mask, *weights, backward=backward, implementation="xla")
