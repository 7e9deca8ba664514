"""The figures of the order of a backward pass, and of a ragged batch over pages."""

import pytest

SAMPLES = [f"serving/{name}" for name in ("online", "heads", "backward", "one_pass", "ragged")]
NAMES = '"table_ref", "length_ref", "edge_ref"'
ONE_PASS = 'kernel("one_pass", partials=false).call(1), "q_ref", "k_ref"'


def drawing(site):
    return site.build().article().select_one("svg.sl-svg")


def batch(lengths, counts):
    pool = f"bf16[{2 * len(lengths)},1,64,128]"
    args = [f"bf16[1,{sum(counts)},128]", pool, pool]
    keywords = f"{args=}, {lengths=}, {counts=}, bq=16, bk=128"
    return f'paged_batch(kernel("ragged:with_batch", {keywords}), {NAMES}, 64, 16)'


def test_a_sum_over_the_last_axis_is_written_back_once_for_each_block(page):
    svg = drawing(page(f'score_order({ONE_PASS}, "dk_ref")'))
    cells = svg.select("rect")
    assert len({(cell["x"], cell["class"][1]) for cell in cells}) == 3  # a colour for each column
    assert len(svg.select("circle")) == 3 and len(svg.select("path.line")) == 6
    assert not svg.select(".limit")
    assert "Step 1 takes queries 1 and keys 0, and has block 0." in str(svg)


def test_a_sum_over_the_first_axis_is_marked_as_revisited(page):
    svg = drawing(page(f'score_order({ONE_PASS}, "dq_ref")'))
    assert len(svg.select("circle")) == 9 and len(svg.select(".limit")) == 6
    assert "Step 3 takes queries 0 and keys 1, and revisits block 0." in str(svg)


def test_a_batch_is_drawn_to_scale_in_its_own_pages(page):
    svg = drawing(page(batch([80, 0, 16], [32, 0, 16])))
    assert "Sequence 0 has 32 new tokens of 80, in pages 0 and 1." in str(svg)
    assert (
        "Sequence 1 has 0 new tokens of 0. Sequence 2 has 16 new tokens of 16, in page 4."
        in str(svg)
    )
    assert len(svg.select("rect.dashed")) == 3
    slot = float(svg.select_one("rect.frame")["width"])
    _, *new = (float(each["width"]) / slot for each in svg.select("rect.solid.sl-c0"))
    assert new == pytest.approx([16 / 64, 16 / 64], abs=0.01)
    assert float(svg.select_one("rect.cell")["width"]) / slot == pytest.approx(48 / 64, abs=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (f'score_order({ONE_PASS}, "v_ref")', "does not write v_ref back"),
        ('score_order(kernel("heads"), "k_ref", "v_ref", "o_ref")', "its own pair of blocks"),
        ('paged_batch(kernel("ragged"), "table", "length_ref", "edge_ref", 64, 16)', "table_ref"),
        ('paged_batch(kernel("ragged"), "table_ref", "length_ref", "length_ref", 64, 16)', "total"),
        (f'paged_batch(kernel("ragged"), {NAMES}, 16, 16)', "must fit in 3 pages of 16"),
        (f'paged_batch(kernel("ragged"), {NAMES}, 64, 0)', "above 0"),
        (f'paged_batch(kernel("ragged"), {NAMES}, 64, 2)', "at most 8"),
    ],
)
def test_what_cannot_be_drawn_says_why(page, call, message):
    assert message in page(call).problems()
