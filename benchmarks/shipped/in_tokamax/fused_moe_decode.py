"""Routed experts, a shared expert and the all-reduce in one kernel, on two devices."""

import jax
import jax.numpy as jnp
from tokamax._src.ops.experimental.fused_moe_decode import api

CHIP = "7x"
MESH = jax.make_mesh((2,), ("d",))
SPLIT = jax.NamedSharding(MESH, jax.P("d"))
# Each device has three experts: two routed ones, and last its part of the shared one.
ARGS = (
    jax.ShapeDtypeStruct((16, 512), "bfloat16"),
    jax.ShapeDtypeStruct((6, 512, 256), "float8_e4m3fn", sharding=SPLIT),
    jax.ShapeDtypeStruct((6, 128, 512), "float8_e4m3fn", sharding=SPLIT),
    jax.ShapeDtypeStruct((6, 256), "float32", sharding=SPLIT),
    jax.ShapeDtypeStruct((6, 512), "float32", sharding=SPLIT),
    jax.ShapeDtypeStruct((16, 2), "float32"),
    jax.ShapeDtypeStruct((16, 2), "int32"),
)


def inputs(rng):
    return {"chosen": rng.random((16, 4)).argsort()[:, :2]}


def on_device(x, up, down, up_scale, down_scale, shares, chosen):
    rank = jax.lax.axis_index("d")
    routed = up[:2], down[:2], up_scale[:2], down_scale[:2]
    shared = up[2], up_scale[2], down[2], down_scale[2]
    return api.fused_moe_decode(
        jnp.atleast_1d(rank),
        x,
        *routed,
        *shared,
        shared_gate_weight=None,
        topk_weights=shares,
        topk_ids=chosen,
        n_ranks=2,
        expert_start=2 * rank,
        implementation="mosaic_tpu",
    )


def call(x, up, down, up_scale, down_scale, shares, chosen):
    """Gives both devices' copies of the result."""
    mapped = jax.shard_map(on_device, mesh=MESH, out_specs=jax.P("d"), check_vma=False)
    return mapped(x, up, down, up_scale, down_scale, shares, chosen)


def times(rows, weights):
    """Rounds each row to 8 bits as the kernel does, which tokamax's own reference leaves out."""
    step = jnp.abs(rows).max(-1, keepdims=True).clip(1e-30) / 448
    rounded = (rows * (1 / step)).astype(weights.dtype)
    return jnp.matmul(rounded, weights, preferred_element_type="float32") * step


@jax.jit  # so that it divides as the kernel does, and ties round the same way
def reference(x, up, down, up_scale, down_scale, shares, chosen):
    routed = jnp.einsum("tk,tke->et", shares.astype(x.dtype), jax.nn.one_hot(chosen, 4))
    share = jnp.insert(routed, jnp.array([2, 4]), 1, axis=0)[..., None]
    gate, value = jnp.split(times(x.astype("float32"), up) * up_scale[:, None], 2, -1)
    each = times(jax.nn.silu(gate) * value * share, down) * down_scale[:, None]
    return jnp.tile(each.sum(0), (2, 1)).astype(x.dtype)
