"""Questions, mastery work, labs and drills, as authors write them and get them wrong."""

import json
import math
import re

import pytest

import paths
from sublane.course.mastery import DRILLS
from sublane.site.audit import audit

ASKED = """
import jax
import jax.numpy as jnp
from jax.experimental import pallas as pl

def body(x_ref, o_ref):
{}
def asked(x):
    return pl.pallas_call(body, jax.ShapeDtypeStruct(x.shape, x.dtype))(x)
"""


def one_chapter(site, front_matter=""):
    site.write("index.md", "# Home\n")
    site.write("path/one/index.md", paths.chapter("One", front_matter))
    site.write("path/one/first.md", paths.lesson("First"))
    return site


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('choice("a", "?", 4, {2: none, 4: "No."})', "The answer is 4, and the options without"),
        ('choice("a", "?", 4, {2: none, 4: none})', "Give the right option `none`"),
        ('choice("a", "?", 4, [2, 4])', "Give two options or more"),
        ('typed("a", "?", 4, {4: "No."})', "4 is listed as wrong, and it is the answer"),
        ('typed("a", "?", 4, {(1, 2): "No."})', "The answer is a number"),
        ('typed("a", "?", 0.5)', "Round it"),
        ('typed("a", "?", true)', "Ask this with choice"),
        ("hint()", "only on the page of a lab"),
    ],
)
def test_a_faulty_question_names_its_line(site, call, message):
    site.write("index.md", f"# Home\n\n{{% call {call} %}}Why.{{% endcall %}}\n")
    problems = site.problems()
    assert "docs/index.md:3: " in problems
    assert message in problems


def test_a_type_as_an_option_stays_text(site):
    call = (
        'choice("a", "?", "vector<8xf32>", {"vector<8xf32>": none, (8, 128): "No.", false: "No."})'
    )
    site.write("index.md", f"{{% call {call} %}}Why.{{% endcall %}}\n")
    options = site.build().article().select(".sl-options li")
    assert [option.text for option in options] == ["vector<8xf32>", "(8, 128)", "No"]


@pytest.mark.parametrize(
    ("work", "message"),
    [
        ("- drill: register", "Did you mean 'registers'?"),
        ("- {drill: layouts, streak: 0}", "a whole number above 0"),
        ("- lab: fold-peaks", "Start this item with `drill:` or `task:`"),
        ("- {task: My Task, text: Do.}", "cannot be an id"),
        ("  [{task: a, text: Do.}, {task: a, text: Again.}]", "in this list twice"),
        ("- {task: a, text: Do., link: nowhere.md}", "There is no page nowhere.md"),
    ],
)
def test_faulty_mastery_work_names_its_line(site, work, message):
    problems = one_chapter(site, f"mastery:\n{work}").problems()
    assert "docs/path/one/index.md:5: " in problems
    assert message in problems


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (".md", "chapter: one", "chapter: once", "fold-peaks.md:4: Unknown chapter 'once'"),
        (".md", "{{ starter() }}", "", "Add {{ starter() }}"),
        ("/conditions.py", "(k):", "(k)", "conditions.py:1: SyntaxError"),
        ("/conditions.py", '"""Each', "# ", "conditions.py:1: full_registers needs a docstring"),
        ("/starter.py", "import jax\n", "import jaxx\n", "No module named 'jaxx'"),
    ],
)
def test_a_faulty_lab_names_its_file(site, file, old, new, message):
    paths.write_course(site).write("path/one/index.md", paths.chapter("One"))
    path = site.folder / f"docs/labs/fold-peaks{file}"
    path.write_text(path.read_text().replace(old, new, 1))
    assert message in site.problems()


def test_a_path_needs_no_nav_and_gets_only_the_drills_that_it_names(site):
    one_chapter(site, "mastery: [{drill: op-origin}]").write("review.md", "# Again\n\nMy words.")
    site.build()
    assert [page.parent.name for page in site.output.glob("drills/*/index.html")] == ["op-origin"]
    review = site.article("review")
    assert "My words." in review.text
    assert review.find("sl-review")
    links = [link["href"] for link in site.article("path").select("sl-mastery a")]
    assert links == ["one/first/", "../drills/op-origin/"]
    assert audit(site.output) == []


def test_a_site_with_no_path_gets_no_pages(site):
    site.write("index.md", "# Home\n")
    site.write("labs/chemistry.md", "# Not one of ours\n")
    pages = {page.parent.name for page in site.build().output.rglob("index.html")}
    assert pages == {"site", "chemistry"}


def test_every_question_of_the_path_can_be_reviewed(site):
    paths.write_course(site).build()
    listed = json.loads((site.output / "assets/sublane/questions.json").read_text())
    ids = ("open", "rows", "block", "type", "steps")
    assert [each["key"] for each in listed] == [
        *(f"one/first/{id}" for id in ids),
        "two/third/last",
    ]
    for each in listed:
        assert f'data-key="{each["key"]}"' in (site.output / each["address"]).read_text()
    assert audit(site.output) == []


