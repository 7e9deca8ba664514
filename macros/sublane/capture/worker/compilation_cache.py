"""Keeps what XLA compiles for the CPU, since the runs of a check share most of their programs."""

import shutil
from pathlib import Path

import jax

_MOST_BYTES = 2**26


def use(workers_folder: Path) -> None:
    """Turns on JAX's own cache for this job, in a folder that goes when the worker does."""
    folder = workers_folder / "compiled"
    if sum(file.stat().st_size for file in folder.glob("*")) > _MOST_BYTES:
        shutil.rmtree(folder)
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
