"""A page is remembered only for as long as nothing that it read has changed."""

import gzip
import logging

import pytest

from sites import KERNELS
from sublane.capture.cache import Cache


@pytest.fixture
def rebuild(site, caplog):
    """Builds, and gives the captures that ran."""
    site.configure(cache_dir="cache")
    site.add_kernels("multiply_add")
    site.write("kernels/sizes.py", "ROWS = 16\n")
    softmax = (KERNELS / "softmax.py").read_text().replace("rows=16", "rows=sizes.ROWS")
    site.write("kernels/softmax.py", softmax.replace("import jax\n", "import jax, sizes\n"))
    site.write(
        "a.md",
        '{{ claim(kernel("softmax").grid[0] < 8, "Few.") }} Steps: {{ kernel("softmax").grid[0] }}',
    )
    site.write("b.md", '{{ dump(kernel("multiply_add")) }}')

    def run():
        caplog.clear()
        with caplog.at_level(logging.INFO, "mkdocs"):
            site.build()
        assert "checked 1 claim" in caplog.text
        return [line.partition(": ")[2] for line in caplog.messages if line.startswith("Capture")]

    assert len(run()) == 2
    return run


def test_a_warm_build_reads_no_capture_and_writes_every_part(site, rebuild):
    parts = sorted(site.output.glob("assets/sublane/parts/*"))
    for capture in (site.folder / "cache").glob("*.json.gz"):
        capture.unlink()
    assert rebuild() == []
    assert parts and sorted(site.output.glob("assets/sublane/parts/*")) == parts


@pytest.mark.parametrize("name", ["page", "now"], ids=["a variable", "a macro"])
def test_a_page_is_remembered_though_it_sets_a_name_that_mkdocs_has_too(site, rebuild, name):
    site.write("b.md", '{% set X = kernel("multiply_add") %}{{ dump(X) }}'.replace("X", name))
    rebuild()
    for capture in (site.folder / "cache").glob("*.json.gz"):
        capture.unlink()
    assert rebuild() == []


def test_saving_a_module_runs_only_the_captures_that_import_it(site, rebuild):
    site.write("kernels/sizes.py", "ROWS = 32\n")
    assert rebuild() == ["lower softmax.py for v5e"]
    assert "Steps: 2" in site.article("a").text
    site.write("kernels/sizes.py", "ROWS = 8\n")
    assert "claim is false" in site.problems()
    assert "claim is false" in site.problems(), "a failed page is never remembered"


EDITS_MIDWAY = {
    "sample": ("value", "def f(): return {}\n"),
    "module": ("helper", "VALUE = {}\n"),
}


@pytest.mark.parametrize("edited", EDITS_MIDWAY)
def test_a_result_is_never_stored_under_another_version_of_a_file(site, edited):
    """The editor here is a capture, so that the save comes at a known point of the build."""
    name, text = EDITS_MIDWAY[edited]
    site.configure(cache_dir="cache")
    site.write("kernels/value.py", "from helper import VALUE\ndef f(): return VALUE\n")
    file = site.write(f"kernels/{name}.py", text.format(1))
    saves = f"def save(): open({str(file)!r}, 'w').write({text.format(2)!r})\n"
    if edited == "sample":
        site.write("kernels/editor.py", saves)
        before = '{% set _ = [computed("value:f"), computed("editor:save")] %}'
    else:  # it is looked at, then saved, and then read
        uses = "def f():\n    save()\n    import helper\n    return helper.VALUE\n"
        site.write("kernels/value.py", f"open({str(file)!r}).read()\n{saves}{uses}")
        before = ""
    site.write("index.md", before + '{{ claim(computed("value:f") == 2, "It is two.") }}')
    site.build()
    file.write_text(text.format(1))
    assert not any(
        Cache(site.folder / "cache/pages", site.folder).read(key) for key in with_claims(site)
    )


def with_claims(site):
    entries = (site.folder / "cache/pages").glob("*.json.gz")
    found = [each for each in entries if b'"claims":1' in gzip.decompress(each.read_bytes())]
    assert found
    return [each.name.removesuffix(".json.gz") for each in found]


def test_a_page_with_a_section_left_out_is_remembered(site, rebuild, monkeypatch, caplog):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    site.write(
        "b.md",
        """
        {% set k = kernel("multiply_add") %}
        {% call needs("libtpu", "the last stage") %}
        {{ dump(k) }} {{ dump(k, "llo") }} {{ claim(k.llo.count("vadd") > 0, "It adds.") }}
        {% endcall %}
        """,
    )
    rebuild()
    first = site.html("b")
    assert "leaves out a section" in first
    for capture in (site.folder / "cache").glob("*.json.gz"):
        capture.unlink()
    assert rebuild() == []
    assert site.html("b") == first and "1 claim unchecked" in caplog.text


def test_a_deleted_sample_is_noticed(site, rebuild):
    (site.folder / "docs/kernels/multiply_add.py").unlink()
    assert "Unknown kernel" in site.problems()


def test_a_file_that_is_a_link_out_of_the_docs_is_noticed(site):
    site.configure(cache_dir="cache")
    site.write("index.md", '{{ listing(project("tool"), "main.cpp") }}')
    (site.folder / "docs/projects").mkdir()
    (site.folder / "elsewhere").mkdir()
    (site.folder / "docs/projects/tool").symlink_to(site.folder / "elsewhere")
    for word in ("first", "second"):
        (site.folder / "elsewhere/main.cpp").write_text(f"int {word};\n")
        assert word in site.build().article().text


def test_a_page_that_another_version_stored_is_a_miss(site, rebuild):
    folder = site.folder / "cache/pages"
    entries = list(folder.glob("*.json.gz"))
    for entry in entries:
        Cache(folder).write(entry.name.removesuffix(".json.gz"), {}, b'{"key": 1}')
    assert entries and rebuild() == []


def test_an_option_is_noticed(site, rebuild):
    site.configure(cache_dir="cache", max_dump_lines=3)
    assert rebuild() == []
    assert len(site.article("b").select(".sl-row")) == 3


@pytest.mark.parametrize("how", ["variable", "include", "macro", "hidden macro", "filter"])
def test_what_comes_from_outside_the_page_is_never_stale(site, how):
    page = {
        "variable": "{{ word }}",
        "include": '{% include "part.md" %}',
        "macro": "{{ say() }}",
        "hidden macro": "{% set say = 1 %}{{ say() }}",
        "filter": "{{ 1 | said }}",
    }
    site.write("index.md", page[how])
    for word in ("first", "second word"):
        site.configure(f"extra: {{word: {word}}}", cache_dir="cache")
        site.write("part.md", word)
        (site.folder / "main.py").write_text(
            f"def define_env(env):\n    env.macro(lambda: {word!r}, 'say')\n"
            f"    env.filter(lambda _: {word!r}, 'said')\n"
        )
        assert word in site.build().article().text


def test_a_name_that_was_undefined_is_noticed_once_it_is_defined(site):
    site.configure(cache_dir="cache")
    site.write("index.md", '{{ release | default("dev") }}')
    assert site.build().article().p.text == "dev"
    site.configure("extra: {release: one}", cache_dir="cache")
    assert site.build().article().p.text == "one"
