"""What pages gave in earlier builds: on disk, and under `mkdocs serve` in memory too."""

import functools
from pathlib import Path
from typing import TypeVar

import msgspec

from sublane.capture import inputs
from sublane.capture.cache import Cache
from sublane.capture.inputs import Inputs, digest, file_digest
from sublane.capture.paths import OWN_ROOT
from sublane.site.build import Build

Stored = TypeVar("Stored", bound=msgspec.Struct)


class Store:
    """Serves one build. A page has one slot for each step, so old results do not pile up."""

    def __init__(self, build: Build, folder: Path, earlier: "Store | None") -> None:
        self._place = folder, build.project
        # A new cache would look for entries to prune at every save.
        same = earlier if earlier and earlier._place == self._place else None
        self._cache: Cache = same._cache if same else Cache(*self._place)
        self._memory: dict[str, tuple[Inputs, object]] = earlier._memory if earlier else {}
        self._versions = str(build.capturer.versions)
        self._software = _package_code(), build.capturer.installation
        # Many pages read the same files.
        self._holds = functools.cache(lambda name, state: inputs.unchanged({name: state}))

    def key(self, *parts: object) -> str:
        """It also covers Sublane's code and the installed packages."""
        return digest(repr((self._software, parts)).encode())

    def unchanged(self, read: Inputs) -> bool:
        return all(self._holds(name, state) for name, state in read.items())

    def read(self, slot: str, kind: type[Stored]) -> Stored | None:
        name = self._name(slot)
        read, known = self._memory.get(name, ({}, None))
        if isinstance(known, kind) and self.unchanged(read):
            return known
        if (entry := self._cache.read(name)) is None:
            return None
        try:
            stored = msgspec.json.decode(entry.result, type=kind)
        except msgspec.ValidationError:  # another version of Sublane wrote it
            return None
        self._memory[name] = entry.inputs, stored
        return stored

    def write(self, slot: str, read: Inputs, value: msgspec.Struct) -> None:
        name = self._name(slot)
        self._memory[name] = read, value
        self._cache.write(name, read, msgspec.json.encode(value, enc_hook=str))

    def _name(self, slot: str) -> str:
        return digest(f"{self._versions} {slot}".encode())


@functools.cache
def _package_code() -> str:
    files = sorted(Path(OWN_ROOT).rglob("*.*"))
    return digest("".join(file_digest(file) for file in files if file.suffix != ".pyc").encode())
