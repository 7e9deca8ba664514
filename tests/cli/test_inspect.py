import socket

import pytest
from bs4 import BeautifulSoup

from sites import KERNELS, SAMPLES


@pytest.fixture
def inspect(sublane, tmp_path):
    def run(ref):
        status, out, _ = sublane(
            "inspect", str(ref), "-o", str(tmp_path / "new folder/report.html")
        )
        assert out == ""
        return status, BeautifulSoup(
            (tmp_path / "new folder/report.html").read_text(), "html.parser"
        )

    return run


def reasons(page):
    return [
        each.text for each in page.select(".sl-figure > .sl-missing") if "Not shown" in each.text
    ]


@pytest.mark.libtpu
@pytest.mark.parametrize(
    ("function", "kernels"),
    [("flash", 1), ("flash_gradient", 3), ("splash", 1), ("grouped", 1), ("paged", 1)],
)
def test_the_kernels_that_ship_with_jax(inspect, function, kernels):
    status, page = inspect(f"{SAMPLES / 'shipped.py'}:{function}")
    assert status == 0 and reasons(page) == []
    for figure in ("sl-explorer", ".sl-passes", "sl-schedule", ".sl-budget", ".sl-traffic"):
        assert len(page.select(figure)) == kernels
    assert "jax/experimental/pallas/ops/tpu" in page.select_one(".sl-explorer-source").text
    addresses = [
        tag.get(name) for tag in page.find_all() for name in ("href", "src", "data-address")
    ]
    assert all(address.startswith(("data:", "#")) for address in filter(None, addresses))
    assert "site-packages" not in str(page)


@pytest.mark.libtpu
def test_a_figure_that_cannot_be_derived_says_why_and_the_rest_stands(inspect, tmp_path):
    sample = tmp_path / "pipeline.py"
    sample.write_text((SAMPLES / "pipeline.py").read_text().replace("def inputs", "def _unused"))
    status, page = inspect(sample)
    assert (
        status == 0 and reasons(page) and all("inputs(rng)" in reason for reason in reasons(page))
    )
    assert [len(page.select(name)) for name in ("sl-explorer", ".sl-budget", "sl-schedule")] == [
        2,
        2,
        1,
    ]


@pytest.mark.libtpu
def test_a_refused_kernel_gets_its_error_and_its_earlier_stages(inspect):
    status, page = inspect(f"{SAMPLES / 'faulty.py'}:does_not_compile")
    assert status == 1 and "Only vector<i16>" in page.select_one(".sl-message").text
    assert "arith.addi" in page.select_one("sl-explorer").text


def test_without_libtpu_the_upper_stages_stand(inspect, monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    status, page = inspect(KERNELS / "softmax.py")
    assert status == 0 and page.select("sl-explorer") and page.select("sl-schedule")
    assert reasons(page) and all("needs libtpu" in reason for reason in reasons(page))


def test_a_raw_text_downloads_under_the_name_of_its_stage(inspect):
    _, page = inspect(KERNELS / "softmax.py")
    names = {link["download"] for link in page("a", string="Raw text")}
    assert {"mosaic.txt.gz", "stablehlo.txt.gz"} <= names


def test_the_section_on_traffic_is_named_for_it(inspect):
    _, page = inspect(KERNELS / "softmax.py")
    assert page.select_one(".sl-traffic").find_previous("h3").text == "Traffic"


def test_it_opens_with_the_verdict_the_memory_and_the_costliest_lines(inspect, monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    status, page = inspect(f"{KERNELS / 'errors/scoped_vmem.py'}:broken")
    verdict, memory, lines = page.select("main .sl-panel")[:3]
    assert status == 1 and "would fail" in verdict.text and "vmem_limit_bytes=24" in verdict.text
    assert "24 MiB" in memory.select_one("tfoot").text
    assert lines.select_one("li pre").text == "o_ref[n] = x_ref[n] + 1"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "-o/--output is required"),
        (["-o", "never.html", "--port", "8000"], "--port is for --watch"),
        (["--watch", "--port", "70000"], "from 0 to 65535"),
        (["--watch", "--chip", "v9"], "Unknown chip"),
    ],
)
def test_a_call_at_fault_serves_nothing(sublane, words, message):
    status, _, said = sublane("inspect", str(KERNELS / "softmax.py"), *words)
    assert status == 2 and message in said and "Serving" not in said


def test_a_port_that_is_taken_is_named(sublane):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        status, _, said = sublane("inspect", str(KERNELS / "softmax.py"), "--watch", "--port", port)
    assert status == 2 and f"Cannot serve on port {port}" in said
