"""The lightning indexer for chips with a small SparseCore: one kernel both scores and picks."""

from tokamax._src.ops.lightning_indexer import api
from tokamax._src.ops.lightning_indexer.kernel.tc_streamindex_topk import tc_streamindex_topk

from . import lightning_indexer

CHIP = "7x"
ARGS = lightning_indexer.ARGS
inputs = lightning_indexer.inputs


def call(q, weights, cache, lengths, pages, starts, kinds):
    return tc_streamindex_topk(
        q,
        weights,
        cache,
        lengths,
        pages,
        starts,
        kinds,
        k=16,
        compression_ratio=1,
        num_kv_pages_per_block=2,
        num_queries_per_block=8,
        vmem_limit_bytes=32 * 2**20,
    )


def reference(*args):
    return api.lightning_indexer(*args, k=16, implementation="xla")
