"""A mixture of experts whose copies between devices start in one kernel and end in others."""

import jax
from tokamax._src.ops.experimental import dedup_moe
from tokamax._src.ops.experimental.fused_moe.reference import fused_moe_reference

CHIP = "7x"
MESH = jax.make_mesh((4,), ("d",), (jax.sharding.AxisType.Auto,))
SPLIT = jax.NamedSharding(MESH, jax.P("d"))
ARGS = (
    jax.ShapeDtypeStruct((32, 1024), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((4, 1024, 256), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((4, 128, 1024), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((32, 4), "float32", sharding=SPLIT),
)


def call(x, up, down, logits):
    return dedup_moe.dedup_ep_moe(
        x,
        up,
        down,
        None,
        None,
        logits,
        topk=2,
        renormalize=True,
        mesh=MESH,
        capacity=128,
        weight_format=dedup_moe.WeightFormat.BF16,
        waves=1,
    )


def reference(x, up, down, logits):
    return fused_moe_reference(x, up, down, logits, topk=2)
