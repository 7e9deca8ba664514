"""Attention over keys and values in int8, with one scale for each token."""

import functools

import jax
import jax.numpy as jnp
from jax.experimental import pallas as pl

ARGS = (
    jax.ShapeDtypeStruct((8, 128), jnp.bfloat16),
    *[jax.ShapeDtypeStruct((256, 128), jnp.int8)] * 2,
    *[jax.ShapeDtypeStruct((1, 256), jnp.float32)] * 2,
)


def cache_kernel(q_ref, k_ref, v_ref, k_scale_ref, v_scale_ref, o_ref, *, sum_first):
    q = q_ref[...]
    k, v = k_ref[...].astype(q.dtype), v_ref[...].astype(q.dtype)
    s = jnp.einsum("qd,kd->qk", q, k, preferred_element_type=jnp.float32)
    s *= k_scale_ref[...] * q.shape[1] ** -0.5
    p = jnp.exp(s - s.max(axis=1, keepdims=True))
    scaled = p * v_scale_ref[...]
    denominator = (p if sum_first else scaled).sum(axis=1, keepdims=True)
    pv = jnp.dot(scaled.astype(q.dtype), v, preferred_element_type=jnp.float32)
    o_ref[...] = (pv / denominator).astype(o_ref.dtype)


def int8_cache(q, k, v, k_scale, v_scale, sum_first=True):
    kernel = functools.partial(cache_kernel, sum_first=sum_first)
    out_shape = jax.ShapeDtypeStruct(q.shape, q.dtype)
    return pl.pallas_call(kernel, out_shape)(q, k, v, k_scale, v_scale)


def inputs(rng, args):
    _, k, v, k_scale, v_scale = args
    return {
        "k": rng.integers(-127, 128, k.shape),
        "v": rng.integers(-127, 128, v.shape),
        "k_scale": rng.uniform(0.01, 0.03, k_scale.shape),
        "v_scale": rng.uniform(0.01, 0.03, v_scale.shape),
    }


def reference(q, k, v, k_scale, v_scale):
    s = q.astype(jnp.float32) @ (k * k_scale.T).T * q.shape[1] ** -0.5
    return (jax.nn.softmax(s, axis=1) @ (v * v_scale.T)).astype(q.dtype)
