"""What scripts/setup installs, and when. Its installer is a recorder, or has an empty index."""

import shutil
import subprocess
import sys

import pytest

from environments import linked_environment, offline
from sites import ROOT
from sublane.capture import open_passes

PACKAGE, LIBTPU = ".[dev]", "jax[tpu]"
COMPLETE = {"SUBLANE_COMPLETE": "true"}


class Clone:
    """The scripts, with an environment that has all but libtpu, and a uv that only records."""

    def __init__(self, folder):
        self.folder, self.tools = folder, folder / "tools"
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        for name in ("pyproject.toml", "constraints.txt"):
            shutil.copy(ROOT / name, folder)
        self.python = linked_environment(folder / ".venv", without=["libtpu"]) / "python"
        self.tools.mkdir()
        for name in ("bash", "cat", "cksum", "dirname", "ls", "rm"):
            (self.tools / name).symlink_to(shutil.which(name))
        self.program("tools/uname", "echo Linux x86_64")
        self.program("tools/uv", 'echo "${@: -1}" >>asked')
        self.program("scripts/setup-sycl", "echo sycl >>asked")
        (folder / "passes" / open_passes.folder().name / "jaxlib").mkdir(parents=True)

    def program(self, name, body):
        (self.folder / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
        (self.folder / name).chmod(0o755)

    def run(self, *options, script="setup", **variables):
        """The status, the lines on stderr, and what the recorders were asked for."""
        inherited = offline(self.folder / "index").items()
        hidden = ("SUBLANE_", "VENV", "PYTHON")
        environment = {name: text for name, text in inherited if not name.startswith(hidden)}
        environment |= {"PATH": str(self.tools), "SUBLANE_OPEN_PASSES_HOME": "passes", **variables}
        (self.folder / "asked").write_text("")
        command = [self.folder / "scripts" / script, *options]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.stdout == ""
        asked = (self.folder / "asked").read_text().splitlines()
        return done.returncode, done.stderr.splitlines(), asked


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path / "a clone")


@pytest.mark.parametrize(
    ("options", "variables", "expected"),
    [
        ([], {}, [PACKAGE]),
        (["--libtpu"], {}, [PACKAGE, LIBTPU]),
        (["--sycl", "--libtpu"], {}, ["sycl", PACKAGE, LIBTPU]),
        ([], COMPLETE, [PACKAGE, LIBTPU]),
        ([], {"SUBLANE_COMPLETE": "false"}, [PACKAGE]),
        ([], COMPLETE | {"SUBLANE_MAY_LACK": "sycl,libtpu"}, [PACKAGE]),
        ([], COMPLETE | {"SUBLANE_MAY_LACK": "sycl"}, [PACKAGE, LIBTPU]),
        (["--libtpu"], COMPLETE | {"SUBLANE_MAY_LACK": "libtpu"}, [PACKAGE, LIBTPU]),
        (["--libtpu"], COMPLETE | {"SUBLANE_LIBTPU": "0"}, [PACKAGE]),
    ],
)
def test_libtpu_is_installed_only_when_asked(clone, options, variables, expected):
    status, _, asked = clone.run(*options, **variables)
    assert (status, asked) == (0, expected)


def test_a_complete_build_asks_for_libtpu(clone):
    clone.program(".venv/bin/mkdocs", "echo mkdocs >>asked; exit 1")
    assert clone.run(script="build")[2] == [PACKAGE, "mkdocs"]
    assert clone.run("--complete", script="build")[2] == [LIBTPU, "mkdocs"]


def test_a_later_run_does_nothing_until_the_pins_move(clone):
    clone.run("--libtpu")
    assert clone.run() == clone.run("--libtpu") == (0, [], [])
    (clone.folder / "constraints.txt").write_text("")
    _, said, asked = clone.run()
    assert asked == [PACKAGE] and "scripts/setup --libtpu" in said[-1]
    assert clone.run("--libtpu") == (0, [], [LIBTPU])


@pytest.mark.parametrize("installer", ["pip", *["uv"] * bool(shutil.which("uv"))])
def test_libtpu_that_cannot_be_had_is_one_sentence(clone, installer):
    clone.run()
    (clone.tools / "uv").unlink()
    if installer == "uv":
        (clone.tools / "uv").symlink_to(shutil.which("uv"))
    status, (sentence,), _ = clone.run("--libtpu")
    assert status == 2 and "libtpu could not be installed" in sentence
    assert LIBTPU in (clone.folder / ".venv/libtpu.log").read_text()
    assert clone.run() == (0, [], [])
    subprocess.run([clone.python, "-c", "import jax, sublane"], check=True)


def test_libtpu_is_not_asked_for_where_it_does_not_exist(clone):
    clone.program("tools/uname", "echo Darwin arm64")
    status, said, asked = clone.run("--libtpu")
    assert (status, asked) == (2, [PACKAGE]) and "Linux x86_64 alone" in said[-1]


def test_open_passes_that_cannot_be_had_do_not_stop_the_caller(clone):
    clone.run()
    status, (_, sentence), _ = clone.run(SUBLANE_OPEN_PASSES_HOME="elsewhere")
    assert status == 0 and "The open passes were not installed" in sentence


def test_an_unknown_option_installs_nothing(clone):
    status, (sentence,), asked = clone.run("--sycl", "--tpu")
    assert (status, asked) == (2, []) and "unknown option --tpu" in sentence


@pytest.mark.parametrize("beside", [True, False])
def test_a_python_that_has_the_open_passes_is_preferred(clone, beside):
    def python(minor):
        pretence = f"import sys; sys.version_info = (3, {minor}, 9)"
        clone.program(
            f"tools/python3.{minor}",
            f'[ "$1" = -c ] || {{ echo Python 3.{minor}; exit; }}\n'
            f'exec "{sys.executable}" -c "{pretence}; $2"',
        )
        return f"Setting up new with Python 3.{minor}"

    newest = open_passes.NEWEST_PYTHON[1]
    expected = python(newest + 1)
    if beside:
        python(newest - 1)
        expected = python(newest)
    assert clone.run(VENV="new")[1][0] == expected
