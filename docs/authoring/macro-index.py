"""Reads the index from the plugin's own table, and finds where the manual describes each name."""

import re
from pathlib import Path

from markdown.extensions.toc import slugify

from sublane import SublaneError
from sublane.site.macros import SUBJECTS

_PAGES = ("macros", "instruments", "diagrams", "facts", "practice", "atlas", "sycl")


def _sections():
    for page in _PAGES:
        text = Path(__file__).with_name(f"{page}.md").read_text(encoding="utf-8")
        text = re.sub(r"(?ms)^```.*?^```", lambda code: code[0].replace("\n## ", "\n"), text)
        for heading, body in re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", text):
            yield f"{page}.md#{slugify(heading, '-')}", heading.split(), body


_SECTIONS = list(_sections())


def _address(entry):
    if entry.kind == "filter":
        found = [at for at, words, body in _SECTIONS if words == ["Filters"] and entry.name in body]
    else:
        found = [at for at, words, _ in _SECTIONS if entry.name in words and words[0].islower()]
        for used in (f"| `{entry.name}(", f"`{entry.name}(", f" {entry.name}("):
            found += [at for at, _, body in _SECTIONS if used in body]
    if not (found and entry.summary):
        raise SublaneError(f"Give {entry.name} a docstring, and describe it in the manual.")
    return found[0]


def _item(entry):
    usage = entry.usage.removeprefix(entry.name).replace("=None", "=none")
    usage = usage.replace("=True", "=true").replace("=False", "=false").replace(", /", "")
    name = f"[`{entry.name}{usage}`]({_address(entry)})"
    return f"- {name}, a {entry.kind}.<br>{entry.summary}"


items_by_subject = {subject: "\n".join(map(_item, each)) for subject, each in SUBJECTS.items()}
