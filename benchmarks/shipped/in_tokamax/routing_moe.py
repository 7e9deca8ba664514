"""A mixture of experts on one device: a grouped product that gathers its rows, and their sum."""

import jax
from tokamax._src.ops.experimental.fused_moe.reference import fused_moe_reference
from tokamax._src.ops.experimental.routing_moe.layer import monolithic

CHIP = "7x"
MESH = jax.make_mesh((1,), ("d",), (jax.sharding.AxisType.Auto,))
ARGS = (
    jax.ShapeDtypeStruct((16, 1024), "bfloat16"),
    jax.ShapeDtypeStruct((3, 1024, 256), "bfloat16"),
    jax.ShapeDtypeStruct((3, 128, 1024), "bfloat16"),
    jax.ShapeDtypeStruct((16, 3), "float32"),
)


def call(x, up, down, logits):
    return monolithic.gated_routing_moe(
        x,
        logits,
        up,
        down,
        w1_scale=None,
        w2_scale=None,
        w1_bias=None,
        w2_bias=None,
        topk=2,
        renormalize=True,
        mesh=MESH,
        activation="silu",
        scoring_fn="softmax",
        tp_axis=None,
        ep_axis="d",
    )


def reference(x, up, down, logits):
    return fused_moe_reference(x, up, down, logits, topk=2)
