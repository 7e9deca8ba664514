import json
import logging
import re
import subprocess
import sys

import pytest

from sites import ROOT
from sublane.site.audit import audit

SET = '{% set k = kernel("softmax") %}\n'
FIGURES = '{{ beside(dump(k, "mosaic", "reduction#1"), reduction(k), caption="A *caption*.") }}'


def build(site, text, *kernels):
    site.add_kernels("softmax", *kernels)
    site.write("index.md", SET + text)
    return site.build().article()


@pytest.mark.parametrize(
    ("opening", "container"),
    [
        ('??? note "Folded"', "details.note"),
        ('=== "Tab"', ".tabbed-block"),
        ("1. An item", "ol > li"),
    ],
)
def test_macros_work_inside_blocks_tabs_and_lists(site, opening, container):
    inner = [
        FIGURES,
        '{{ claim(k.grid == (4,), "It has `four` steps.") }}',
        "{{ source(k) }}\n    {{ blocks(k) }}",
        '{% call question("why", "Why *so*?") %}\n    Because.\n\n    - of this\n    {% endcall %}',
        "The end.",
    ]
    plain = build(site, FIGURES).select_one(".sl-figure")
    article = build(site, f"\n{opening}\n\n" + "".join(f"    {part}\n\n" for part in inner))
    (inside,) = article.select(container)
    assert inside.select_one(".sl-figure") == plain
    assert inside.select_one("figcaption em").text == "caption"
    assert inside.select_one(".sl-claim code").text == "four"
    assert inside.select_one(".sl-answer li").text == "of this"
    assert len(inside.select(".sl-figure")) == 3 and "The end." in inside.text
    assert not article.select("p .sl-figure, p .sl-question") and "<!--sl:" not in site.html()


def test_a_dump_says_what_made_it_and_how_to_make_it_again(site, capturer):
    article = build(site, '{{ dump(kernel("softmax", chip="V6E", args=["f32[32,128]"], rows=8)) }}')
    assert article.select_one(".sl-made").text == f"softmax.py · v6e · jax {capturer.versions.jax}"
    folder = site.output / article.select_one(".sl-again a")["href"].rpartition("/")[0]
    command = article.select_one(".sl-command").text.replace(
        "sublane", f"{sys.executable} -m sublane", 1
    )
    again = subprocess.check_output(command, shell=True, cwd=folder, text=True)
    assert again == "".join(pre.text for pre in article.select(".sl-lines"))
    assert article.select(".t-op") and article.select(".t-type")


def test_the_command_for_a_gpus_dump_names_no_tpu(site):
    article = build(site, '{{ dump(kernel("softmax"), "triton") }}')
    assert article.select_one(".sl-command").text == "sublane dump softmax.py --stage triton"


@pytest.mark.parametrize("word", ["HBM", "it's $HOME", '`id` "x" \\ !', ("a", "b")])
def test_a_shell_reads_the_keywords_of_a_command_as_they_were_given(site, word):
    sample = (ROOT / "docs/kernels/softmax.py").read_text().replace("rows=16", "rows=16, word=0")
    site.write("kernels/worded.py", sample)
    site.write("index.md", f'{{{{ dump(kernel("worded:softmax", word={word!r})) }}}}')
    command = site.build().article().select_one(".sl-command").text
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {command}"], text=True)
    assert words.splitlines()[-1] == f"word={word!r}"
    assert word != "HBM" or command.endswith(""" --set "word='HBM'\"""")


def test_an_excerpt_marks_its_lines_and_folds_the_rest(site):
    article = build(
        site, '{{ dump(k, "mosaic", "grid", notes={"math.exp": "The **only** one."}) }}'
    )
    shown = "".join(pre.text for pre in article.select(".sl-code > pre"))
    assert "iteration_bounds" in shown and "math.exp" in shown and "vector.load" not in shown
    (marked,) = article.select(".sl-marked")
    assert "math.exp" in marked.text and marked["data-n"] == "14"
    assert marked.parent.find_next_sibling().select_one("strong").text == "only"
    assert any("vector.load" in fold.text for fold in article.select(".sl-fold"))
    assert max(len(row.text) for row in article.select(".sl-row")) < 200


def test_a_page_holds_only_so_many_lines_of_a_dump(site):
    site.configure(max_dump_lines=10)
    article = build(site, "{{ dump(k) }}")
    assert len(article.select(".sl-row")) == 10
    assert (
        "@transform_1" in (site.output / article.select_one("sl-lazy")["data-address"]).read_text()
    )


def test_a_long_grid_is_labelled_as_an_excerpt(site):
    site.configure(max_grid_steps=3)
    article = build(site, "{{ schedule(k) }}")
    assert len(article.select("tbody tr")) == 3 and "the first 3 of 4 steps" in article.text


def test_an_expected_refusal_shows_the_real_message_and_its_line(site):
    article = build(
        site, '{{ refusal(kernel("faulty:does_not_lower", fails="scalars")) }}', "faulty"
    )
    assert "ValueError: Cannot store scalars to VMEM" in article.select_one(".sl-message").text
    assert article.select_one(".sl-culprit").text == "o_ref[0, 0] = jnp.max(x_ref[...])"


