"""`sublane inspect --watch`, as a process with a browser on it."""

import http.client
import re
import signal
import subprocess

import psutil
from playwright.sync_api import expect

from sites import SUBLANE
from waiting import eventually

SAMPLE = """
import jax
from jax.experimental import pallas as pl
from sizes import ROWS

ARGS = (jax.ShapeDtypeStruct((ROWS, 128), "float32"),)

def body(x_ref, o_ref):
    o_ref[...] = x_ref[...] * 2

def double(x):
    return pl.pallas_call(body, x)(x)
"""
HANGING = """
import pathlib, time
pathlib.Path(__file__).with_name("hanging").touch()
time.sleep(3600)
"""


def status_of(port, path, host):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", path, headers={"Host": host})
    with connection.getresponse() as response:
        return response.status


def test_the_report_follows_each_save_and_is_served_to_this_machine_alone(tmp_path, visit):
    sample, sizes, log = (tmp_path / name for name in ("double.py", "sizes.py", "log"))
    sample.write_text(SAMPLE)
    sizes.write_text("ROWS = 8")
    command = [*SUBLANE, "inspect", "double.py", "--watch", "--timeout", "3600", "-o", "copy.html"]
    with log.open("w") as errors:
        process = subprocess.Popen(
            command,
            cwd=tmp_path,
            stderr=errors,
            # A test run that was started in the background ignores Ctrl-C, and hands that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        address = eventually(lambda: re.search(r"http://127.0.0.1:(\d+)/", log.read_text()))
        port, body = int(address[1]), visit(address[0]).locator("body")

        def shows(text):
            expect(body).to_contain_text(text, timeout=180_000)

        shows("f32[8,128]")
        sockets = psutil.Process(process.pid).net_connections()
        assert [each.laddr for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", port)]
        assert status_of(port, "/", f"localhost:{port}") == 200
        assert status_of(port, "/", "another.invalid") == 403
        assert status_of(port, "/double.py", "localhost") == 404

        sizes.write_text("ROWS = 16")
        shows("f32[16,128]")
        sample.unlink()
        shows("There is no file")
        sample.write_text(SAMPLE + "def (")
        shows("SyntaxError")
        sample.write_text(HANGING)
        eventually((tmp_path / "hanging").exists)
        shows("Updating")
        sample.write_text(SAMPLE.replace("* 2", "* 37"))
        shows("x_ref[...] * 37")
        assert "sl-watching" not in (copy := (tmp_path / "copy.html").read_text()) and "37" in copy

        process.send_signal(signal.SIGINT)
        assert process.wait(180) == 130 and "Traceback" not in log.read_text()
        shows("No longer watching")
    finally:
        process.kill()
        process.wait()
