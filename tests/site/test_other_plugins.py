"""Beside each of these, a site works, or its build stops at once and says what to change."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import paths
from sites import CACHE, ROOT
from sublane.site.audit import audit

PAGE = """
{% set k = kernel("softmax") %}
{{ claim(k.grid == (4,), "Four steps.") }} It takes $n^2$.

{{ picker({"jaxpr": dump(k, "jaxpr"), "mosaic": dump(k)}) }}
"""
MATHS = "markdown_extensions: [{pymdownx.arithmatex: {generic: true}}]\n"
I18N = {"i18n": {"languages": [
    {"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "Français"}
]}}  # fmt: skip
either_order = pytest.mark.parametrize("first", [True, False], ids=["before", "after"])


def beside(site, *plugins, first=True, extra=""):
    ours = [{"sublane": {"cache_dir": str(CACHE)}}]
    listed = json.dumps(["search", *([*plugins, *ours] if first else [*ours, *plugins])])
    theme = "theme: {name: material, font: false}"
    config = f"site_name: Test\n{theme}\nplugins: {listed}\n{MATHS}{extra}"
    (site.folder / "mkdocs.yml").write_text(config)
    site.add_kernels("softmax")
    return site


def is_whole(article):
    parts = [article.select_one(name) for name in (".sl-claim", "math", ".sl-dump", "sl-lazy")]
    return all(parts) and "<!--sl:" not in str(article)


@either_order
def test_static_i18n_translates_pages_with_figures(site, first):
    beside(site, I18N, first=first).write("index.md", f"# Home\n{PAGE}")
    site.write("index.fr.md", f"# Accueil\n{PAGE}".replace("Four steps", "Quatre pas"))
    site.write("other.md", f"# Other\n{PAGE}")
    site.build()
    assert all(is_whole(site.article(url)) for url in ("", "fr", "other", "fr/other"))
    assert "Quatre pas" in site.article("fr").text and "Four steps" in site.article().text
    # Its own switch of language has absolute links.
    assert [fault for fault in audit(site.output) if "is absolute" not in fault] == []


@pytest.mark.parametrize("file", ["glossary.yml", "path/one/first.md"])
def test_static_i18n_with_a_glossary_or_a_path_is_refused(site, file):
    beside(site, I18N).write(file, "")
    assert site.problems().startswith(f"Move {file} out of the docs folder, or remove `i18n`")


@either_order
def test_mkdocstrings_keeps_its_references_when_pages_are_remembered(site, first):
    beside(site, "mkdocstrings", first=first).write("api.md", "# API\n\n::: sublane.errors.Gap")
    site.write("index.md", f"# Home\n{PAGE}\nSee [it][sublane.errors.Gap].")
    for _ in range(2):
        article = site.build().article()
        assert is_whole(article)
        assert article.select_one("a.autorefs")["href"] == "api/#sublane.errors.Gap"


def test_autorefs_finds_a_heading_of_a_page_that_has_not_changed(site):
    beside(site, "autorefs").write("other.md", "# Other\n\n## Far away\n")
    site.write("index.md", "# Home\n\nSee [it][far-away].")
    for _ in range(2):
        assert site.build().article().select_one("a.autorefs")["href"] == "other/#far-away"


@either_order
def test_awesome_nav_sets_the_order_of_the_path(site, first):
    beside(paths.write_course(site), "awesome-nav", first=first)
    site.write("path/one/.nav.yml", "nav: [index.md, second.md, first.md]")
    site.build()
    assert "lesson 1 of 2" in site.article("path/one/second").select_one(".sl-eyebrow").text
    assert site.article("review").find("sl-review") and audit(site.output) == []


@either_order
def test_minify_keeps_figures_and_their_spaces(site, first):
    beside(site).write("index.md", f"# Home\n{PAGE}")
    plain = site.build().article().pre.text
    minify = {"minify": {"minify_html": True, "htmlmin_opts": {"remove_comments": True}}}
    article = beside(site, minify, first=first).build().article()
    assert is_whole(article) and article.pre.text == plain and "\n  <head>" not in site.html()


def test_mike_publishes_each_version_whole_under_its_own_path(site, tmp_path):
    beside(paths.write_course(site), "mike", extra="site_url: https://example.org/course/\n")
    site.write("index.md", f"# Home\n{PAGE}")

    def run(*command):
        subprocess.run(command, cwd=site.folder, check=True, env=environment)

    names = [f"GIT_{who}_{what}" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")]
    environment = os.environ | dict.fromkeys(names, "test")
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run("git", "init")
    run("git", "commit", "--allow-empty", "--no-gpg-sign", "--message", "Begin")
    run("mike", "deploy", "1.0")
    run("git", "clone", "--branch", "gh-pages", ".", tmp_path / "published")
    version = tmp_path / "published/1.0"
    assert is_whole(BeautifulSoup((version / "index.html").read_text(), "html.parser").article)
    assert audit(version) == []


@either_order
def test_a_blogs_excerpts_keep_their_figures_and_formulas(site, first):
    beside(site, "blog", first=first).write("index.md", "# Home\n")
    post = f"---\ndate: 2026-01-02\n---\n# A post\n{PAGE}\n<!-- more -->\n\nThe rest.\n"
    site.write("blog/posts/one.md", post)
    for _ in range(2):
        site.build()
        for url in ("blog", "blog/archive/2026", "blog/2026/01/02/a-post"):
            assert is_whole(site.article(url)), url
        assert audit(site.output) == []


@either_order
def test_tags_lists_a_lesson(site, first):
    beside(paths.write_course(site), "tags", first=first)
    site.write("path/one/second.md", paths.lesson("Second", "tags: [Softmax]", PAGE))
    site.write("index.md", "# Home\n\n<!-- material/tags -->\n")
    for _ in range(2):
        assert site.build().article().select_one('a[href="path/one/second/"]')
        assert is_whole(site.article("path/one/second"))


@either_order
@pytest.mark.parametrize("plugin", ["offline", "macros"])
def test_a_plugin_that_cannot_work_beside_it_is_named(site, plugin, first):
    beside(site, plugin, first=first).write("index.md", "# Home\n")
    assert site.problems().startswith(f"Remove `{plugin}` from `plugins`")


def test_offline_may_be_listed_while_it_is_switched_off(site):
    beside(site, {"offline": {"enabled": False}}).write("index.md", f"# Home\n{PAGE}")
    assert is_whole(site.build().article())


def test_a_sites_own_macro_and_filter_win_and_sublanes_stays_in_reach(site):
    beside(site).write(
        "index.md",
        '{{ source("mine") }} {{ 2048 | size }}\n\n{{ sublane.source(kernel("softmax")) }}',
    )
    assert "Expected a kernel" in site.problems()
    (site.folder / "main.py").write_text(
        "def define_env(env):\n"
        "    env.macro(lambda word: word.upper(), 'source')\n"
        "    env.filter(lambda _: 'large', 'size')\n"
    )
    article = site.build().article()
    assert article.p.text == "MINE large" and article.select_one(".sl-source")


def test_a_filter_that_the_site_drops_is_gone_from_the_next_build(site):
    beside(site).write("index.md", "{{ 2048 | size }}")
    module = site.folder / "main.py"
    module.write_text("def define_env(env):\n    env.filter(lambda _: 'large', 'size')\n")
    assert site.build().article().p.text == "large"
    module.unlink()
    assert site.build().article().p.text == "2 KiB"


@pytest.mark.parametrize("priority", [100, -100], ids=["before", "after"])
def test_what_a_hook_registers_lasts_for_one_build(site, priority):
    hook = site.folder / "hook.py"
    text = (
        "from mkdocs.plugins import event_priority\n"
        f"@event_priority({priority})\n"
        "def on_config(config):\n"
        "    plugin = config.plugins['sublane']\n"
        "    plugin.register_macros({'greet': lambda: 'Hello'})\n"
        "    plugin.register_filters({'size': lambda _: 'large'})\n"
        "    plugin.register_variables({'who': 'world'})\n"
    )
    hook.write_text(text)
    page = "{{ greet() if greet is defined }} {{ 2048 | size }} {{ who | default('nobody') }}"
    beside(site, extra="hooks: [hook.py]\n").write("index.md", page)
    for _ in range(2):
        assert site.build().article().p.text == "Hello large world"
    assert beside(site).build().article().p.text == "2 KiB nobody"


def test_a_variable_with_a_macros_name_prints_and_the_macro_can_still_be_called(site):
    beside(site, extra="extra: {chart: Helm}\n").write(
        "index.md",
        '---\nsource: A book\n---\n{{ chart }}, {{ source }}\n\n{{ source(kernel("softmax")) }}',
    )
    article = site.build().article()
    assert article.p.text == "Helm, A book" and article.select_one(".sl-source")


def test_the_manuals_glossary_works_as_pasted(site):
    manual = (ROOT / "docs/authoring/index.md").read_text().partition("## Define your terms")[2]
    site.write("glossary.yml", manual.partition("```yaml\n")[2].partition("```")[0])
    site.write("index.md", "# Home\n\nThe matrix unit is fast.")
    assert site.build().article().select_one("a.sl-term")["href"] == "glossary/#mxu"


def test_properdocs_builds_the_same_course(course, tmp_path):
    command = [sys.executable, "-m", "properdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for page in course.rglob("index.html"):
        theirs = tmp_path / page.relative_to(course)
        articles = [file.read_text().partition("<article")[2] for file in (page, theirs)]
        assert len({article.partition("</article>")[0] for article in articles}) == 1, page
