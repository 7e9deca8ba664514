"""The room between the parts of a figure, as a browser sets them."""

import pytest

PAGE = """
{% set k = kernel("cache_order", order="token, head, d", compiler="open") %}
{{ beside(op_bars({"one": k}, caption="One."), op_bars({"two": k}, caption="Two.")) }}
"""
EDGES = "all => all.map(each => each.getBoundingClientRect()).map(box => [box.left, box.right])"


@pytest.fixture
def page(site, serve, visit):
    site.add_kernels("serving/cache_order")
    site.write("index.md", PAGE)
    return visit(serve(site.build().output))


def test_the_six_kinds_of_op_have_room_in_their_legend(page):
    drawing = page.locator("svg.sl-svg").first
    names = drawing.locator("text.muted").evaluate_all(EDGES)
    swatches = drawing.locator("rect[width='10'][height='10']").evaluate_all(EDGES)
    assert len(names) == len(swatches) == 6
    assert all(swatch[0] - name[1] >= 8 for name, swatch in zip(names, swatches[1:], strict=False))
    assert names[-1][1] <= drawing.evaluate_all(EDGES)[0][1]


def test_a_caption_inside_a_pair_adds_no_margin(page):
    pair, inner = (page.locator(each).first for each in (".sl-beside", ".sl-beside .sl-figure"))
    assert pair.bounding_box()["y"] == inner.bounding_box()["y"]
