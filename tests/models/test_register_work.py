"""The ops of the open passes' `vregs` by work and by unit, and the trace of rows through them."""

import functools
import itertools

import pytest

from sites import KERNELS
from sublane.errors import NotDerivable
from sublane.models.register_trace import trace_registers
from sublane.models.register_work import register_ops_of, register_work, units_of
from sublane.models.work import OpMix


@pytest.fixture
def kernel(kernel):
    return functools.partial(kernel, compiler="open")


def trace(k):
    return trace_registers(k.vregs, "x_ref", k.mosaic.ref("x_ref").type, k.chip)


def test_a_shifted_slice_is_two_rotates_and_a_select_since_a_rotate_by_0_is_none(kernel):
    k = kernel("layouts/add_slices")
    assert k.vregs.count("rotate") == 3
    assert k.register_ops == OpMix(loads=2, stores=1, arithmetic=1, moves=3)


def test_a_matmul_counts_the_registers_of_its_operands_and_its_result(kernel):
    k = kernel("one_matmul")
    assert k.vregs.count("matmul") == 1
    assert k.register_ops == OpMix(loads=18, stores=2, packing=18 + 9, mxu=1 + 8 + 2)
    assert k.register_units["mxu"] == 11


def test_a_transpose_counts_the_registers_that_go_in_and_come_out(kernel):
    k = kernel("layouts/transposed")
    assert (k.register_ops.moves, k.register_units["xlu"]) == (16 + 16, 16 + 16)


def test_scalars_and_masks_are_no_register_ops(kernel):
    k = kernel("llo/step_relu")
    assert k.register_ops == OpMix(loads=2, stores=2, arithmetic=4, moves=1)
    assert (k.register_units["scalar"], k.register_units["vpu"]) == (2, 4 + 1 + 1)


@pytest.mark.parametrize(
    ("name", "works", "units"),
    [
        ("exp", {"arithmetic": 1}, {"eup": 1}),
        ("divide", {"arithmetic": 1}, {"eup": 1}),
        ("where", {"arithmetic": 2}, {"vpu": 2}),
        ("sum_of_lanes", {"arithmetic": 1}, {"xlu": 1, "vpu": 1}),  # and the store's mask
        ("sum_of_sublanes", {"arithmetic": 1}, {"vpu": 1}),
        ("roll_lanes", {"moves": 1}, {"xlu": 1}),
        ("roll_sublanes", {"moves": 1}, {"vpu": 1}),
        ("spread_row", {"arithmetic": 1, "moves": 1}, {"vpu": 2}),
        ("spread_column", {"arithmetic": 1, "moves": 1}, {"vpu": 1, "xlu": 1}),
        ("narrow", {"packing": 1}, {"vpu": 1}),
    ],
)
def test_one_op_has_its_work_and_its_unit(kernel, name, works, units):
    k = kernel("one_op", function=name)
    assert k.register_ops == OpMix(loads=1, stores=1, **works)
    busy = {unit: n for unit, n in k.register_units.items() if n and unit != "free"}
    assert busy == {"loads": 1, "stores": 1, **units}


@pytest.mark.parametrize(
    ("name", "units"),
    [
        ("tpu/square_plus", {"vpu", "loads", "stores"}),
        ("tpu/transposed", {"xlu", "loads", "stores"}),
        ("tpu/two_numbers", {"scalar"}),
        ("softmax", {"vpu", "xlu", "eup", "loads", "stores"}),
    ],
)
def test_a_kernel_uses_only_the_units_that_it_needs(kernel, name, units):
    assert {unit for unit, n in kernel(name).register_units.items() if n} - {"free"} == units


def test_the_counts_of_source_lines_add_up_to_the_kernels(kernel):
    k = kernel("softmax")
    lines = itertools.groupby(k.vregs.body, lambda op: op.origin)
    totals = [register_ops_of(ops).total for _, ops in lines]
    assert sum(totals) == k.register_ops.total > max(totals)


@pytest.mark.parametrize("from_ref", [False, True])
@pytest.mark.parametrize(("a", "b"), [(0, 1), (0, 3), (0, 7), (0, 8), (2, 5), (6, 1)])
def test_the_trace_pairs_the_rows_that_the_python_adds(kernel, a, b, from_ref):
    traced = trace(kernel("layouts/add_slices", a=a, b=b, from_ref=from_ref))
    sums = {rows for each in traced if each.op.kind == "addf" for rows in each.rows}
    wanted = {(a + n, b + n) for n in range(8)}
    # A value at an offset lies across two registers, whose other sublanes are never stored.
    assert sums > wanted if a and not from_ref else sums == wanted


def test_the_trace_follows_a_row_that_is_spread_over_sublanes(kernel):
    last = trace(kernel("one_op", function="spread_row"))[-1]
    assert [set(rows) for rows in last.rows] == [{row, 2} for row in range(8)]


@pytest.mark.parametrize("shape", ["16,256", "16,100"])
def test_only_a_block_of_128_columns_can_be_traced(kernel, shape):
    with pytest.raises(NotDerivable, match=rf"x_ref is f32\[{shape}\]"):
        trace(kernel("layouts/double", args=[f"f32[{shape}]"]))


def test_a_move_across_lanes_stops_the_trace(kernel):
    with pytest.raises(NotDerivable, match=r"Cannot follow rows through tpu\.\w*rotate"):
        trace(kernel("one_op", function="roll_lanes"))


def test_the_figures_describe_what_they_draw_and_name_what_made_it(site):
    site.configure(compiler="open")
    site.write("kernels/add_slices.py", (KERNELS / "layouts" / "add_slices.py").read_bytes())
    site.write(
        "index.md",
        """
        {% set k = kernel("add_slices") %}
        {{ op_bars({"a < b": k}) }}

        {{ row_trace(k, "x_ref") }}

        {{ core(k) }}

        {{ pass_sizes(k) }}
        """,
    )
    article = site.build().article()
    bars, rows, core, sizes = (svg["aria-label"] for svg in article.select(".sl-svg"))
    assert bars == "a < b: loads 2, stores 1, arithmetic 1, moves 3."
    assert "select: rows 3 4 5 6 7 8 9 10" in rows
    assert "MXU, no ops. VPU, 5 ops. EUP, no ops. XLU, no ops." in core
    assert sizes.startswith("as Mosaic receives it: 6, infer-memref-layout: ")
    for head in article.select(".sl-head"):
        assert "open passes" in head.text
        assert "llo" not in head.text


def test_bars_need_labelled_kernels(site):
    site.write("index.md", "{{ op_bars([]) }}")
    assert "op_bars takes labels with kernels" in site.problems()


@pytest.mark.parametrize("name", ["softmax", "matmul", "pipeline", "layouts/transposed"])
def test_every_op_goes_to_a_unit_that_its_name_allows(kernel, name):
    for op in kernel(name).call(0).vregs.body:
        unit, _, registers = register_work(op)
        assert unit in units_of(op.name) or not registers or " by 0 " in op.text, op.text


def test_a_print_is_not_taken_for_a_logarithm():
    assert (units_of("tpu.log"), units_of("math.log")) == (("scalar",), ("eup",))
