"""The notebooks that a build writes, run for real."""

import re

import nbformat
import pytest
from mkdocs.exceptions import Abort

import paths
from notebooks import printed, run
from sites import ROOT
from sublane.site.audit import audit

LESSON = """
{% set k = kernel("deep/double", chip="v6e", args=["f32[32,128]"], rows=16) %}
{{ k.grid }} {{ kernel("deep/double", rows=8).grid }}
"""
DOUBLE = """
import jax
from jax.experimental import pallas as pl
from factor import FACTOR

ARGS = (jax.ShapeDtypeStruct((8, 128), "float32"),)

def double(x, rows=8):
    def body(x_ref, o_ref):
        o_ref[...] = x_ref[...] * FACTOR
    spec = pl.BlockSpec((rows, 128), lambda i: (i, 0))
    return pl.pallas_call(body, x, grid=(len(x) // rows,), in_specs=[spec], out_specs=spec)(x)
"""
AS_IF_ON_A_TPU = """
from jax.experimental.pallas import tpu as pltpu

tpu_is_attached = lambda: True
with pltpu.force_tpu_interpret_mode():
    {}
"""


@pytest.fixture
def built(site):
    paths.write_course(site).write("path/one/index.md", paths.chapter("One"))
    paths.configure(site, extra="site_url: https://example.org/c/", colab="me/mine/blob/gh-pages")
    site.write("path/one/second.md", paths.lesson("Second", body=LESSON))
    site.write("kernels/deep/double.py", DOUBLE)
    site.write("kernels/deep/factor.py", "FACTOR = 2\n")
    task = "Read [this](../path/one/first.md).\n\n    {{ starter() }}"
    site.write("labs/fold-peaks.md", paths.LAB_PAGE.replace("{{ starter() }}", task))
    site.write("path/one/index.md", paths.chapter("One") + "\nTake {{ own_kernel_notebook() }}.")
    return site.build()


def read(site, name):
    return nbformat.read(site.output / f"notebooks/{name}.ipynb", as_version=4)


def test_a_page_offers_its_notebook_and_one_with_no_sample_has_none(built):
    links = [link["href"] for link in built.article("path/one/second").select(".sl-notebook a")]
    assert links == [
        "../../../notebooks/one/second.ipynb",
        "https://colab.research.google.com/github/me/mine/blob/gh-pages/notebooks/one/second.ipynb",
    ]
    assert built.article("labs/fold-peaks").select(".sl-notebook a")
    assert not built.article("path/two/third").select(".sl-notebook")
    assert audit(built.output) == []


def test_a_lessons_notebook_shows_its_kernel_as_the_lesson_first_made_it(built, tmp_path):
    notebook = read(built, "one/second")
    # The interpreter stands in for the chip, so that the code which would time it is run.
    again = AS_IF_ON_A_TPU.format(notebook.cells[-1].source.splitlines()[-1])
    notebook.cells.append(nbformat.v4.new_code_cell(again))
    cells = [cell for cell in run(notebook, tmp_path).cells if cell.cell_type == "code"]
    (report,), (estimate,), (untimed,), timed = (cell.outputs for cell in cells[-4:])
    assert "double.py on v6e: an estimated" in estimate.text and "No TPU is" in untimed.text
    beside = r"Measured on cpu: [\d,.]+ µs.*\nEstimated for v6e: [\d,.]+ µs"
    assert re.search(beside, "".join(output.text for output in timed))
    assert "double.py for v6e" in report.data["text/html"]
    assert "f32[32,128]" in report.data["text/html"]


def test_the_first_cell_sets_up_the_open_passes_or_says_why_not(built, tmp_path, monkeypatch):
    notebook = read(built, "one/second")
    del notebook.cells[3:]
    (tmp_path / "a file").write_text("")
    monkeypatch.setenv("SUBLANE_OPEN_PASSES_HOME", str(tmp_path / "a file"))
    assert "The open passes were not installed" in printed(run(notebook, tmp_path))
    assert "libtpu" not in str(notebook)
    assert "installs Sublane" not in notebook.cells[1].source  # this site gives it no address


def test_a_labs_notebook_has_the_task_and_fails_the_starter(built, tmp_path):
    notebook = read(built, "labs/fold-peaks")
    task = notebook.cells[0].source
    assert '<a href="https://example.org/c/path/one/first/">this</a>' in task and "Mend it." in task
    assert '<a href="https://example.org/c/labs/fold-peaks/">the lab\'s page</a>' in task
    assert "`sublane check` finds no error" in str(notebook)
    assert "That is why" not in str(notebook) and "<!--" not in task
    said = printed(run(notebook, tmp_path))
    assert "FAIL" in said and "Not yet." in said and "No TPU is attached" in said
    assert "Sublane&#39;s report on fold_peaks.py" in str(notebook)


def test_a_labs_notebook_passes_the_solution_and_links_back(built, tmp_path):
    notebook = read(built, "labs/fold-peaks")
    (cell,) = (each for each in notebook.cells if each.source.startswith("%%writefile"))
    solution = (ROOT / "docs/labs/fold-peaks/solution.py").read_text()
    cell.source = f"{cell.source.splitlines()[0]}\n{solution}"
    said = printed(run(notebook, tmp_path))
    assert "https://example.org/c/#lab-passed=fold-peaks" in said and ": an estimated" in said


@pytest.mark.parametrize("rows", [128, 4])
def test_a_readers_own_kernel_gets_its_verdict_report_and_estimate(built, tmp_path, rows):
    link = built.article("path/one").find("a", string="a notebook for your own kernel")
    assert link["href"] == "../../notebooks/your-kernel.ipynb" and link.parent.name == "p"
    notebook = read(built, "your-kernel")
    (cell,) = (each for each in notebook.cells if each.source.startswith("%%writefile"))
    cell.source = cell.source.replace("rows=128", f"rows={rows}")
    cells = [cell for cell in run(notebook, tmp_path).cells if cell.cell_type == "code"]
    verdict, report, estimate, timed = (str(cell.outputs) for cell in cells[-4:])
    assert "sl-verdict" in verdict and "report on my_kernel.py:scale" in report
    assert ("divisible by 8" in verdict) == ("No estimate" in estimate) == (rows == 4)
    assert (": an estimated" in estimate) == (rows == 128) and "No TPU is attached" in timed
    assert "never been run on a TPU" in notebook.cells[-2].source


def test_a_labs_page_says_where_the_command_comes_from(built):
    said = built.article("labs/fold-peaks").text
    assert "from a clone" in said and "pip install" not in said
    paths.configure(built, install_from="git+https://example.org/me/mine")
    said = built.build().article("labs/fold-peaks").text
    assert 'pip install "sublane @ git+https://example.org/me/mine"' in said
    assert "scripts/setup" not in said


@pytest.mark.parametrize("option", [{"install_from": "sublane"}, {"colab": "me/mine"}], ids=str)
def test_a_bare_name_is_no_address(site, option, caplog):
    site.configure(**option)
    site.write("index.md", "# Home")
    with pytest.raises(Abort):
        site.build()
    assert "Expected something like" in caplog.text


def test_every_lab_of_the_course_has_a_valid_notebook_and_so_have_most_lessons(course):
    files = list(course.glob("notebooks/*/*.ipynb"))
    for file in files:
        nbformat.validate(nbformat.read(file, as_version=4))
    labs = {file.stem for file in files if file.parent.name == "labs"}
    assert labs == {page.stem for page in (ROOT / "docs/labs").glob("*.md")}
    assert len(files) - len(labs) >= 40
