"""The states that KDA's backward pass recomputes, by the plain kernel and by the ragged one."""

import jax
import jax.numpy as jnp
from tokamax._src.ops.kda import common

CHIP = "v6e"
CHUNK = 64
ARGS = (jax.ShapeDtypeStruct((1, 1, 3 * CHUNK, 128), "float32"),) * 4


def in_range(k, w, u, gate):
    """The kernels take the gate as a running sum within each chunk."""
    decay = -jax.nn.sigmoid(gate).reshape(-1, CHUNK, 128) / CHUNK
    return k / 16, w / 16, u, decay.cumsum(axis=1).reshape(gate.shape)


def call(k, w, u, gate):
    k, w, u, decay = in_range(k, w, u, gate)
    # A sequence of two chunks, and then a sequence of one.
    ragged = {
        "cu_seqlens": jnp.array([0, 2 * CHUNK, 3 * CHUNK]),
        "chunk_indices": jnp.array([[0, 0], [0, 1], [1, 0]]),
    }
    return [
        common.chunk_gated_delta_rule_fwd_h(k, w, u, gk=decay, **tables)[:2]
        for tables in ({}, ragged)
    ]


def recurrence(k, w, u, decay, first_chunks):
    states, values = [], []
    for chunk in range(3):
        rows = 0, 0, slice(chunk * CHUNK, (chunk + 1) * CHUNK)
        if chunk in first_chunks:
            state = jnp.zeros((128, 128))
        states.append(state)
        values.append(u[rows] - w[rows] @ state)
        state = state * jnp.exp2(decay[rows][-1])[:, None] + k[rows].T @ values[-1]
    return jnp.stack(states)[None, None], jnp.concatenate(values)[None, None]


def reference(k, w, u, gate):
    return [recurrence(*in_range(k, w, u, gate), firsts) for firsts in ({0}, {0, 2})]
