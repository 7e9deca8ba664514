"""The figures of packed words and block scales, and the layout figures on narrow dtypes."""

import pytest

SAMPLES = ("quantised/unpack", "quantised/block_scaled", "copy_array")
UNPACK, SCALED = 'kernel("unpack", compiler="open")', 'kernel("block_scaled")'
OLDER = "JAX expects today's compiler to take"


def copy(type):
    return f'kernel("copy_array", args=["{type}"], compiler="open")'


def figure(site):
    return site.build().article().select_one(".sl-figure")


def test_the_first_row_is_in_the_low_bits_of_the_first_word(page):
    drawn = figure(page(f'packed_words({UNPACK}, "bitcast")'))
    cells = sorted(drawn.select("rect + text"), key=lambda t: (float(t["y"]), -float(t["x"])))
    assert [cell.text for cell in cells] == [str(row) for row in range(64)]
    assert OLDER not in drawn.text


def test_a_word_is_read_with_its_signs(page):
    drawn = figure(page(f'packed_words({UNPACK}, "bitcast", word=0x8F70E321)'))
    assert "holds 1, 2, 3, -2, 0, 7, -1, -8." in str(drawn)


def test_tiles_that_lie_side_by_side_name_their_columns(page):
    drawn = figure(page(f'packed_words({copy("f8e4m3fn[32,256]")}, "x_ref")'))
    assert "Sublane 3 holds rows 4–7 of column 128." in str(drawn)
    assert len(drawn.select("rect.frame")) == 16  # half of the register is padding
    assert f"{OLDER} 32 × 128" in drawn.text


@pytest.mark.parametrize("macro", ["tiles", "layout", "memory"])
@pytest.mark.parametrize(("dtype", "rows"), [("i4", 64), ("f8e5m2", 32), ("i8", 32), ("bf16", 0)])
def test_the_open_passes_short_tiles_are_not_shown_as_todays(page, macro, dtype, rows):
    text = figure(page(f'{macro}({copy(f"{dtype}[64,128]")}, "x_ref")')).text
    assert f"{OLDER} {rows} × 128" in text if rows else OLDER not in text


def test_block_scales_outline_the_same_columns_of_both_arrays(page):
    drawn = figure(page(f'block_scales({SCALED}, "q_ref", "scale_ref", step=1)'))
    assert "One scale serves 128 × 1 values, so a value costs 4.25 bits" in drawn.text
    cells, outlines = drawn.select("rect.cell"), drawn.select("rect.outline")
    assert len(cells) == 8
    for whole, taken in zip(cells[:2], outlines, strict=True):
        half = float(whole["width"]) / 2
        assert (float(taken["x"]), float(taken["width"])) == (float(whole["x"]) + half, half)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (f'packed_words({UNPACK}, "words_ref")', "is not packed"),
        (f'packed_words({UNPACK}, "bitcast", word=-1)', "from 0 to 0xFFFFFFFF"),
        (f'packed_words({copy("bf16[16,128]")}, "x_ref", word=1)', "holds none"),
        (f'block_scales({SCALED}, "scale_ref", "q_ref")', "into equal groups"),
        (f'block_scales({SCALED}, "q_ref", "scale_ref", step=2)', "from 0 to 1"),
        (f'block_scales({SCALED}, "q_ref", "q_ref")', "at most 16"),
    ],
)
def test_what_cannot_be_drawn_is_explained(page, call, words):
    assert words in page(call).problems()
