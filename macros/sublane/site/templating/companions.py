"""The Python file beside a page, whose public names the page can use."""

import ast
import builtins
import functools
import os
import re
import symtable
import sys
import traceback
import types
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from sublane.capture import inputs
from sublane.capture.paths import is_local
from sublane.errors import Gap, SublaneError
from sublane.site.build import Build, per_page
from sublane.site.pages.state import PageState
from sublane.site.templating.absent import Absent, Reported, pass_on_unless_the_pages

# The end of the path in a link, in a snippet or in an include.
_SHOWN = re.compile(
    r"""(?:\]\(|\]:\s*|href=|--8<--\s+|include\s+)["'<]?[^\s"'()<>]*?([\w.-]+\.py)\b"""
)


def take_out(build: Build) -> set[Path]:
    """Removes them from what is published, with the modules that they import from beside them.

    A sample is never one, and neither is a file that a page links to or shows.
    """
    pages = build.files.documentation_pages()
    names = {f"{page.src_uri.rpartition('.')[0]}.py" for page in pages}
    beside = (build.docs / name for name in names if os.access(f"{build.docs}/{name}", os.F_OK))
    found = {path for path in beside if path.is_file() and not path.is_relative_to(build.samples)}
    if not found:
        return set()
    shown = {name for page in pages for name in _shown_in(build.text_of(page))}
    found = {path for path in found if path.name not in shown}
    for path in with_imports(found):
        file = build.files.get_file_from_path(path.relative_to(build.docs).as_posix())
        if file and path.name not in shown:
            build.files.remove(file)
    return found


@per_page
def _shown_in(text: str) -> list[str]:
    return _SHOWN.findall(text) if ".py" in text else []


def with_imports(files: Iterable[Path]) -> list[Path]:
    """Those files, and then each module that they import from beside them, at any depth."""
    found = list(dict.fromkeys(files))
    for path in found:
        found += [new for new in dict.fromkeys(_imported_from_beside(path)) if new not in found]
    return found


def _imported_from_beside(path: Path) -> Iterator[Path]:
    beside = (path.with_name(f"{name}.py") for name in _imports(path.read_bytes()))
    return filter(Path.is_file, beside)


@functools.lru_cache(maxsize=1024)  # under `mkdocs serve`, most files are as they were
def _imports(source: bytes) -> list[str]:
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):  # its page reports this
        return []
    names: list[str] = []
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            names += [module] if module else [alias.name for alias in node.names]
    return names


def names_in(path: Path, page: PageState, macros: Collection[str]) -> dict[str, object]:
    """Runs the file. A fault goes to the page, and the names that it cost are absent."""
    module = types.ModuleType(path.stem)
    absent: dict[str, object] = {}
    try:
        _Importer(page).run(module, path)
    except Exception as error:
        pass_on_unless_the_pages(error)
        cause = Absent(error if isinstance(error, Gap) else None)
        if not isinstance(error, Gap | Reported):
            file, line = own_place(page, error) or (page.build.shown(path), 1)
            page.complain(python_message(error), file, line)
        absent = dict.fromkeys(_bound_names(path, macros), cause)
    names = absent | vars(module)
    public = getattr(module, "__all__", [name for name in names if not name.startswith("_")])
    # What it merely imports, such as `sublane.kernel`, must not hide a macro from the page.
    hiding = set(macros) - set(_bound_names(path, macros))
    return {name: names[name] for name in public if name in names and name not in hiding}


def _bound_names(path: Path, macros: Collection[str]) -> list[str]:
    content = path.read_bytes()
    try:
        symbols = symtable.symtable(ast.unparse(ast.parse(content)), "", "exec").get_symbols()
    except (SyntaxError, ValueError):  # any word in it may be a name that the page will miss
        words = re.findall(r"[A-Za-z]\w*", content.decode(errors="replace"))
        return [word for word in words if word not in macros]
    return [
        symbol.get_name()
        for symbol in symbols
        if symbol.is_assigned() or (symbol.is_imported() and symbol.get_name() not in macros)
    ]


class _Importer:
    """Runs each file afresh for each page, since `sys.modules` would keep it past an edit."""

    def __init__(self, page: PageState) -> None:
        self._page = page
        self._modules: dict[Path, types.ModuleType] = {}

    def run(self, module: types.ModuleType, path: Path) -> None:
        self._modules[path] = module
        self._page.own_files.add(str(path))
        # Under a name that no import can reach, because a dataclass looks its module up.
        module.__name__ = self._page.build.shown(path)
        sys.modules[module.__name__] = module
        module.__file__ = str(path)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        exec(compile(path.read_bytes(), path, "exec"), vars(module))

    def _import(self, name: str, names: Any = None, *others: Any, **keywords: Any) -> Any:
        file = (names or {}).get("__file__")
        if file and name and name not in sys.stdlib_module_names:
            beside = Path(file).with_name(f"{name}.py")
            if beside != Path(file) and beside.is_file():
                if beside not in self._modules:
                    self.run(types.ModuleType(name), beside)
                return self._modules[beside]
        found = builtins.__import__(name, names, *others, **keywords)
        # If it was imported before, nothing opened its file just now.
        if is_local(own := getattr(sys.modules.get(name), "__file__", None) or ""):
            inputs.note("file", own)
        return found


def own_place(page: PageState, error: Exception) -> tuple[str, int] | None:
    """The last line of the page's own Python that the error went through."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [(file, line) for file, line in places if file in page.own_files]
    return (page.build.shown(Path(own[-1][0])), own[-1][1] or 1) if own else None


def python_message(error: Exception) -> str:
    if isinstance(error, SublaneError):
        return str(error)
    reason = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {reason.rstrip('.')}. Fix this line."
