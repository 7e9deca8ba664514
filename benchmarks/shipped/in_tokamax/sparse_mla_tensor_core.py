"""Sparse latent attention with no SparseCore, which tokamax itself picks for chips after 7x.

Four queries reuse the cache enough for the kernel to keep all of it in VMEM.
"""

from tokamax._src.ops.sparse_mla import pallas_mosaic_tpu_tc_kernel

from shipped.in_tokamax import sparse_mla

CHIP = "7x"
ARGS, inputs, reference = sparse_mla.ARGS, sparse_mla.inputs, sparse_mla.reference


def call(q, plain, rotary, selected, table, starts, distribution, sinks, weighted, total, largest):
    tables, softmax = (selected, table, starts, distribution), (sinks, weighted, total, largest)
    return pallas_mosaic_tpu_tc_kernel.sparse_ragged_paged_attention(
        q, plain, rotary, *tables, *softmax, sm_scale=0.05
    )
