"""Installed away from the checkout, Sublane builds a new site, and its commands and API run."""

import json
import os
import shutil
import subprocess
import sys
import textwrap

import pytest

import paths
from environments import linked_environment, offline
from notebooks import DEFINES_A_CLOSURE
from sites import KERNELS, ROOT
from sublane.capture import open_passes
from sublane.capture.installation import installed_versions

CONFIG = "site_name: Mine\ntheme: material\nplugins: [search, sublane]\n"
PAGE = """{% set k = kernel("softmax") %}
{{ claim(k.grid == (4,), "Four steps.") }}

{{ beside(dump(k, "vregs"), blocks(k)) }}
"""
USERS_KERNEL = """
import jax
from jax.experimental import pallas as pl

ARGS = (jax.ShapeDtypeStruct((24, 256), "float32"),)

def square(x):
    def body(x_ref, o_ref):
        o_ref[...] = x_ref[...] * x_ref[...]
    return pl.pallas_call(body, x)(x)
"""


def run(*command, cwd=None):
    hidden = ("PYTHONPATH", "SUBLANE_", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files that git would hand to someone else, uncommitted edits included."""
    copy = tmp_path_factory.mktemp("clone") / "sublane"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "node_modules")
    shutil.copytree(ROOT, copy, ignore=ignored, symlinks=True)
    shutil.copy(ROOT / ".gitignore", copy)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run(
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "--no-gpg-sign",
        "-m",
        "All",
        cwd=copy,
    )
    return copy


def environment_without_sublane(folder, libtpu):
    return linked_environment(folder, without=["sublane", *["libtpu"] * (not libtpu)])


def wheel_of(repository, folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=repository)
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.mark.parametrize(
    ("source", "libtpu"), [pytest.param("wheel", True, marks=pytest.mark.libtpu), ("git", False)]
)
def test_a_new_site_and_the_commands(repository, tmp_path, source, libtpu):
    bin = environment_without_sublane(tmp_path / "venv", libtpu)
    target = wheel_of(repository, tmp_path) if source == "wheel" else f"git+{repository.as_uri()}"
    # With no index, this also shows that what the package asks for is what constraints.txt has.
    run(bin / "python", "-m", "pip", "install", "--no-index", "--no-build-isolation", target)

    project = tmp_path / "my site"
    (project / "docs/kernels").mkdir(parents=True)
    shutil.copy(KERNELS / "softmax.py", project / "docs/kernels")
    (project / "mkdocs.yml").write_text(CONFIG)
    (project / "docs/index.md").write_text(PAGE)
    where = run(bin / "python", "-c", "import sublane; print(sublane.__file__)", cwd=project).stdout
    assert where.startswith(str(tmp_path))
    run(bin / "python", "-m", "mkdocs", "build", "--strict", cwd=project)
    page = (project / "site/index.html").read_text()
    assert "Four steps." in page and '<svg class="sl-svg"' in page
    assert ("sl-gap" in page, f"libtpu {installed_versions().libtpu}" in page) == (
        not libtpu,
        libtpu,
    )
    assert ".sl-panel" in (project / "site/assets/sublane/sublane.css").read_text()

    def sublane(*words):
        return run(bin / "sublane", *words, cwd=project).stdout

    sample = "docs/kernels/softmax.py"
    assert "multi_reduction" in sublane("dump", sample)
    sublane("inspect", sample, "-o", "report.html")
    assert "<sl-explorer" in (project / "report.html").read_text()
    verdict = json.loads(sublane("check", sample, "--json"))
    assert verdict["ok"] and ("needs libtpu" in verdict["message"]) != libtpu
    assert sublane("lab", "list").startswith("right-units")
    sublane("lab", "start", "fold-peaks")
    assert "pallas_call" in (project / "fold_peaks.py").read_text()

    closure = textwrap.dedent(DEFINES_A_CLOSURE)
    call = '(times(2), "f32[16,128]", reference=lambda x: x * 2)'
    (project / "script.py").write_text(f"{closure}print(sublane.check{call})")
    printed = run(bin / "python", "script.py", cwd=project).stdout
    assert "matches reference" in printed and "scripts/" not in printed
    assert ('pip install "jax[tpu]==' in printed) != libtpu
    (project / "test_mine.py").write_text(
        f"{closure}def test_it(sublane_check): sublane_check{call}"
    )
    options = ["test_mine.py", "--sublane-chip", "v5e,v6e"]
    assert "2 passed" in run(bin / "python", "-m", "pytest", *options, cwd=project).stdout
    cells = [closure, f"print(sublane.__file__)\nsublane.check{call}"]
    shutil.copy(ROOT / "tests/notebooks.py", project)
    runner = f"import notebooks; print(notebooks.executed('.', *{cells!r}).cells[1].outputs)"
    outputs = run(bin / "python", "-c", runner, cwd=project).stdout
    assert str(tmp_path) in outputs and "sl-verdict" in outputs and "no fault found" in outputs


def test_a_wheel_dumps_the_registers_of_its_users_kernel(repository, tmp_path):
    bin = environment_without_sublane(tmp_path / "venv", libtpu=False)
    run(bin / "python", "-m", "pip", "install", "--no-index", wheel_of(repository, tmp_path))
    (tmp_path / "k.py").write_text(USERS_KERNEL)

    def sublane(*words, home):
        variables = offline(tmp_path / "index") | {"SUBLANE_OPEN_PASSES_HOME": str(home)}
        variables.pop("PYTHONPATH", None)
        done = subprocess.run(
            [bin / "sublane", *words], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        return done.returncode, done.stdout, done.stderr

    dump = ["dump", "k.py", "--stage", "vregs"]
    status, _, said = sublane(*dump, home=tmp_path / "none")
    assert status == 2 and "sublane setup" in said
    # pip gets as far as the empty index only if the wheel holds the pins.
    status, _, said = sublane("setup", home=tmp_path / "none")
    assert status == 2 and "found no wheel of jaxlib" in said

    assert sublane("setup", home=open_passes.home())[0] == 0
    status, vregs, said = sublane(*dump, home=open_passes.home())
    assert status == 0, said
    products = [line for line in vregs.splitlines() if "arith.mulf" in line]
    assert len(products) == 6 and all("vector<8x128xf32>" in line for line in products)


def test_a_notebook_installs_from_the_sites_address_or_not_at_all(repository, site, tmp_path):
    bin = environment_without_sublane(tmp_path / "venv", libtpu=False)
    paths.write_course(site).write("path/one/index.md", paths.chapter("One"))

    def first_cell(**options):
        paths.configure(site, **options)
        notebook = json.loads((site.build().output / "notebooks/one/first.ipynb").read_text())
        cell = next(cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code")
        assert "libtpu" not in cell and "[tpu]" not in cell
        # To pip, 0 switches the isolation off.
        switches = ["PIP_NO_INDEX=1", "PIP_NO_BUILD_ISOLATION=0"]
        switches.append(f"SUBLANE_OPEN_PASSES_HOME={open_passes.home()}")
        script = f"{cell}\nimport sublane; print(sublane.__file__)"
        return run("env", *switches, bin / "python", "-c", script, cwd=tmp_path).stdout

    with pytest.raises(AssertionError, match="does not say where Sublane lives"):
        first_cell()
    printed = first_cell(install_from=f"git+{repository.as_uri()}")
    assert str(bin.parent) in printed and "The open passes" in printed
