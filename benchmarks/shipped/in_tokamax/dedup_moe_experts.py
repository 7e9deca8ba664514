"""The main kernel of `dedup_moe` alone, built for tokens that have all arrived.

The interpreter cannot run the layer's own exchange, so here every device is given every token.
"""

import jax
import jax.numpy as jnp
from tokamax._src.ops.experimental.dedup_moe import WeightFormat
from tokamax._src.ops.experimental.dedup_moe.fused_kernel import kernel
from tokamax._src.ops.experimental.fused_moe import host
from tokamax._src.ops.experimental.fused_moe.reference import fused_moe_reference

CHIP = "7x"
DEVICES, EACH, WIDTH, TILE = 4, 8, 1024, 128
TOKENS = DEVICES * EACH
MESH = jax.make_mesh((DEVICES,), ("d",), (jax.sharding.AxisType.Auto,))
SPLIT = jax.NamedSharding(MESH, jax.P("d"))
# A device has one expert, and a token goes to one.
ARGS = (
    jax.ShapeDtypeStruct((TOKENS, WIDTH), "bfloat16"),
    jax.ShapeDtypeStruct((DEVICES, WIDTH, 256), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((DEVICES, 128, WIDTH), "bfloat16", sharding=SPLIT),
    jax.ShapeDtypeStruct((TOKENS, 1), "int32"),
)


def inputs(rng):
    return {"chosen": rng.integers(DEVICES, size=(TOKENS, 1))}


def on_device(x, up, down, chosen):
    me, sizes = jax.lax.axis_index("d"), {"e_total": DEVICES, "ep": DEVICES}
    stride = host.ragged_stride_bound(TOKENS, 1, DEVICES, TILE)
    plan = host.build_routing_tables(
        chosen, t_local=EACH, block=EACH, tile_m=TILE, shard_stride=stride, **sizes
    )
    blocks = host.shard_transport_tables_in_blocks(plan, me, **sizes)
    pushes = host.shard_push_tables_in_rows(plan, me, **sizes)
    rows, starts = host.shard_expert_slabs(plan, me, **sizes)
    tokens = host.shard_token_gather(plan, me, shard_stride=stride)
    experts = kernel.build_fused_ep_moe_kernel(
        g_local=1,
        capacity=TILE,
        hidden=WIDTH,
        inter=128,
        ep=DEVICES,
        weight_format=WeightFormat.BF16,
        ragged_rows_alloc=stride,
        waves=1,
        wait_for_exchange=False,
    )
    arrivals, _ = experts(
        tables=(*blocks[:3], blocks[5], pushes[0]),
        token_gather=jnp.pad(tokens, (0, host.token_gather_window_rows(TILE))),
        expert_rows=rows,
        expert_base=starts,
        act_q_gathered=x,
        act_scales=None,
        w1=up,
        w2=down,
        w1s=None,
        w2s=None,
        recv_rows=EACH + host.ROWBLK * DEVICES,  # each expert's rows are padded to whole blocks
        visit=jnp.array([0]),
        counts=host.shard_count_vector(plan, rows, me, **sizes),
        rank=me.reshape(1, 1),
    )
    return arrivals[plan.arrival_row.reshape(DEVICES, EACH)[me]].reshape(EACH, WIDTH)


def call(x, up, down, chosen):
    specs = jax.P(), jax.P("d"), jax.P("d"), jax.P()
    mapped = jax.shard_map(
        on_device, mesh=MESH, in_specs=specs, out_specs=jax.P("d"), check_vma=False
    )
    return mapped(x, up, down, chosen)


def reference(x, up, down, chosen):
    return fused_moe_reference(x, up, down, topk_weights=jnp.ones(chosen.shape), topk_ids=chosen)