def test_braces_in_code_and_on_headings_come_out_as_written(site):
    article = build(site, """
## One {#first}

Inline `{{0,1}}` and ``{% if ` %}``, then {{ k.grid[0] }}. {# a comment #}

!!! note
    ```mlir
    vpad<"32,{{0,1}}"> {# {% raw
    ```

## Two {#second}

{{ claim(true, "A `{{0,*}}` in a claim.") }} {{ "a`b" | code }} #}
""")  # fmt: skip
    assert [heading["id"] for heading in article.select("h2")] == ["first", "second"]
    codes = [code.text.strip() for code in article.select("code")]
    assert codes == ["{{0,1}}", "{% if ` %}", 'vpad<"32,{{0,1}}"> {# {% raw', "{{0,*}}", "a`b"]
    assert "then 4." in article.text and "comment" not in article.text


def test_markup_in_a_sample_stays_text(site):
    site.add_kernels("softmax")
    comment = "# </script><img src=x onerror=alert(1)> {{ 1 + 1 }} <!--sl:0--> é"
    source = (site.folder / "docs/kernels/softmax.py").read_text()
    site.write("kernels/odd name.py", source.replace("x - row_max)", f"x - row_max)  {comment}"))
    article = build(
        site, '{% set odd = kernel("odd name:softmax") %}{{ source(odd) }} {{ explorer(odd) }}'
    )
    assert article.text.count(comment) == 2 and not article.select("img, script")
    assert audit(site.output) == []


def test_search_indexes_prose_and_only_the_names_in_a_figure(site):
    build(site, f'# Title\n\n{{{{ claim(true, "A findable sentence.") }}}}\n\n{FIGURES}')
    (entry,) = json.loads((site.output / "search/search_index.json").read_text())["docs"]
    assert "findable" in entry["text"] and "multi_reduction" not in entry["text"]
    assert "vector.multi_reduction" in entry["names"].split()


GAPS = """
{{ claim(k.grid == (4,), "Checked.") }}
{{ claim(k.vregs.count("load") == 99 and true, "It loads " ~ k.vregs.count("load") ~ " times.") }}
{% set loads = k.vregs.count("load") %}
Twice that is {{ 2 * loads }}. {% if loads > 1 %}Guessed.{% endif %}
{% for op in k.llo.ops() %}Guessed.{% endfor %}

{{ beside(dump(k), tiles(k, "x_ref")) }}

{{ explorer(k) }}
"""


def test_without_libtpu_the_site_builds_with_marked_gaps(site, monkeypatch, caplog):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    with caplog.at_level(logging.INFO, "mkdocs"):
        article = build(site, GAPS)
    assert [claim.text for claim in article.select(".sl-unchecked")] == [
        "It loads [needs libtpu] times."
    ]
    assert "Twice that is [needs libtpu]" in article.text and "Guessed" not in article.text
    assert (
        article.select_one(".sl-beside .sl-dump")
        and "Unset SUBLANE_LIBTPU" in article.select_one("div.sl-gap").text
    )
    (summary,) = (line for line in caplog.messages if "gap" in line)
    assert "checked 1 claim." in summary and "1 claim unchecked" in summary

    site.configure(complete=True)
    assert "index.md:4: A complete build allows no gap" in site.problems()


def test_cold_and_warm_builds_give_the_same_bytes(site, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    site.configure(cache_dir=str(tmp_path / "cache"))
    builds = []
    for _ in range(2):
        build(site, "{{ explorer(k) }}\n\n{{ passes(k) }}\n\n{{ dump(k, 'hlo') }}")
        builds.append({p: p.read_bytes() for p in site.output.rglob("*") if p.is_file()})
    assert builds[0] == builds[1]


def test_the_mkdocs_process_never_imports_jax(site):
    build(site, "{{ dump(k) }}")
    script = (
        "import sys; from mkdocs.commands.build import build; from mkdocs.config import load_config\n"
        "build(load_config()); sys.exit('jax' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=site.folder).returncode == 0


def test_the_manuals_first_lesson_works_as_written(site, compiler):
    site.configure(compiler=compiler)
    manual = (ROOT / "docs/authoring/index.md").read_text()
    sample, lesson = (
        re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("python", "markdown")
    )
    site.write("kernels/double.py", sample)
    site.write("path/mosaic/doubling.md", lesson)
    assert "Twice as many: 8." in site.build().article("path/mosaic/doubling").text
    site.write("path/mosaic/doubling.md", lesson.replace("== 4", "== 5"))
    assert "compared: 4" in site.problems()


def test_a_gap_at_the_start_of_a_line_stays_in_its_sentence(site, monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    site.add_kernels("softmax")
    site.write("index.md", 'It takes\n{{ kernel("softmax").vregs.count("load") }}, no more.')
    (paragraph,) = site.build().article()("p")
    assert paragraph.text == "It takes\n[needs libtpu], no more."
