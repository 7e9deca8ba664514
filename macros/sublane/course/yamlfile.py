"""Reads YAML so that every complaint names its line.

Every scalar stays the text that the author typed: a term called `no` is not a boolean.
"""

import functools
from collections.abc import Collection
from dataclasses import dataclass
from typing import NoReturn

import yaml

from sublane.errors import FileError, unknown

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Located:
    """Markdown from a YAML field, and the line that it starts on."""

    text: str
    line: int


@dataclass(frozen=True)
class Node:
    """`what` names the node in a message."""

    file: str
    first_line: int
    what: str
    node: yaml.Node | None

    @property
    def line(self) -> int:
        return self.first_line + (self.node.start_mark.line if self.node else 0)

    def fail(self, message: str) -> NoReturn:
        raise FileError(self.file, self.line, message)

    def text(self) -> str:
        return self.located().text

    def located(self) -> Located:
        node = self.node
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            self.fail(
                f"{self.what} must be some text. Quote it if it starts with a brace or a bracket."
            )
        return Located(node.value.strip(), self.line + (node.style in ("|", ">")))

    def flag(self) -> bool:
        if (word := self.text().lower()) not in ("true", "false"):
            self.fail(f"{self.what} must be true or false.")
        return word == "true"

    def count(self) -> int:
        if not ((text := self.text()).isascii() and text.isdigit() and int(text) > 0):
            self.fail(f"{self.what} must be a whole number above 0.")
        return int(text)

    def items(self) -> list["Node"]:
        if self._empty:
            return []
        if not isinstance(self.node, yaml.SequenceNode):
            self.fail(f"{self.what} must be a list. Start each item with `- `.")
        return [self._child(f"Each item of {self.what}", item) for item in self.node.value]

    def mapping(self) -> dict[str, "Node"]:
        return {name: value for name, (_, value) in self._pairs().items()}

    def texts(self) -> list[str]:
        """Every value in it, at any depth, in order."""
        if isinstance(self.node, yaml.MappingNode):
            children = [self._child(self.what, value) for _, value in self.node.value]
        elif isinstance(self.node, yaml.SequenceNode):
            children = self.items()
        else:
            return [self.node.value] if self.node else []
        return [text for child in children for text in child.texts()]

    def fields(
        self, required: Collection[str], optional: Collection[str] = ()
    ) -> dict[str, "Node"]:
        pairs = self._pairs()
        for name, (key, _) in pairs.items():
            if name not in required and name not in optional:
                key.fail(str(unknown("field", name, [*required, *optional])))
        for name in required:
            if name not in pairs:
                self.fail(f"{self.what} lacks `{name}`. Add a line `{name}: ...`.")
        return self.mapping()

    @property
    def _empty(self) -> bool:
        return self.node is None or self.node.value == ""

    def _pairs(self) -> dict[str, tuple["Node", "Node"]]:
        if self._empty:
            return {}
        if not isinstance(self.node, yaml.MappingNode):
            self.fail(f"{self.what} must be a set of `name: value` lines.")
        pairs: dict[str, tuple[Node, Node]] = {}
        for key_node, value in self.node.value:
            key = self._child("A field's name", key_node)
            if (name := key.text()) in pairs:
                key.fail(f"`{name}` is already on line {pairs[name][0].line}. Keep one of them.")
            pairs[name] = key, self._child(f"`{name}`", value)
        return pairs

    def _child(self, what: str, node: yaml.Node) -> "Node":
        return Node(self.file, self.first_line, what, node)


def read_yaml(text: str, file: str, what: str, first_line: int = 1) -> Node:
    try:
        return Node(file, first_line, what, _composed(text))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        fix = "Indent with spaces, and quote text that holds `: ` or starts with `{` or a backtick."
        if ":\xa0" in text or "\n\xa0" in text:
            fix = "It holds no-break spaces, as text pasted from a web page does: retype them."
        message = f"This is not valid YAML: {problem}. {fix}"
        raise FileError(file, first_line + line, message) from None


@functools.lru_cache(maxsize=4096)  # under `mkdocs serve`, most texts are as they were
def _composed(text: str) -> yaml.Node | None:
    node: yaml.Node | None = yaml.compose(text, _LOADER)
    return node


def decode(content: bytes, file: str) -> str:
    """A file as editors save it: with any line ends, and with or without a byte-order mark."""
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    try:
        return content.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FileError(file, line, "This line is not UTF-8. Save the file as UTF-8.") from None
