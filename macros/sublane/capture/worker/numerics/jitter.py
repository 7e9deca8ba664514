"""Moves each float32 result in a kernel by as much as its rounding could have.

What that does to the kernel's result is how much of an error rounding can explain. This is Monte
Carlo arithmetic.
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from sublane.capture.worker.numerics.flow import ARITHMETIC
from sublane.capture.worker.private import pallas as jax_private
from sublane.capture.worker.private.stand_ins import calling

_ROUNDING = ARITHMETIC - {"convert_element_type", "rem"}
# These round at the size of their terms, which may be far above that of their result.
_SUMS = ("dot_general", "reduce_sum", "cumsum")
_EPSILON = float(np.finfo(np.float32).eps)
_LOW_BITS = 0xFF


class Jitter:
    def __init__(self) -> None:
        self.seed = 0
        """It is read during a run, so one compiled program serves every seed."""

    def rewritten(self, jaxpr: Any) -> Any:
        inner = getattr(jaxpr, "jaxpr", jaxpr)
        equations = [
            calling(functools.partial(self._compute, each), each, each.invars, each.outvars)
            if each.primitive.name in _ROUNDING and each.outvars[0].aval.dtype == jnp.float32
            else each
            for each in inner.eqns
        ]
        return inner.replace(eqns=equations)

    def _compute(self, equation: Any, *operands: Any) -> list[Any]:
        (result,) = (size,) = jax_private.evaluate(equation, operands)
        if equation.primitive.name in _SUMS:
            (size,) = jax_private.evaluate(equation, list(map(jnp.abs, operands)))
        like = jax.ShapeDtypeStruct(result.shape, result.dtype)
        return [jax.pure_callback(self._moved, like, result, size)]

    def _moved(self, result: Any, size: Any) -> Any:
        values, sizes = (np.asarray(each, np.float32).ravel() for each in (result, size))
        # The noise is a hash of the value, so that equal values stay equal.
        bits = mixed = values.view(np.uint32)
        for factor in np.random.default_rng(self.seed).integers(2**32, size=2, dtype=np.uint32):
            mixed = (mixed ^ (mixed >> 15)) * (factor | 1)
        noise = mixed.view(np.int32) / np.float32(2**31)
        with np.errstate(all="ignore"):
            moved = values + _EPSILON * np.abs(sizes) * (noise + np.sign(noise) / 2)
        # A value that does not fill its mantissa, such as a count or a 0, was not rounded.
        was_rounded = (bits & _LOW_BITS != 0) & np.isfinite(moved)
        return np.where(was_rounded, moved, values).astype(np.float32).reshape(np.shape(result))
