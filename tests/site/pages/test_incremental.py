"""After any edit, a server's site is the one that a build with no memory of pages gives."""

import json
import logging
import random
import shutil

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.plugins import PluginCollection
from mkdocs.structure.pages import Page

import paths
from sites import KERNELS
from sublane.site.pages.expansions import Expansions


class Author:
    """Makes random edits. `n` is new at each one."""

    def __init__(self, site, seed, footer=""):
        self.site, self.random, self.n = site, random.Random(seed), 0
        self.docs, self.footer = site.folder / "docs", footer
        self.pages, self.options = list(paths.PAGES), {}
        self.word, self.toc_depth, self.folders = "first", 3, "true"
        paths.write_course(site)
        site.write("path/one/index.md", paths.chapter("One"))
        site.write("kernels/sizes.py", "ROWS = 16\n")
        softmax = (KERNELS / "softmax.py").read_text().replace("rows=16", "rows=sizes.ROWS")
        site.write("kernels/softmax.py", softmax.replace("import jax\n", "import jax, sizes\n"))
        site.write("projects/tool/main.cpp", "int main;\n")
        site.write("facts.md", FACTS)
        site.write("facts.py", "LABEL = 'first'\n")
        site.write("pasted.md", '# Pasted\n\n--8<-- "snippet.txt"\n\n{% include "part.txt" %}')
        site.write("plain.md", "# Plain\n\nA block, [a note](note.md#top), and [facts](facts.md).")
        for edit in (self.snippet, self.include, self.glossary, self.template, self.note):
            edit()
        self.configure()

    def configure(self):
        extensions = [
            f"{{toc: {{toc_depth: {self.toc_depth}}}}}",
            f"{{pymdownx.snippets: {{base_path: '{self.docs}'}}}}",
        ]
        extra = f"markdown_extensions: [{', '.join(extensions)}]\nextra: {{word: {self.word}}}\n"
        extra += f"use_directory_urls: {self.folders}\n"
        options = {"op_reference": "ops.md", **self.options}
        paths.configure(self.site, [*self.pages, "plain.md"], extra, **options)
        file = self.site.folder / "mkdocs.yml"
        file.write_text(file.read_text().replace("font: false", "font: false, custom_dir: theme"))

    def edits(self):
        """Every kind once, in a random order, and then some more."""
        for name in [*self.random.sample(EDITS, len(EDITS)), *self.random.choices(EDITS, k=10)]:
            self.n += 1
            getattr(self, name)()
            self.configure()
            yield name

    def sentence(self):
        with self.random.choice(sorted(self.docs.rglob("*.md"))).open("a") as page:
            page.write(f"\n\n## Part {self.n}\n\nA block and a tile, `name_{self.n}`.\n")

    def title(self):
        lesson = paths.lesson(f"Second {self.n}", f"status: s{self.n}")
        self.site.write("path/one/second.md", lesson)

    def chapter(self):
        part = self.random.choice(["", f"part: Part {self.n}"])
        self.site.write("path/two/index.md", paths.chapter(f"Two {self.n}", part))

    def lab(self):
        page = paths.LAB_PAGE.replace("chapter: one", f"chapter: one\n    cores: {self.n + 1}")
        self.site.write("labs/fold-peaks.md", page)

    def condition(self):
        with (self.docs / "labs/fold-peaks/conditions.py").open("a") as file:
            file.write(f'\ndef rule_{self.n}(k):\n    """Rule {self.n}."""\n')

    def sample(self):
        self.site.write("kernels/sizes.py", f"ROWS = {self.random.choice([8, 16, 32])}\n")

    def helper(self):
        self.site.write("facts.py", f"LABEL = 'label {self.n}'\n")

    def project(self):
        self.site.write("projects/tool/main.cpp", f"int main{self.n};\n")
        self.site.write(f"projects/tool/more{self.n}.cpp", "")

    def snippet(self):
        self.site.write("snippet.txt", f"Snippet {self.n}.")

    def include(self):
        self.site.write("part.txt", f"Part {self.n}, {{{{ word }}}}.")

    def glossary(self):
        term, page = self.random.choice(["block", "tile"]), self.random.choice(paths.PAGES)
        entry = f"- {{term: {term}, definition: Number {self.n}., taught_in: {page}}}"
        self.site.write("glossary.yml", entry)

    def note(self):
        """Adds, deletes or renames a page that others link to."""
        name, other = self.random.sample(["note.md", "renamed.md"], 2)
        (self.docs / other).unlink(missing_ok=True)
        self.site.write(name, f"# Note {{#{self.random.choice(['top', 'other'])}}}\n")

    def lesson(self):
        if (name := "path/two/fourth.md") in self.pages:
            self.pages.remove(name)
            (self.docs / name).unlink()
        else:
            self.pages.append(name)
            self.site.write(name, paths.lesson("Fourth", body=ASKED))

    def navigation(self):
        self.random.shuffle(self.pages)

    def option(self):
        self.options = {"max_dump_lines": self.random.choice([3, 400])}

    def variable(self):
        self.word = f"word{self.n}"

    def extension(self):
        self.toc_depth = 4 - self.toc_depth

    def urls(self):
        self.folders = "false" if self.folders == "true" else "true"

    def template(self):
        (self.site.folder / "theme").mkdir(exist_ok=True)
        (self.site.folder / "theme/main.html").write_text(
            f'{{% extends "base.html" %}}{{% block footer %}}{self.n} {self.footer}{{% endblock %}}'
        )


