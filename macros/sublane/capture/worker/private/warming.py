"""Does once, in the worker, what each of its jobs would otherwise do first. Starts no thread."""

import contextlib
import functools
import importlib

from jax._src import source_info_util, xla_bridge
from jax._src.lib import xla_client


@functools.cache
def for_any_job() -> None:
    # Only the CPU runs anything, so no job need search the installed packages for plugins.
    xla_bridge._plugins_registered = True
    _import("jaxlib.mlir.dialects.mhlo", "jaxlib.mlir.dialects.builtin", "numpy.ma", "numpy.random")
    source_info_util.is_user_filename(__file__)  # it compiles a long pattern


@functools.cache
def for_interpreting() -> None:
    _import("jax._src.pallas.mosaic_gpu.interpret.interpret_pallas_call")
    _import("jax.experimental.multihost_utils")
    source_info_util.is_user_filename(__file__)  # each of those imports has changed the pattern


@functools.cache
def for_compiling() -> None:
    """Only loads libtpu. Each job starts it, and it reads its flags then."""
    with contextlib.suppress(Exception):  # the job meets the same error, and reports it
        xla_client.load_pjrt_plugin_dynamically("tpu", xla_bridge.get_tpu_library_path())


def _import(*names: str) -> None:
    for name in names:
        with contextlib.suppress(ImportError):  # as JAX does
            importlib.import_module(name)
