"""The grouped product of `routing_moe` alone, which gathers its rows as it goes."""

import jax
import numpy as np
from tokamax._src.ops.experimental.routing_moe.common import arg
from tokamax._src.ops.experimental.routing_moe.gmm import kernel
from tokamax._src.ops.experimental.routing_moe.io_relayout.input_pack import input_pack

CHIP = "7x"
ARGS = (
    jax.ShapeDtypeStruct((16, 1024), "bfloat16"),
    jax.ShapeDtypeStruct((2, 1024, 1024), "bfloat16"),
    jax.ShapeDtypeStruct((2,), "int32"),
    jax.ShapeDtypeStruct((16,), "int32"),
)


def inputs(rng):
    return {"sizes": np.array([5, 11]), "rows": rng.permutation(16)}


def call(x, weights, sizes, rows):
    product = kernel.routing_gmm(
        input_pack(x),
        arg.SingleWeightWrapper.create(weights),
        sizes,
        gather=arg.RoutingWrapper.create(rows),
    )
    return product.data.reshape(16, 1024)


def reference(x, weights, sizes, rows):
    return jax.lax.ragged_dot(x[rows], weights, sizes)