def all_drills(site, **options):
    pages = ["path/one/index.md", "path/one/first.md", *(f"drills/{id}.md" for id in DRILLS)]
    paths.configure(one_chapter(site), pages, **options)
    site.build()
    return {
        id: {q["data-question"]: q for q in site.article(f"drills/{id}").select("sl-question")}
        for id in DRILLS
    }


def test_each_drill_has_twenty_questions_that_the_compiler_answered(site, compiler):
    drills = all_drills(site, compiler=compiler)
    assert min(map(len, drills.values())) >= 20
    for id, question, answer in [
        ("registers", "f32-20-200", "6"),
        ("registers", "i8-96-384", "9"),
        ("block-shapes", "f32-100-200-by-100-128", "Yes"),
        ("block-shapes", "f32-64-512-by-8-64", "No"),
        ("block-index", "swapped-step-5", "(32, 128)"),
        ("op-origin", "centre-broadcast", "y = x - m"),
        ("layouts", "rows-from-3-registers", "4"),
        ("layouts", "corner-offsets", "(7, 42)"),
        ("layouts", "row-maxima-offsets", "Every lane holds the same"),
    ]:
        assert drills[id][question].select_one(".sl-right").text == answer


def test_the_count_that_a_drill_blames_on_32_bit_values_is_theirs(site, compiler):
    blamed = {
        id: int(reason["data-for"])
        for id, question in all_drills(site, compiler=compiler)["registers"].items()
        for reason in question.select(".sl-reasons li")
        if "32-bit" in reason.text
    }
    assert blamed["i8-128-64"] == 16
    for id, count in blamed.items():
        shape = tuple(map(int, id.split("-")[1:]))
        assert count == math.prod(shape[:-2]) * -(-shape[-2] // 8) * -(-shape[-1] // 128), id


def integers(text):
    return [int(each) for each in re.findall(r"\d+", text)]


def test_what_each_drill_says_of_a_wrong_answer_is_true(site, kernel, tmp_path):
    drills, seen = all_drills(site, compiler="open"), set()

    def reasons(drill):
        for id, question in drills[drill].items():
            for each in question.select(".sl-reasons li"):
                seen.add(drill)
                yield id, question, each.strong.text.removeprefix("Not ")[:-1], each.span.text

    for id, _, guess, reason in reasons("registers"):
        if "were full" in reason:  # the first number in an id is the dtype's bits
            assert int(guess) == math.ceil(math.prod(integers(id)) / (8 * 128 * 32)), id

    for id, question, guess, _ in reasons("block-index"):
        block = integers(re.search(r"BlockSpec\((.*?)\)", question.text)[1])
        start = [index * size for index, size in zip(integers(guess), block, strict=True)]
        assert start == integers(question.select_one(".sl-right").text), id

    for id, _, guess, reason in reasons("block-shapes"):
        array, block = (integers(each) for each in id.partition("-")[2].split("-by-"))
        said = re.findall(r"(second-to-last|last) size, (\d+), is (\w+)", reason)
        assert said and ("neither" in reason) == (guess == "Yes"), id
        for name, size, word in said:
            axis, unit = (-1, 128) if name == "last" else (-2, 8)
            fits = "a" if block[axis] % unit == 0 else block[axis] == array[axis] and "the"
            assert (int(size), word) == (block[axis], fits or "neither"), id

    for id, question, guess, reason in reasons("layouts"):
        offsets = re.search(r"{(.),(.)}", reason)
        assert (offsets[1] == "*") == ("sublane" in guess or guess == "Both"), id
        assert (offsets[2] == "*") == (" lane" in guess or guess == "Both"), id
        assert offsets[0] not in question.select_one(".sl-prompt").text, id

    for id, question, guess, reason in reasons("op-origin"):
        body = "".join(f"    {each.text}\n" for each in question.select(".sl-options li"))
        file = tmp_path / f"{id.partition('-')[0]}.py"
        file.write_text(ASKED.format(body))
        array = question.select_one(".sl-prompt code").text
        module = kernel(f"{file}:asked", args=[array]).mosaic
        ops = (op for op in module.body if op.origin and op.kind not in ("constant", "return"))
        made = {op.name for op in ops if module.source_text(op.origin).strip() == guess}
        assert set(re.findall(r"\w+\.\w+", reason)) == made, id

    # test_timing_drills.py has the other two.
    assert set(DRILLS) - seen == {"find-the-bound", "choose-blocks"}


def test_without_libtpu_every_drill_is_whole_and_says_what_answered_it(site, monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    drills = all_drills(site)
    for id in DRILLS:
        article = site.article(f"drills/{id}")
        assert len(drills[id]) >= 20 and "compile" not in article.text.lower(), id
        laid_out = "open passes of jaxlib 0.8.1" in article.select_one(".sl-colophon").text
        assert laid_out == (id in ("registers", "layouts"))
    # Today's compiler gives int8 tiles of 32 rows, where a load of the open passes has 8.
    assert "tiles of 32 × 128" in drills["registers"]["i8-96-384"].text
    assert "8,{0,0},(32,128)" in drills["layouts"]["int8-registers"].text
