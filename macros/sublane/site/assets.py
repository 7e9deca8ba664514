"""Adds the package's style sheets and scripts, and the Markdown extensions it needs, to a site."""

import logging
from collections.abc import Mapping
from pathlib import Path

from mkdocs.config.config_options import ExtraScriptValue
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.utils import write_file

from sublane.figures.drawing.sheet import static_files
from sublane.site.build import ASSETS

_PACKAGES = ("sublane.figures", "sublane.site")
_STYLES, _SCRIPT = f"{ASSETS}/sublane.css", f"{ASSETS}/sublane.js"
_EXTENSIONS = (
    "admonition",
    "attr_list",
    "md_in_html",
    "pymdownx.details",
    "pymdownx.highlight",
    "pymdownx.superfences",
    "pymdownx.tabbed",
)


def configure(config: MkDocsConfig) -> None:
    config.markdown_extensions += [e for e in _EXTENSIONS if e not in config.markdown_extensions]
    config.mdx_configs.setdefault("pymdownx.tabbed", {}).setdefault("alternate_style", True)
    # By default a link to an anchor that does not exist passes a strict build.
    if config.validation.links.anchors == logging.INFO:
        config.validation.links.anchors = logging.WARNING
    if _STYLES not in config.extra_css:
        # First, so that the site's own style sheets win.
        config.extra_css.insert(0, _STYLES)
        script = ExtraScriptValue(_SCRIPT)
        script.type = "module"
        config.extra_javascript.append(script)


def write_attachments(attachments: Mapping[str, bytes], site: Path) -> None:
    for location, content in attachments.items():
        write_file(content, f"{site}/{location}")


def add_files(files: Files, config: MkDocsConfig) -> None:
    styles = [text for package in _PACKAGES for text in static_files(".css", package).values()]
    scripts = {n: text for package in _PACKAGES for n, text in static_files(".js", package).items()}
    generated = {f"{ASSETS}/{name}": text for name, text in scripts.items()}
    generated[_STYLES] = "\n".join(styles)
    generated[_SCRIPT] = "".join(f'import "./{name}";\n' for name in scripts)
    for location, content in generated.items():
        files.append(File.generated(config, location, content=content))
    # Running a sample by hand leaves bytecode, which holds the path of the machine.
    for file in [file for file in files if "__pycache__/" in file.src_uri]:
        files.remove(file)
