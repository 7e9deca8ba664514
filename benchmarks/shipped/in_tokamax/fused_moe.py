"""A mixture of experts with two experts on each of two devices, and its router."""

import functools

import jax
from tokamax._src.ops.experimental.fused_moe import api

CHIP = "7x"
MESH = jax.make_mesh((2,), ("d",), (jax.sharding.AxisType.Auto,))
SPLIT = jax.NamedSharding(MESH, jax.P("d"))
ARGS = (
    jax.ShapeDtypeStruct((16, 1024), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((4, 1024, 256), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((4, 128, 1024), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((16, 4), "float32", sharding=SPLIT),
)


def call(x, up, down, logits, implementation="mosaic_tpu"):
    return api.fused_moe(x, up, down, logits, topk=2, mesh=MESH, implementation=implementation)


reference = functools.partial(call, implementation="xla")
