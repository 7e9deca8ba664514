import os
import subprocess

import hypothesis
import platformdirs
import pytest

from sites import CACHE, KERNELS, MKDOCS, ROOT, SAMPLES, Site
from skips import WITHOUT_LIBTPU
from sublane import Session
from sublane.capture import open_passes
from sublane.capture.installation import installed_versions
from sublane.capture.request import make_request
from sublane.capture.subject import SampleFile
from sublane.cli.main import main
from sublane.site.templating.expectations import PageKernel

os.environ["TPU_SKIP_MDS_QUERY"] = "1"
os.environ["JAX_PLATFORMS"] = "cpu"  # for the tests of the API, which make arrays
os.environ["NO_MKDOCS_2_WARNING"] = "1"
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "libtpu: needs the real compiler")


def pytest_runtest_setup(item):
    if item.get_closest_marker("libtpu") and installed_versions().libtpu is None:
        pytest.skip(WITHOUT_LIBTPU)


@pytest.fixture(scope="session", autouse=True)
def user_cache(tmp_path_factory):
    """Keeps the command and the API out of the real one, where the installed tools stay."""
    with pytest.MonkeyPatch.context() as patch:
        toolchain = platformdirs.user_cache_path("sublane") / "sycl"
        patch.setenv("SUBLANE_SYCL_HOME", os.environ.get("SUBLANE_SYCL_HOME") or str(toolchain))
        patch.setenv("SUBLANE_OPEN_PASSES_HOME", str(open_passes.home()))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("user cache")))
        yield


@pytest.fixture(scope="session")
def session():
    """Its one worker serves every test that it can, since a worker takes seconds to start."""
    with Session(workers=1, cache=CACHE) as shared:
        yield shared


@pytest.fixture(scope="session")
def capturer(session):
    return session.captures(ROOT)


@pytest.fixture(scope="session")
def kernel(capturer):
    """Like the macro. The name is a sample of the course or of the tests, or a path."""

    def make(name, chip="v5e", args=None, fails=False, tolerant=False, compiler=None, **keywords):
        file, _, function = str(name).partition(":")
        file = file.removesuffix(".py") + ".py"
        path = next(p for folder in (KERNELS, SAMPLES) if (p := folder / file).exists())
        sample = SampleFile.read(path, function or None)
        request = make_request(sample, chip=chip, args=args, keywords=keywords, compiler=compiler)
        made = PageKernel(capturer, request, fails)
        return made.plain if tolerant else made

    return make


@pytest.fixture(params=["open", pytest.param("libtpu", marks=pytest.mark.libtpu)])
def compiler(request):
    """Each source of `layout` and `vregs` in turn."""
    return request.param


@pytest.fixture
def site(tmp_path, session):
    return Site(tmp_path / "project", session)


@pytest.fixture(scope="session")
def course(tmp_path_factory, pytestconfig):
    """The folder of the course itself, built as CI builds it."""
    if built := pytestconfig.getoption("--built", None):
        return ROOT / built
    output = tmp_path_factory.mktemp("course") / "site"
    command = [*MKDOCS, "build", "--strict", "--site-dir", output]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return output


@pytest.fixture
def sublane(capsys, session):
    """The command, on the tests' shared worker."""

    def run(*words):
        try:
            status = main(words, session)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
