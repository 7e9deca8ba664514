"""After any accident the next build is right, and nothing is left behind."""

import gzip
import logging
import os
import signal
import subprocess

import psutil
import pytest

from sites import MKDOCS
from waiting import eventually, is_running

PAGE = (
    '# Page\n\n{{{{ claim(kernel("softmax", rows={rows}).grid == (64 // {rows},), "Right.") }}}}\n'
)


@pytest.fixture
def project(site, tmp_path, monkeypatch):
    (tmp_path / "temporary files").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary files"))
    site.configure(cache_dir="cache")
    site.add_kernels("softmax")
    for rows in (8, 16, 32):
        site.write(
            f"page{rows}.md",
            PAGE.format(rows=rows) + f'\n{{{{ dump(kernel("softmax", rows={rows})) }}}}',
        )
    return site


def start(project, output="site"):
    def default_interrupt():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*MKDOCS, "build", "--strict", "--quiet", "--site-dir", output]
    return subprocess.Popen(command, cwd=project.folder, preexec_fn=default_interrupt)


def workers_of(process):
    return [child.pid for child in psutil.Process(process.pid).children()]


def is_right(project):
    return all(
        project.article(f"page{rows}").select(".sl-claim, .sl-dump")[1] for rows in (8, 16, 32)
    )


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_build_that_is_stopped_midway(project, tmp_path, ending):
    project.add_kernels("faulty")
    stuck = project.write("stuck.md", '{% set k = kernel("faulty:sleeps", fails="crash") %}')
    with start(project) as build:
        try:
            eventually(lambda: list(project.folder.glob("cache/*.json.gz")))
            workers = workers_of(build)
            build.send_signal(ending)
            build.wait(120)
        finally:
            build.kill()
    assert workers
    eventually(lambda: not any(map(is_running, workers)))
    eventually(lambda: not list((tmp_path / "temporary files").glob("sublane-*")))
    entries = project.folder.glob("cache/*.json.gz")
    assert not any(b"crash" in gzip.decompress(entry.read_bytes()) for entry in entries)
    stuck.unlink()
    assert is_right(project.build())


def test_two_builds_at_once_share_a_cache(project, tmp_path):
    with start(project) as first, start(project, "other") as second:
        assert (first.wait(), second.wait()) == (0, 0)
    page = "page8/index.html"
    assert (project.folder / "site" / page).read_bytes() == (
        project.folder / "other" / page
    ).read_bytes()
    assert not list(project.folder.rglob("*.draft"))
    assert not list((tmp_path / "temporary files").glob("sublane-*"))


def test_a_damaged_cache_and_an_abandoned_draft(project):
    before = project.build().html("page8")
    entries = list((project.folder / "cache").rglob("*.json.gz"))
    assert {entry.parent.name for entry in entries} == {"cache", "pages"}
    for entry in entries:
        text = gzip.decompress(entry.read_bytes())
        entry.write_bytes(gzip.compress(text.replace(b"256", b"255")))
    with subprocess.Popen(["true"]) as ended:
        (project.folder / f"cache/{ended.pid}-1.draft").write_text("half")
    assert project.build().html("page8") == before
    assert not list(project.folder.rglob("*.draft"))


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
def test_a_full_cache_is_reported_and_the_build_is_right(project, monkeypatch, caplog):
    original = type(project.folder).write_bytes

    def onto_a_full_disk(path, data):
        in_cache = path.is_relative_to(project.folder / "cache")
        return original(type(path)("/dev/full") if in_cache else path, data)

    monkeypatch.setattr(type(project.folder), "write_bytes", onto_a_full_disk)
    with caplog.at_level(logging.INFO, "mkdocs"):
        assert is_right(project.build())
    assert "No space left on device" in caplog.text
    assert not list(project.folder.rglob("cache/**/*.json.gz"))
