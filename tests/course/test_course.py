"""The course keeps to its own standard, and to its limits of size."""

import gzip
import json
import os
import re
import subprocess

import pytest
from bs4 import BeautifulSoup

from sites import MKDOCS, ROOT
from sublane.site.pages import tally
from sublane.sycl import toolchain

LESSONS = sorted(p for p in (ROOT / "docs/path").glob("*/*.md") if p.stem != "index")
each_lesson = pytest.mark.parametrize(
    "lesson", LESSONS, ids=lambda path: f"{path.parent.name}/{path.stem}"
)


def questions_in(lesson):
    """Their ids, from the source, since a question whose answer is a gap is not in the page."""
    return set(
        re.findall(r'\{%-? call (?:question|typed|choice)\(\s*"([^"]+)"', lesson.read_text())
    )


@each_lesson
def test_a_lesson_asks_two_to_four_questions(lesson):
    assert 2 <= len(questions_in(lesson)) <= 4


@each_lesson
def test_a_lesson_has_every_part(course, lesson):
    html = (course / "path" / lesson.parent.name / lesson.stem / "index.html").read_text()
    article = BeautifulSoup(html, "html.parser").article
    for part in (".sl-claim", ".sl-figure figcaption", "#can-you", "#readings"):
        assert article.select(part), part
    assert article.select("#check-yourself")
    shown = {each["data-question"] for each in article.select(".sl-question")}
    assert shown == questions_in(lesson)


def pages_with_holes(site):
    """What needs a missing tool is a section that says so, and never a blank in a sentence."""
    parts = [*site.rglob("index.html"), *site.glob("assets/sublane/parts/*-part.txt")]
    hole = re.compile(r'class="[^"]*sl-(gap|unchecked)\b')
    return [str(p.relative_to(site)) for p in parts if hole.search(p.read_text())]


def test_no_page_has_a_hole(course):
    assert pages_with_holes(course) == []


def test_the_course_is_as_whole_without_sycl(tmp_path):
    command = [*MKDOCS, "build", "--strict", "--site-dir", tmp_path]
    without = os.environ | {"SUBLANE_SYCL": "0", "SUBLANE_COMPLETE": "false"}
    done = subprocess.run(command, cwd=ROOT, env=without, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert pages_with_holes(tmp_path) == []
    counts = json.loads((tmp_path / tally.FILE).read_text())
    unchecked = sum(counts["unchecked"].values())
    assert counts["unchecked"][toolchain.TOOL] and 20 * unchecked <= counts["claims"] + unchecked
    for lesson in LESSONS:
        html = (tmp_path / "path" / lesson.parent.name / lesson.stem / "index.html").read_text()
        assert all(f'data-question="{id}"' in html for id in questions_in(lesson)), lesson


def test_nearly_every_claim_is_checked_without_libtpu(course):
    counts = json.loads((course / tally.FILE).read_text())
    unchecked = counts["unchecked"].get("libtpu", 0)
    assert counts["claims"] >= 750 and 20 * unchecked <= counts["claims"] + unchecked


@each_lesson
def test_a_lessons_source_is_readable(lesson):
    long = [line for line in lesson.read_text().splitlines() if len(line) > 120]
    assert [line for line in long if not re.search(r"^\||https?://|\]\(", line)] == []


def test_pages_scripts_and_the_index_are_light(course):
    def gzipped(file):
        return len(gzip.compress(file.read_bytes()))

    assert max(map(gzipped, course.rglob("*.html"))) <= 100_000
    assert sum(map(gzipped, course.glob("assets/sublane/*.js"))) <= 50_000
    index = course / "search/search_index.json"
    assert index.stat().st_size <= 1_000_000
    terms = [
        doc for doc in json.loads(index.read_text())["docs"] if "glossary/#" in doc["location"]
    ]
    assert len(terms) >= 70


def test_every_page_has_unique_ids_and_named_columns(course):
    for page in course.rglob("index.html"):
        article = BeautifulSoup(page.read_text(), "html.parser").article
        ids = [tag["id"] for tag in article.select("[id]")]
        assert len(ids) == len(set(ids)), page
        assert all(header.text.strip() for header in article.select("th")), page
