"""Spares the interpreter a `device_put` for each load, store and copy, which is most of a step."""

import functools
from typing import Any
from unittest import mock

import numpy as np
from jax._src import callback as jax_callbacks

_TAKE_NUMPY = ("jax._src.pallas.mosaic.interpret.interpret_pallas_call", "sublane.")


def given_numpy() -> Any:
    """The interpreter's callbacks turn each argument into NumPy's at once. A sample's may not."""
    call = jax_callbacks.io_callback_impl

    def directly(*args: Any, callback: Any, **params: Any) -> Any:
        if not _module_of(callback.callback_func).startswith(_TAKE_NUMPY):
            return call(*args, callback=callback, **params)
        # XLA's buffers last only as long as the call. A scalar indexes as an integer does.
        return [np.asarray(each) for each in callback(*(np.array(arg)[()] for arg in args))]

    return mock.patch.object(jax_callbacks, "io_callback_impl", directly)


def _module_of(function: Any) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return getattr(function, "__module__", None) or ""
