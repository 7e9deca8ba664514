import contextlib
import socket
import subprocess
import time
import urllib.request

from sites import MKDOCS
from sublane.site.pages import filling
from waiting import eventually, is_running


@contextlib.contextmanager
def serving(site, *options):
    """Gives a function that says whether a page now shows a text."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def shows(text, url=""):
        try:
            return text in direct.open(f"http://{address}/{url}", timeout=60).read().decode()
        except OSError:
            return False

    command = [*MKDOCS, "serve", "--dev-addr", address, *options]
    with subprocess.Popen(command, cwd=site.folder) as server:
        try:
            yield shows
        finally:
            server.terminate()


def test_the_server_shows_errors_in_the_page_and_follows_the_sample(site):
    site.add_kernels("softmax")
    sample = site.folder / "docs/kernels/softmax.py"
    original = sample.read_text()
    site.write(
        "index.md", '# Page\n\n{{ claim(kernel("softmax").grid == (4,), "Four <b>steps</b>.") }}'
    )
    with serving(site) as shows:
        eventually(lambda: shows('class="sl-claim"'))
        sample.write_text(original.replace("rows=16", "rows=32"))
        eventually(lambda: shows("docs/index.md:3: This claim is false"))
        assert shows("Four &lt;b&gt;steps")
        sample.write_text(original + "\nimport os; os.abort()\n")
        eventually(lambda: shows("SIGABRT"))
        sample.write_text(original)
        eventually(lambda: shows('class="sl-claim"'))
        assert not shows("sl-problem")


def held_back(site, until):
    """A sample that cannot be imported before a file exists, and two pages."""
    site.configure(cache_dir="cache")
    wait = f"import os, time\nwhile not os.access({str(until)!r}, os.F_OK): time.sleep(0.1)\n"
    site.write("kernels/slow.py", f"{wait}def answer(): return 42\n")
    site.write("slow.md", '# Slow\n\n## Later\n\nIt is {{ computed("slow:answer") }}.')
    site.write("index.md", "# Home\n\nSee [later](slow.md#later).")


def test_the_server_starts_before_a_slow_page_and_fills_it_in(site, tmp_path, capfd):
    held_back(site, until=tmp_path / "go")
    with serving(site) as shows:
        eventually(lambda: shows("being compiled", "slow/"))
        eventually(lambda: site.write("index.md", "# Home\n\nSaved.") and shows("Saved."))
        assert shows("being compiled", "slow/")
        (tmp_path / "go").touch()
        eventually(lambda: shows("It is 42.", "slow/"))
    log = capfd.readouterr().err
    assert "still compiling for 1 page of 2" in log and "WARNING" not in log
    assert log.count("slow.py:answer") == 1


def test_the_home_page_is_shown_without_waiting_for_a_slow_one(site, tmp_path):
    held_back(site, until=tmp_path / "never")
    site.configure("nav: [slow.md, index.md]", cache_dir="cache", workers=1, timeout=10_000)
    site.write("kernels/quick.py", "def answer(): return 7\n")
    site.write("index.md", '# Home\n\nIt is {{ computed("quick:answer") }}.')
    with serving(site) as shows:
        eventually(lambda: shows("It is 7."), 60)
        assert shows("being compiled", "slow/")


HANGS = "import pathlib, os, time\npathlib.Path({pid!r}).write_text(str(os.getpid()))\ntime.sleep(600)\n"


def test_a_save_cancels_the_capture_that_it_outdates(site, tmp_path):
    """With no timeout to speak of, and one worker, nothing else could free the server."""
    site.configure(cache_dir="cache", timeout=10_000, workers=1)
    pid = tmp_path / "pid"
    hangs = HANGS.format(pid=str(pid))
    sample = "import helper\ndef answer(): return helper.ANSWER\n"
    site.write("kernels/helper.py", "ANSWER = 1\n")
    site.write("kernels/sample.py", sample)
    page = '# Home\n\nIt is {{ computed("sample:answer") }}.'
    site.write("index.md", page)
    with serving(site) as shows:
        eventually(lambda: shows("It is 1."))
        time.sleep(1)  # the server starts to watch after it starts to serve
        for broken, mended, text, expected in [
            ("kernels/sample.py", "kernels/sample.py", f"{sample}helper.ANSWER += 1\n", "It is 2."),
            ("kernels/helper.py", "kernels/helper.py", "ANSWER = 20\n", "It is 21."),
            ("kernels/sample.py", "index.md", "# Home\n\nNo kernel.", "No kernel."),
        ]:
            pid.write_text("")
            site.write(broken, hangs)
            hung = eventually(pid.read_text)
            site.write(mended, text)
            eventually(lambda hung=hung: not is_running(hung), 60)
            eventually(lambda expected=expected: shows(expected))


def test_a_server_that_never_reloads_waits_for_every_page(site, tmp_path):
    held_back(site, until=tmp_path / "go")
    with serving(site, "--no-livereload") as shows:
        time.sleep(filling.PATIENCE + 4)
        (tmp_path / "go").touch()
        eventually(lambda: shows("Home"))
        assert shows("It is 42.", "slow/")
