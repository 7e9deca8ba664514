import pytest
from bs4 import BeautifulSoup

from cases import PRELUDE
from sites import KERNELS
from sublane.figures.diagrams.op_bars import op_bars
from sublane.figures.instruments.lines import costliest_lines

HEADS = """
def body(x_ref, o_ref):
    head = x_ref[{index}]
    o_ref[...] = jnp.exp(head)
f = pl.pallas_call(body, S((64, 128), "float32"))
"""


@pytest.fixture
def lines(session, tmp_path):
    def of(index, array):
        (path := tmp_path / "heads.py").write_text(PRELUDE + HEADS.format(index=index))
        return session.kernel(f"{path}:f", array, compiler="open").costliest_lines

    return of


def test_the_lines_share_out_all_the_register_ops(session):
    k = session.kernel(KERNELS / "softmax.py", compiler="open")
    totals = [each.ops.total for each in k.costliest_lines]
    assert totals == sorted(totals, reverse=True) and sum(totals) == k.register_ops.total


def test_a_load_of_one_row_from_each_tile_is_named_as_the_cause(lines):
    strided, whole = lines(":, 1, :", "f32[64,3,128]"), lines("1", "f32[3,64,128]")
    (load,) = (each for each in strided if "x_ref" in each.code)
    reasons = load.relayouts
    assert (
        reasons[0].name == "Gathering rows" and f"load on line {load.line}" in reasons[0].sentence
    )
    assert [(each.ops.total, each.relayouts) for each in whole] == [(16, ()), (8, ())]


def test_a_shift_is_explained_with_its_offset(lines):
    reasons = [
        reason
        for each in lines("...][3:67] + x_ref[:64", "f32[72,128]")
        for reason in each.relayouts
    ]
    assert [reason.name for reason in reasons] == ["Shifting rows"]
    assert "at row 3" in reasons[0].sentence


def test_a_kind_of_op_has_the_colour_that_it_has_in_a_bar(kernel):
    k = kernel("shifted_add", compiler="open")
    bars, lines = (
        BeautifulSoup(each, "html.parser") for each in (op_bars({"": k}), costliest_lines(k))
    )
    keys = {
        name.text: name.find_previous("rect")["class"][-1] for name in bars.select("text.muted")
    }
    found = {each.text.split()[1]: each.span["class"][-1] for each in lines.select(".sl-cost-work")}
    assert found == keys and "moves" in found
