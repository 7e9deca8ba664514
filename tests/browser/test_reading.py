"""A reader goes through a lesson of the real course, served under a sub-path."""

import re

import pytest
from playwright.sync_api import expect

LESSON = "path/mosaic/tiling/"


@pytest.fixture
def lesson(course, serve):
    return serve(course) + LESSON


def test_a_reader_opens_a_definition_and_an_answer_and_moves_on(visit, lesson):
    page = visit(lesson)
    expect(page.locator(".sl-eyebrow")).to_contain_text("lesson 2 of 3")
    page.locator("a.sl-term[data-term=mxu]").first.hover()
    card = page.locator(".sl-card")
    expect(card).to_contain_text("multiplies matrices")
    expect(card).to_contain_text("Taught in")
    card.hover()
    expect(card).to_be_visible()
    page.locator("h1").hover()
    expect(card).to_have_count(0)

    question = page.locator("#q-transposed")
    expect(question.get_by_text("32 × 1 = 32")).to_be_hidden()
    question.locator(".sl-answer > summary").click()
    expect(question.get_by_text("32 × 1 = 32")).to_be_visible()
    page.locator(".sl-onward [rel=next]").click()
    expect(page.locator(".sl-eyebrow")).to_contain_text("lesson 3 of 3")


def test_a_definition_by_keyboard(visit, lesson):
    page = visit(lesson)
    term, card = page.locator("a.sl-term[data-term=mxu]").first, page.locator(".sl-card")
    term.focus()
    expect(term).to_have_accessible_description(re.compile("multiplies matrices"))
    page.keyboard.press("ArrowDown")
    expect(card.locator("a").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    expect(term).to_be_focused()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("/glossary/#mxu$"))


def test_tab_goes_through_a_definitions_links_and_on_from_its_word(visit, lesson):
    page = visit(lesson)
    term, card = page.locator("a.sl-term[data-term=mxu]").first, page.locator(".sl-card")
    term.focus()
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    following = page.evaluate_handle("document.activeElement")
    term.focus()
    for n in range(2):
        page.keyboard.press("Tab")
        expect(card.locator("a").nth(n)).to_be_focused()
    page.keyboard.press("Tab")
    assert following.evaluate("element => element === document.activeElement")


def test_a_first_tap_shows_the_definition_and_a_second_follows_the_link(visit, lesson):
    page = visit(lesson, width=390, has_touch=True, is_mobile=True)
    term = page.locator("a.sl-term[data-term=mxu]").first
    term.tap()
    box = page.locator(".sl-card").bounding_box()
    assert page.url == lesson and box["x"] >= 0 and box["x"] + box["width"] <= 390
    term.tap()
    expect(page).to_have_url(re.compile("/glossary/#mxu$"))


def test_copied_text_holds_no_definition(visit, lesson):
    page = visit(lesson, permissions=["clipboard-read", "clipboard-write"])
    page.locator("a.sl-term[data-term=lane]").first.hover()
    definition = page.locator(".sl-card p").first.inner_text()
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+c")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "One register, three dtypes" in copied and definition[-40:] not in copied


def test_answers_open_without_javascript(visit, lesson):
    question = visit(lesson, java_script_enabled=False).locator("#q-transposed")
    question.locator(".sl-answer > summary").click()
    expect(question.get_by_text("32 × 1 = 32")).to_be_visible()


@pytest.mark.parametrize("width", [1440, 390])
def test_a_dump_is_beside_its_diagram_or_above_it(visit, lesson, width):
    page = visit(lesson, width=width)
    pair = page.locator(".sl-beside").first
    dump, diagram = (pair.locator(name).bounding_box() for name in (".sl-dump", ".sl-diagram"))
    if width > 1000:
        assert dump["x"] + dump["width"] <= diagram["x"] and dump["y"] == diagram["y"]
    else:
        assert dump["y"] + dump["height"] <= diagram["y"] and dump["x"] == diagram["x"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