EDITS = [
    *("sentence", "sentence", "title", "lab", "condition", "sample", "helper", "project"),
    *("snippet", "include", "glossary", "note", "lesson", "navigation", "option", "variable"),
    *("extension", "urls", "template", "chapter"),
]
ASKED = '{% call question("new", "Is it new?") %}Yes.{% endcall %}'
FACTS = """
# Facts

{{ LABEL }}: {{ kernel("softmax").grid }}. {{ download(project("tool")) }}

{{ dump(kernel("softmax"), caption="See [the lesson](path/one/second.md).") }}

{{ listing(project("tool"), "main.cpp") }}
"""


@pytest.fixture
def server(site, session):
    """Rebuilds as `mkdocs serve` does: with the configuration read again, and the same plugins."""

    def configured():
        config = load_config(str(site.folder / "mkdocs.yml"))
        config.plugins["sublane"].session = session
        return config

    started = []

    def rebuild(dirty=False):
        config = configured()
        if not started:
            started.append(config)
            config.plugins.on_startup(command="serve", dirty=dirty)
        build(config, dirty=dirty)

    yield rebuild
    started[0].plugins.on_shutdown()


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def from_nothing(site, session, tmp_path):
    """By plugins of its own, and with no stored page."""
    config = load_config(str(site.folder / "mkdocs.yml"), site_dir=str(tmp_path / "clean"))
    shutil.rmtree(tmp_path / "no pages", ignore_errors=True)
    plugins = PluginCollection()
    for name, served in config.plugins.items():
        plugin = type(served)()
        plugin.load_config(dict(served.config))
        plugins[name] = plugin
    config.plugins = plugins
    plugins["sublane"].session = session
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sublane.site.plugin.STORED_PAGES", tmp_path / "no pages")
        build(config)
    return contents(tmp_path / "clean")


def remarks(caplog):
    said = sorted(each.message for each in caplog.records if each.levelno >= logging.WARNING)
    caplog.clear()
    return said


