"""A reader searches the real course, in Material's own box."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

# Each query, and the pages that teach it. One of them must be among the first three.
QUERIES = {
    "relayout": "path/layouts/relayouts/",
    "double buffering": "path/pipelining/double-buffering/",
    "roofline": "path/tpu/two-speeds/",
    "flash attention": "path/attention/flash/",
    "tpu.matmul": "path/matmul/blocked/ path/matmul/precision/",
    "pl.when": "path/pallas/grid/",
    "dimension_semantics": "path/pipelining/revisits/ path/mosaic/layout-decisions/",
    "vmem_limit_bytes": "path/pipelining/vmem-budget/ errors/scoped-vmem/",
    "RESOURCE_EXHAUSTED: Ran out of memory in memory space vmem": (
        "errors/vmem-capacity/ errors/scoped-vmem/"
    ),
    "CompilerParams": "path/pipelining/revisits/ path/pipelining/vmem-budget/",
    "pltpu.CompilerParams": "path/pipelining/revisits/ path/pipelining/vmem-budget/",
    "BlockSpec": "path/pallas/grid/",
    "index map": "path/pallas/grid/",
    "what is a sublane": "path/tpu/units/",
    "MXU": "path/tpu/units/",
    "systolic array": "path/tpu/units/",
    "arithmetic intensity": "path/tpu/two-speeds/",
    "megacore": "path/pipelining/revisits/",
    "online softmax": "path/attention/online-softmax/",
    "causal mask": "path/attention/causal/",
    "scalar prefetch": "path/sparse/scalar-prefetch/",
    "PrefetchScalarGridSpec": "path/sparse/scalar-prefetch/",
    "KV cache": "path/sparse/paged/",
    "mixture of experts": "path/sparse/grouped-matmul/",
    "make_async_copy": "path/dma/copies/",
    "make_async_remote_copy": "path/distributed/remote-copy/",
    "semaphore": "path/dma/copies/",
    "all-gather": "path/distributed/all-gather/",
    "custom_vjp": "path/reductions/gradients/",
    "StableHLO": "path/stack/python-to-hlo/",
    "int8 quantisation": "path/matmul/precision/",
    "padding": "path/mosaic/tiling/",
    "XProf": "path/debugging/real-chip/",
    "Triton": "path/elsewhere/gpu/",
    "TORCH_LIBRARY": "path/elsewhere/pytorch-op/",
    "exceeded scoped vmem limit": "errors/scoped-vmem/",
    "Cannot store scalars to VMEM": "errors/scalar-store/",
}


@pytest.fixture
def search(course, serve, visit):
    root = serve(course, searches=True)
    page = visit(root + "glossary/")
    box, count = page.get_by_placeholder("Search"), page.locator(".md-search-result__meta")

    def pages_for(query):
        box.fill("")
        box.press("End")  # the theme reads the box when a key comes up
        expect(count).to_have_text("Type to start searching")
        box.fill(query)
        box.press("End")
        expect(count).to_contain_text("matching document")
        links = page.locator(".md-search-result__item > a:first-child")
        if "No matching" not in count.inner_text():
            expect(links.first).to_be_visible()
        addresses = links.evaluate_all("links => links.map(link => link.href)")
        return [urlsplit(each).path.removeprefix(urlsplit(root).path) for each in addresses]

    return pages_for


def test_the_page_that_teaches_a_thing_is_among_the_first_three(search):
    missed = []
    for query, teachers in QUERIES.items():
        first = search(query)[:3]
        if not set(first) & set(teachers.split()) or first[0].startswith("authoring/"):
            missed.append(f"{query}: {first}")
    assert not missed, "\n".join(missed)


def test_small_words_match_nothing_and_the_manual_is_still_found(search):
    assert search("relayout in the") == search("relayout")
    assert search("max_dump_lines")[0].startswith("authoring/")


def test_an_abridged_page_is_found_by_a_word_far_from_its_opening(search):
    assert "authoring/performance/" in search("resident")


def test_a_result_gives_away_no_answer(course):
    index = json.loads((course / "search/search_index.json").read_text())
    shown = {entry["location"]: entry["text"] for entry in index["docs"]}
    assert "8,192 tokens" in (questions := shown["path/attention/flash/#check-yourself"])
    assert "68 MiB" not in questions


def test_the_index_is_under_a_megabyte(course):
    assert (course / "search/search_index.json").stat().st_size < 1_000_000


def test_a_sites_own_settings_for_search_stay(site):
    site.write("index.md", "# Home\n\n`a.b_c`\n")
    config = site.folder / "mkdocs.yml"
    own = "{search: {separator: ' ', fields: {title: {boost: 3}}}}"
    config.write_text(config.read_text().replace("[search,", f"[{own},"))
    index = json.loads((site.build().output / "search/search_index.json").read_text())
    assert (index["config"]["separator"], index["config"]["fields"]["title"]) == (" ", {"boost": 3})
    assert index["docs"][0]["names"] == "a.b_c b_c"
