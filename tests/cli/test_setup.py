"""`sublane setup`, with the real pip and an index that is a local folder."""

import hashlib
import os
import signal
import subprocess
import sys
import zipfile

import pytest

from environments import offline
from sublane.capture import open_passes
from sublane.cli import installer

RELEASE = f"jaxlib-{open_passes.VERSION}"
WITH_OTHER_PINS = """\
import signal, sys
from sublane.cli import installer, main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
installer.PINS = sys.argv[1]
sys.exit(main.main(["setup"]))
"""


@pytest.fixture
def index(tmp_path, monkeypatch):
    variables = offline(tmp_path / "index") | {"SUBLANE_OPEN_PASSES_HOME": str(tmp_path / "a home")}
    for name in set(os.environ) - set(variables):
        monkeypatch.delenv(name)
    for name, text in variables.items():
        monkeypatch.setenv(name, text)
    return tmp_path / "index"


@pytest.fixture
def wheel(index):
    """It has the name of the real one, and needs a package that the index lacks."""
    path = index / f"{RELEASE}-py3-none-any.whl"
    about = f"Name: jaxlib\nVersion: {open_passes.VERSION}\nRequires-Dist: absent\n"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("jaxlib/__init__.py", "")
        archive.writestr(f"{RELEASE}.dist-info/METADATA", f"Metadata-Version: 2.1\n{about}")
        archive.writestr(f"{RELEASE}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        archive.writestr(f"{RELEASE}.dist-info/RECORD", "")
    return path


@pytest.fixture
def pinned(wheel, tmp_path, monkeypatch):
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    pins = tmp_path / "pins.txt"
    pins.write_text(f"jaxlib=={open_passes.VERSION} --hash=sha256:{digest}\n")
    monkeypatch.setattr(installer, "PINS", pins)
    return pins


@pytest.fixture
def pip_that(tmp_path, monkeypatch):
    """Puts a pip in the real one's place, which unpacks half of the wheel and then runs `code`."""

    def make(code):
        (tmp_path / "pip.py").write_text(
            "import errno, os, signal, sys\n"
            f"os.makedirs(sys.argv[sys.argv.index('--target') + 1] + '/jaxlib')\n{code}"
        )
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return make


def left():
    return [path.name for path in open_passes.home().iterdir() if path.suffix != ".lock"]


def started(pins):
    command = [sys.executable, "-c", WITH_OTHER_PINS, pins]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def refusal(sublane):
    status, out, err = sublane("setup")
    assert (status, out, open_passes.installed_version()) == (2, "", None)
    (sentence,) = err.splitlines()
    return sentence


def test_it_installs_once(sublane, pinned, wheel):
    status, out, _ = sublane("setup")
    assert status == 0 and str(open_passes.folder()) in out
    assert open_passes.installed_version() and left() == [open_passes.folder().name]
    wheel.unlink()
    assert sublane("setup") == (0, out, "")


def test_pips_settings_for_the_environment_do_not_apply(sublane, pinned, tmp_path, monkeypatch):
    (tmp_path / "constraints.txt").write_text("jaxlib==0.12.1\n")
    monkeypatch.setenv("PIP_CONSTRAINT", str(tmp_path / "constraints.txt"))
    monkeypatch.setenv("PIP_USER", "1")
    assert sublane("setup")[0] == 0


def test_a_wheel_with_another_hash_is_refused(sublane, wheel):
    assert "does not have the pinned hash" in refusal(sublane) and not left()


def test_an_empty_index(sublane, index):
    assert "found no wheel of jaxlib 0.8.1" in refusal(sublane) and not left()


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("raise OSError(errno.ENOSPC, 'Full')", "the disk is full"),
        ("sys.exit('Something new.')", "pip said: Something new."),
        ("os.kill(os.getpid(), signal.SIGKILL)", "pip ended with status -9"),
    ],
)
def test_half_a_wheel_is_not_kept(sublane, index, pip_that, code, words):
    pip_that(code)
    assert words in refusal(sublane) and not left()


def test_a_home_that_cannot_be_written(sublane, index):
    open_passes.home().write_text("")
    assert "name another folder in SUBLANE_OPEN_PASSES_HOME" in refusal(sublane)


def test_a_python_that_is_too_new(sublane, index, monkeypatch):
    monkeypatch.setattr(open_passes, "NEWEST_PYTHON", (3, 10))
    assert "only up to Python 3.10" in refusal(sublane)


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -signal.SIGKILL)])
def test_the_next_run_mends_one_that_was_stopped(
    sublane, pinned, pip_that, monkeypatch, name, status
):
    pip_that(f"os.kill(os.getppid(), signal.{name})")
    stopped = started(pinned)
    stopped.communicate(timeout=60)
    assert (stopped.returncode, open_passes.installed_version()) == (status, None)
    assert bool(left()) == (name == "SIGKILL")
    monkeypatch.delenv("PYTHONPATH")
    assert sublane("setup")[0] == 0 and left() == [open_passes.folder().name]


def test_a_folder_that_was_half_deleted_is_replaced(sublane, pinned):
    (open_passes.folder() / f"{RELEASE}.dist-info").mkdir(parents=True)
    assert sublane("setup")[0] == 0 and open_passes.installed_version()


def test_two_at_once_install_once(pinned):
    both = [started(pinned), started(pinned)]
    said = "".join(process.communicate(timeout=120)[1] for process in both)
    assert [process.returncode for process in both] == [0, 0] and said.count("Installing") == 1
    assert left() == [open_passes.folder().name]
