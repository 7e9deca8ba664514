"""One page of each kind in the course: no accessibility fault, and nothing wider than a phone."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from reader import write_storage

KINDS = [
    *("", "glossary/", "ops/", "sheet/", "authoring/practice/"),
    *("path/", "path/mosaic/", "path/mosaic/tiling/", "labs/fold-peaks/"),
    *("drills/", "drills/registers/", "drills/op-origin/", "review/"),
    *("errors/", "errors/scoped-vmem/", "chips/", "path/elsewhere/sycl/"),
    *("authoring/instruments/", "authoring/diagrams/", "labs/fused-loss/"),
    *("path/serving/ragged/", "path/schedule/spills/", "path/quantised/scales/"),
    *("path/sparsecore/model/", "path/cores/pipelines/", "path/collectives/links/"),
]
# One record is unreadable, so that every page also shows a notice.
PROGRESS = """{"format": "sublane-progress", "version": 1, "drills": {"registers": 0},
  "ticks": {"lab/fold-peaks": {"done": true, "at": 1}},
  "questions": {"mosaic/tiling/transposed": {"box": 0, "at": 1, "due": 1}}}"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_no_page_has_a_violation_or_overflows(course, serve, visit, scheme, width):
    root = serve(course)
    page = visit(root, width, color_scheme=scheme, reduced_motion="reduce")
    write_storage(page, PROGRESS)
    faults = []
    for url in KINDS:
        assert page.goto(root + url).ok, url
        page.wait_for_function("!document.querySelector('sl-review:not(:has(sl-question))')")
        page.evaluate("""() => {
            document.querySelector(".sl-live li:not([data-right]) button")?.click();
            for (const answer of document.querySelectorAll(".sl-answer")) answer.open = true;
        }""")
        # Some frames, in which the page reacts to its new size.
        for _ in range(3):
            page.evaluate("new Promise(requestAnimationFrame)")
        page.wait_for_function("document.getAnimations().every(a => a.playState != 'running')")
        for violation in Axe().run(page).response["violations"]:
            faults += [f"/{url} {violation['id']}: {n['html'][:200]}" for n in violation["nodes"]]
        page.set_viewport_size({"width": 390, "height": 900})
        if (wide := page.evaluate("document.documentElement.scrollWidth")) > 390:
            faults.append(f"/{url} is {wide} pixels wide")
        page.set_viewport_size({"width": width, "height": 900})
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("width", [1440, 390])
@pytest.mark.parametrize("url", ["", "labs/weighted-rows/"])
def test_tab_reaches_the_end_of_a_page_and_stops_only_at_what_is_in_sight(
    course, serve, visit, url, width
):
    page, unseen = visit(serve(course) + url, width, reduced_motion="reduce"), []
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement == document.body"):
            break
        # The theme draws a label in the place of its own inputs.
        unseen += page.locator(":focus:not(input)").evaluate_all("""all => all.filter(each => {
            const box = each.getBoundingClientRect();
            return !box.height || box.right <= 0 || box.left >= innerWidth;
        }).map(each => each.outerHTML.slice(0, 80))""")
    else:
        pytest.fail("The focus is trapped.")
    assert not unseen


