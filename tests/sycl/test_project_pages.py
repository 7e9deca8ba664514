"""The macros for SYCL projects and for Triton's refusals, in real builds."""

import shutil
import zipfile

import pytest

from sites import KERNELS, ROOT

SET = '{% set p = project("muladd") %}\n'
FLAT = 'kernel("flat_multiply_add")'


@pytest.fixture
def page(site):
    shutil.copytree(ROOT / "docs" / "projects", site.folder / "docs" / "projects")
    site.add_kernels("multiply_add")
    shutil.copy(KERNELS / "elsewhere" / "flat_multiply_add.py", site.folder / "docs" / "kernels")

    def write(text):
        site.write("index.md", SET + text)
        return site

    return write


def test_listings_and_the_archive_are_the_projects_files(page, sources):
    listings = "".join(f'{{{{ listing(p, "{name}") }}}}\n\n' for name in sources.files)
    site = page(listings + "{{ download(p) }} {{ download(p) }}").build()
    article = site.article()
    shown = {
        panel.select_one(".sl-title").text: "".join(pre.text for pre in panel.select(".sl-lines"))
        for panel in article.select(".sl-source")
    }
    assert shown == sources.files
    with zipfile.ZipFile(site.output / article.select_one('a[href$=".zip"]')["href"]) as archive:
        packed = {name: archive.read(name).decode() for name in archive.namelist()}
    assert packed == {f"muladd/{name}": text for name, text in sources.files.items()}


def test_a_selector_takes_a_range_of_lines(page):
    text = '{{ listing(p, "csrc/kernel.hpp", notes={"line:if (i < ... }": "The guard."}) }}'
    marked = page(text).build().article().select(".sl-marked")
    assert [row.text.split()[0] for row in marked] == ["if", "out[i]", "}"]


def test_without_the_toolchain_the_site_builds_with_marked_gaps(page, monkeypatch, tmp_path):
    monkeypatch.setenv("SUBLANE_SYCL_HOME", str(tmp_path / "nothing"))
    site = page(
        '{% set spirv = p.spirv("examples/standalone.cpp") %}'
        '{{ command_output(spirv, "SPIR-V") }}\n\n'
        '{{ claim(spirv.count("mad") == 1, "One op.") }}\n\n{{ listing(p, "csrc/kernel.hpp") }}'
    )
    article = site.build().article()
    assert "the SYCL toolchain" in article.select_one("div.sl-gap").text
    assert article.select_one(".sl-unchecked").text == "One op."
    assert "MultiplyAdd" in article.select_one(".sl-source").text
    site.configure(complete=True)
    assert "index.md:2: A complete build allows no gap" in site.problems()


def test_a_remembered_page_keeps_its_archive_and_notices_the_toolchain_go(
    page, toolchain, monkeypatch
):
    site = page(
        '{{ download(p) }}\n\n{{ command_output(p.spirv("examples/standalone.cpp"), "S") }}'
    )
    archives = [(site.build().output / "projects/muladd.zip").read_bytes() for _ in range(2)]
    assert archives[0] == archives[1] and not site.article().select(".sl-gap")
    monkeypatch.setenv("SUBLANE_SYCL", "0")
    assert site.build().article().select(".sl-gap")


def test_the_diagram_shows_the_ids_that_the_device_gave(page, toolchain):
    site = page(f'{{{{ nd_range(p.run("examples/ids.cpp", 4000, 1024), {FLAT}) }}}}').build()
    labels = [text.text for text in site.article().select("svg.sl-svg text")]
    assert {"step 3", "group 3"} <= set(labels) and "group 4" not in labels
    last = labels.index("3999")
    assert labels[last : last + 6] == ["3999", "927", "yes", "4000", "928", "no"]
    assert "The last 96, hatched" in site.article().select_one(".sl-remark").text
    other = page(f'{{{{ nd_range(p.run("examples/ids.cpp", 1025, 256), {FLAT}) }}}}')
    assert "Give both the same vector" in other.problems()


def test_a_refusal_by_triton_is_shown_with_its_line(page):
    odd = 'kernel("multiply_add", args=["f32[48,256]"] * 3, rows=24)'
    panel = page(f"{{{{ triton_refusal({odd}) }}}}").build().article().select_one(".sl-refusal")
    assert "power of 2" in panel.text and "product =" in panel.select_one(".sl-culprit").text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('project("mulad")', "Did you mean 'muladd'?"),
        ('listing(p, "kernel.hpp")', "Did you mean 'csrc/kernel.hpp'?"),
        ('listing("muladd", "setup.py")', "Expected a project"),
        ('listing(p, "csrc/cpu.cpp", "line:absent")', "matches nothing"),
        ('listing(p, "csrc/cpu.cpp", "multiply_add_cpu")', "line:TEXT"),
        ('command_output("text", "Title")', "Expected what a project's command printed"),
        ('triton_refusal(kernel("multiply_add"))', "no refusal to show"),
    ],
)
def test_a_wrong_call_names_its_line_and_the_fix(page, call, message):
    problems = page(f"{{{{ {call} }}}}").problems()
    assert "index.md:2" in problems and message in problems
