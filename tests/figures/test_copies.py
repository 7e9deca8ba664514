"""The figures of a kernel's own copies, and of its time beside XLA's."""

import pytest
from bs4 import BeautifulSoup

from sublane import words
from sublane.errors import NotDerivable, SublaneError
from sublane.figures.instruments.copies.by_core import core_copies
from sublane.figures.instruments.copies.fetches import fetches_ahead
from sublane.figures.instruments.timing.split import time_split


def test_each_core_has_its_own_rows_and_all_of_the_weights(kernel):
    html = core_copies(kernel("cores/project", chip="v5p"))
    assert "Core 0 reads 0–7, 8–15, 16–23 of x_hbm." in html
    assert "Core 0 reads 0–127 of w_hbm. Core 1 reads 0–127 of w_hbm." in html
    assert "Core 1 writes 24–31, 32–39, 40–47 of o_hbm." in html


def test_a_core_that_leaves_an_array_alone_has_an_empty_row(kernel):
    assert "Core 1 writes nothing of o_hbm." in core_copies(kernel("cores/column_sums", chip="v5p"))


@pytest.mark.parametrize(("lookahead", "started"), [(False, 2), (True, 0)])
def test_lookahead_starts_a_fetch_sooner(kernel, lookahead, started):
    html = fetches_ahead(kernel("cores/experts", lookahead=lookahead), "w_hbm")
    assert f"w_hbm[1] is started before step {started}, and used in 3." in html


def test_what_cannot_be_drawn_is_refused(kernel):
    with pytest.raises(NotDerivable, match="For the copies of a grid"):
        core_copies(kernel("copy_array"))
    with pytest.raises(NotDerivable, match="on one device"):
        core_copies(kernel("cores/sharded_norm"))
    with pytest.raises(SublaneError, match="w_hbm"):
        fetches_ahead(kernel("cores/experts", lookahead=True), "w_hmb")
    with pytest.raises(NotDerivable, match="0 load a block of o_hbm"):
        fetches_ahead(kernel("cores/experts", lookahead=True), "o_hbm")


def test_a_bar_is_split_as_the_estimate_is(kernel):
    k = kernel("cores/add_norm", args=["f32[16384,1024]"] * 2)
    drawing = BeautifulSoup(time_split({"outside": k}), "html.parser")
    own, add = (float(rect["width"]) for rect in drawing.select("rect.cell"))
    assert add / own == pytest.approx(k.estimate.xla_seconds / k.estimate.kernel_seconds, rel=0.01)
    assert drawing.select_one("text.bold").text == words.seconds(k.estimate.seconds)


def test_a_box_with_no_room_for_its_name_is_named_below_its_bar(kernel):
    turned = kernel("cores/add_norm:along_columns", args=["f32[16384,1024]"] * 2)
    longer = kernel("cores/add_norm", args=["f32[131072,1024]"] * 2)

    def texts(**variants):
        return [each.text for each in BeautifulSoup(time_split(variants), "html.parser")("text")]

    assert texts(turned=turned).count("transpose") == 3
    assert not any("Narrow" in text for text in texts(turned=turned))
    assert "Narrow boxes: kernel; transpose × 3" in texts(turned=turned, longer=longer)
