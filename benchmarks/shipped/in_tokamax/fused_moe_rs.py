"""A mixture of experts on two devices, whose kernel sends each row to its token's device."""

import jax
from tokamax._src.ops.experimental import fused_moe_rs
from tokamax._src.ops.experimental.fused_moe.reference import fused_moe_reference

CHIP = "7x"
MESH = jax.make_mesh((1, 2), ("data", "model"), (jax.sharding.AxisType.Auto,) * 2)
SPLIT = jax.NamedSharding(MESH, jax.P("model"))
ARGS = (
    jax.ShapeDtypeStruct((16, 2048), "bfloat16"),
    jax.ShapeDtypeStruct((2, 2048, 512), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((2, 256, 2048), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((16, 2), "float32"),
)


def call(x, up, down, logits):
    return fused_moe_rs.fused_moe_func_rs(
        x,
        up,
        down,
        w1_scale=None,
        w2_scale=None,
        w1_bias=None,
        w2_bias=None,
        gating_output=logits,
        topk=2,
        renormalize=True,
        mesh=MESH,
        activation="silu",
        scoring_fn="softmax",
    )


def reference(x, up, down, logits):
    return fused_moe_reference(x, up, down, logits, topk=2)
