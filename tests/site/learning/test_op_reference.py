"""The generated page of ops, and the links to it."""

import re

import pytest
from bs4 import BeautifulSoup

import paths
from sublane.ir import catalogue
from sublane.ir.examples import Example, examples_in


def with_lessons(site, second, third=""):
    paths.configure(paths.write_course(site), op_reference="reference/ops.md")
    site.write("path/one/index.md", paths.chapter("One"))
    site.write("path/one/first.md", paths.lesson("First"))
    site.add_kernels("softmax", "matmul")
    site.write("path/one/second.md", paths.lesson("Second", body=second))
    site.write("path/two/third.md", paths.lesson("Third", body=third))
    return site.build()


def entries(article):
    return {each.h3["id"]: each for each in article.select(".sl-op")}


@pytest.fixture
def built(site):
    copy = '{{ dump(kernel("copy_array")) }} {{ dump(kernel("copy_array"), "jaxpr") }}'
    return with_lessons(site, '{{ dump(kernel("softmax")) }}', copy)


def test_it_lists_the_ops_that_are_shown_and_no_others(built, kernel):
    listed = {id: each.h3.text for id, each in entries(built.article("reference/ops")).items()}
    printed = kernel("softmax").mosaic.text + kernel("copy_array").mosaic.text
    results = set(re.findall(r"= (\w+\.\w+)", printed))
    assert len(results) > 5 and results < set(listed.values())
    assert listed["op-jaxpr-get"] == "get"
    assert "op-jaxpr-exp" not in listed and "op-tpu-matmul" not in listed


def test_an_entry_has_its_meaning_a_real_example_and_its_lessons(built, kernel):
    listed = entries(built.article("reference/ops"))
    exp = listed["op-math-exp"]
    python, op = (pre.text for pre in exp("pre"))
    assert exp.p.text == catalogue.sentence("math.exp") + " Unit: EUP."
    assert python == "weights = jnp.exp(x - row_max)" and op in kernel("softmax").mosaic.text
    assert [(a.text, a["href"]) for a in exp.select(".sl-foot a")] == [
        ("Second", "../../path/one/second/")
    ]
    assert [a.text for a in listed["op-vector-load"].select(".sl-foot a")] == ["Second", "Third"]


def test_an_example_is_whole_though_it_was_printed_on_several_lines(site):
    built = with_lessons(site, '{{ dump(kernel("matmul"), "jaxpr") }}')
    op = entries(built.article("reference/ops"))["op-jaxpr-dot_general"]("pre")[-1].text
    assert re.fullmatch(r".* = dot_general\[dimension_numbers=.*\] \w+ \w+", op)


def test_an_example_has_the_whole_of_its_statement(kernel):
    call = dict(examples_in(kernel("softmax").stablehlo))["stablehlo.custom_call"]
    assert call.python.startswith("return pl.pallas_call(softmax_kernel, ")


def test_an_example_is_in_the_form_that_lessons_show(kernel):
    k = kernel("softmax", compiler="open")
    found = [e for each in (k.passes[0].before, k.mosaic) for e in examples_in(each)]
    for key in ("arith.constant", "math.exp"):
        examples = [example for name, example in found if name == key]
        assert min(examples, key=Example.rank).stage == "mosaic"
        assert {bool(each.python) for each in examples} == {key == "math.exp"}


def test_each_op_of_a_dump_links_to_its_entry_and_reads_as_before(built, kernel):
    article, listed = built.article("path/one/second"), entries(built.article("reference/ops"))
    links = {a["href"]: a.text for a in article.select(".sl-row a")}
    assert links["../../../reference/ops/#op-math-exp"] == "math.exp"
    assert {address.partition("#")[2] for address in links} <= set(listed)
    assert kernel("softmax").mosaic.op("exp").text.strip() in article.text
    assert built.article("path/two/third").select_one('a[href$="#op-jaxpr-swap"]').text == "<-"


def test_without_the_option_nothing_links(site):
    site.add_kernels("softmax")
    site.write("index.md", '{{ dump(kernel("softmax")) }}')
    assert not site.build().article().select(".sl-row a")


@pytest.mark.libtpu
def test_an_llo_op_has_its_unit(site):
    built = with_lessons(site, '{{ dump(kernel("softmax"), "llo") }}')
    load = entries(built.article("reference/ops"))["op-llo-vector_load"]
    assert load.select_one(".sl-op-unit").text == "Unit: Load."


def test_an_op_of_vregs_has_its_unit(site):
    built = with_lessons(site, '{{ dump(kernel("softmax", compiler="open"), "vregs") }}')
    listed = entries(built.article("reference/ops"))
    units = {id: unit.text for id, each in listed.items() for unit in each.select(".sl-op-unit")}
    assert units["op-tpu-load"] == "Unit: Load."
    assert units["op-math-exp"] == "Unit: EUP."
    assert units["op-tpu-all_reduce"] == "Unit: VPU along sublanes, XLU along lanes."
    assert set(listed) - set(units) == {"op-arith-constant", "op-return"}


def test_without_libtpu_it_says_why_it_has_no_llo(site, monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    said = with_lessons(site, "").article("reference/ops").select_one("#llo + p").text
    assert said.startswith("Only libtpu gives the llo stage.")


def test_every_op_that_the_course_links_has_an_entry(course):
    listed = entries(BeautifulSoup((course / "ops/index.html").read_text(), "html.parser"))
    files = [*course.rglob("index.html"), *course.glob("assets/sublane/parts/*")]
    texts = (file.read_bytes() for file in files)
    linked = {id.decode() for text in texts for id in re.findall(rb'ops/#(op-[\w-]+)"', text)}
    assert len(linked) > 50 and linked <= set(listed)
