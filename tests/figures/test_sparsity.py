"""The figures of fetches, masks, groups of rows and bars."""

import pytest

SAMPLES = ("attention/flash", "attention/causal", "sparse/grouped_matmul")
CAUSAL = 'kernel("causal", args=["bf16[384,128]"] * 3)'


def drawing(site):
    return site.build().article().select_one("svg.sl-svg")


def test_a_fetch_map_explains_a_dashed_step_only_if_it_has_one(page):
    for keywords, dashed in (("", True), ("clamp=false", False)):
        call = f'fetch_map({CAUSAL}.variant({keywords}), "k_ref")'
        article = page(call).build().article()
        assert bool(article.select("rect.dashed")) == ("dashed" in article.text) == dashed


def test_a_fetch_map_fills_the_steps_that_fetch(page):
    svg = drawing(page(f'fetch_map({CAUSAL}, "k_ref")'))
    filled = ["cell" in cell["class"] for cell in svg.select("rect")]
    assert filled == [True, False, False, False, True, False, True, True, True]
    assert [text.text for text in svg.select("text.bold")] == ["0", "1", "0", "1", "2"]


def test_mask_blocks_are_sorted_by_their_share(page):
    svg = drawing(page("mask_blocks([[0.5, 0], [1, 0.001]])"))
    assert [text.text for text in svg.select("rect + text")] == ["some", "none", "all", "some"]


def test_row_groups_give_each_step_its_own_rows(page):
    svg = drawing(page('row_groups(kernel("grouped_matmul"), [200, 0, 40, 272], "o_ref", "w_ref")'))
    for step, rows in enumerate(["0 to 127", "128 to 199", "200 to 239", "240 to 255"]):
        assert f"Step {step} keeps rows {rows}," in str(svg)


def test_bars_share_a_scale_and_mark_what_is_new(page):
    first, faded, new = drawing(page('bars({"a": [2], "b": [1, 4]}, "Weights")')).select("rect")
    assert float(new["height"]) == 2 * float(first["height"]) == 4 * float(faded["height"])
    assert first["class"] == new["class"] != faded["class"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (f'fetch_map({CAUSAL}, "o_ref")', "does not fetch o_ref"),
        ('fetch_map(kernel("causal", args=["bf16[4096,128]"] * 3), "k_ref")', "is 32 × 32"),
        ("mask_blocks([[1, 0], [1]])", "rows of one length"),
        ('row_groups(kernel("grouped_matmul"), [1, 2], "o_ref", "w_ref")', "add up to the 512"),
        ('bars({"a": [-1]}, "Weights")', "none of them negative"),
    ],
)
def test_what_cannot_be_drawn_says_why(page, call, message):
    assert message in page(call).problems()