@pytest.mark.parametrize(
    ("seed", "footer"),
    [(0, ""), (1, "{{ pages | map(attribute='page.content') | join | length }}")],
    ids=["a plain theme", "a theme that reads other pages"],
)
def test_after_each_random_edit_the_site_is_that_of_a_clean_build(
    site, session, server, tmp_path, caplog, seed, footer
):
    author = Author(site, seed, footer)
    server()
    for edit in author.edits():
        caplog.clear()
        server()
        served, warned = contents(site.output), remarks(caplog)
        clean = from_nothing(site, session, tmp_path)
        differing = [name for name in served | clean if served.get(name) != clean.get(name)]
        assert not differing and warned == remarks(caplog), edit


def test_an_edit_redoes_only_the_pages_that_it_reaches(site, server, monkeypatch):
    Author(site, 0)
    done = set()
    site.write("note.md", "# Note {#top}\n")
    server()
    for owner, name, which in (
        (Expansions, "_run", lambda _, page, *__: f"expanded {page.source}"),
        (Page, "render", lambda page, *_: f"converted {page.file.src_uri}"),
    ):
        real = getattr(owner, name)
        spy = lambda *args, real=real, which=which: done.add(which(*args)) or real(*args)  # noqa: E731
        monkeypatch.setattr(owner, name, spy)

    def redone(name, text):
        done.clear()
        site.write(name, text)
        server()
        return done - {"converted pasted.md"}  # its snippet could be any file

    assert redone("assets/new.css", "p {}") == set()
    assert redone("path/two/index.md", paths.chapter("Two & <more>").replace("A lede", "New")) == {
        "converted path/two/index.md",
        "converted path/index.md",
        *("expanded index.md", "converted index.md"),  # it lists the chapters' ledes
    }
    assert redone("kernels/sizes.py", "ROWS = 32\n") == {"expanded facts.md", "converted facts.md"}


def test_an_api_reference_is_made_again_only_when_its_source_changes(
    site, session, server, tmp_path, monkeypatch, caplog
):
    def module(summary, parameter="x"):
        text = f'def f(x):\n    """{summary}\n\n    Args:\n        {parameter}: It.\n    """\n'
        (site.folder / "tool/inner.py").write_text(text.replace("(x)", "(x: int)"))

    site.output.mkdir()  # since the folder that holds the package is among what is read
    (site.folder / "tool").mkdir()
    (site.folder / "tool/__init__.py").write_text("from tool.inner import f\ndef g(): ...\n")
    config = site.folder / "mkdocs.yml"
    config.write_text(config.read_text().replace("[search,", "[search, mkdocstrings,"))
    site.write("a.md", "::: tool.g")
    site.write("b.md", "::: tool.f")
    site.write("index.md", "See [`f`][tool.f], or [its home][tool.inner.f].")
    converted, real = [], Page.render
    spy = lambda page, *args: converted.append(page.file.src_uri) or real(page, *args)  # noqa: E731
    monkeypatch.setattr(Page, "render", spy)
    for edit, made_again in [
        (lambda: module("First."), True),
        (lambda: site.write("new.md", "[`g`][tool.g]"), False),
        (lambda: module("Second."), True),
        (lambda: module("Second.", parameter="wrong"), True),
        (lambda: None, True),  # so that its warning is given again
    ]:
        edit()
        converted.clear()
        caplog.clear()
        server()
        assert ("b.md" in converted) == made_again
        served, warned = contents(site.output), remarks(caplog)
        assert served == from_nothing(site, session, tmp_path) and warned == remarks(caplog)
    assert warned and "Second." in site.article("b").text


def test_dirty_keeps_every_question_and_notices_a_sample(site, server):
    Author(site, 0)
    server(dirty=True)
    files = ("assets/sublane/questions.json", "search/search_index.json")
    before = [json.loads((site.output / name).read_text()) for name in files]
    site.write("kernels/sizes.py", "ROWS = 32\n")
    server(dirty=True)
    questions, index = (json.loads((site.output / name).read_text()) for name in files)
    assert questions == before[0] != [] and len(index["docs"]) == len(before[1]["docs"])
    assert "first: (2,)" in site.article("facts").text