def test_the_keyboard_opens_and_closes_a_phones_navigation(course, serve, visit):
    page = visit(serve(course) + "path/pallas/grid/", 390)
    button = page.get_by_role("button", name="Navigation")
    button.press("Enter")
    expect(page.locator(".md-sidebar--primary a:focus")).to_have_text("Refs and values")
    expect(page.locator(":focus")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(button).to_be_focused()
    expect(page.locator(".md-sidebar--primary")).to_be_hidden()


def test_the_figures_of_the_lessons_have_two_widths_and_none_is_cut_off(course, serve, visit):
    root, widths, cut = serve(course), {}, []
    page = visit(root, java_script_enabled=False)
    for lesson in sorted(course.glob("path/*/*/index.html")):
        page.goto(root + (url := lesson.relative_to(course).as_posix()))
        boxes = page.locator("article > .highlight, article > .sl-figure > :not(figcaption)")
        for width in boxes.evaluate_all("boxes => boxes.map(box => box.offsetWidth)"):
            widths[width] = url
        cut += page.evaluate("""() => [...document.querySelectorAll("svg.sl-svg")]
            .filter(svg => svg.getBoundingClientRect().right
                > svg.closest(".sl-panel").getBoundingClientRect().right + 1)
            .map(() => location.pathname)""")
    assert not cut
    prose = page.locator("article > .sl-goal").evaluate("box => box.offsetWidth")
    column = page.locator("article").evaluate("box => box.offsetWidth")
    assert set(widths) == {prose, column}, widths


def test_the_front_page_shows_its_example_in_the_first_screen(course, serve, visit):
    page = visit(serve(course))
    for part in ("sl-continue", ".home-steps", "sl-explorer"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_sheet_prints_on_one_page(course, serve, visit, paper):
    printed = visit(serve(course) + "sheet/").pdf(format=paper)
    assert len(re.findall(rb"/Type /Page\b", printed)) == 1


def test_a_phone_shows_the_total_of_a_budget(course, serve, visit):
    page = visit(serve(course) + "path/pipelining/vmem-budget/", 390, java_script_enabled=False)
    table = page.locator(".sl-budget .sl-scroll").first
    assert table.evaluate("table => table.scrollWidth - table.clientWidth") == 0


# Material gives its tabs arrows of their own.
_UNCUED = """() => [...document.querySelectorAll("article *:not(.tabbed-labels)")]
    .filter(box => {
        const { overflowX, overflowY, backgroundAttachment } = getComputedStyle(box);
        const scrolls = (overflowX == "auto" && box.scrollWidth > box.clientWidth + 1)
            || (overflowY == "auto" && box.scrollHeight > box.clientHeight + 1);
        return scrolls && !backgroundAttachment.includes("local");
    })
    .map(box => box.outerHTML.slice(0, 80))"""


def test_on_a_phone_no_page_scrolls_sideways_and_each_box_that_scrolls_shows_it(
    course, serve, visit
):
    root, faults = serve(course), []
    page = visit(root, 390)
    for file in sorted(course.rglob("index.html")):
        page.goto(root + (url := file.relative_to(course).as_posix()))
        page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true")
        if (wide := page.evaluate("document.documentElement.scrollWidth")) > 390:
            faults.append(f"{url} is {wide} pixels wide")
        faults += [f"{url} has no cue on {box}" for box in page.evaluate(_UNCUED)]
    assert not faults, "\n".join(faults)


def test_a_phone_shows_every_column_of_a_schedule(course, serve, visit):
    page = visit(serve(course) + "path/pipelining/double-buffering/", 390)
    table = page.locator(".sl-steps").first
    assert table.evaluate("table => table.scrollWidth - table.clientWidth") == 0


def test_each_page_has_a_description_of_its_own(course):
    described = {}
    for file in course.rglob("index.html"):
        head = BeautifulSoup(file.read_text().partition("</head>")[0], "html.parser")
        text = head.find("meta", attrs={"name": "description"})["content"]
        assert head.find("meta", property="og:description")["content"] == text
        assert head.find("meta", property="og:title")["content"] in head.title.text or (
            file.parent == course
        )
        assert described.setdefault(text, file) == file and not re.search(r"{{|&\w+;|sl:", text)
    lede = BeautifulSoup((course / "path/mosaic/tiling/index.html").read_text(), "html.parser")
    assert " ".join(lede.select_one(".sl-lede").text.split()) in described


def test_the_page_for_a_wrong_address_leads_to_pages_that_exist(course):
    links = BeautifulSoup((course / "404.html").read_text(), "html.parser").article("a")
    assert links and all((course / a["href"].strip("/") / "index.html").is_file() for a in links)


def test_a_printed_lesson_shows_its_answers(course, serve, visit):
    page = visit(serve(course) + "path/mosaic/tiling/", java_script_enabled=False)
    answer = page.locator("#q-transposed .sl-answer > p").first
    assert not answer.evaluate("text => text.checkVisibility()")
    page.emulate_media(media="print")
    assert answer.evaluate("text => text.checkVisibility()")
    expect(page.locator(".sl-onward")).to_be_hidden()
