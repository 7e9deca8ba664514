"""A reader pastes an error into the atlas of the real course, or into its search."""

import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from sublane.checks import atlas

SHOWN = """texts => texts.map(text => {
    const field = document.querySelector("sl-matcher textarea");
    field.value = text;
    field.dispatchEvent(new Event("input"));
    return [...document.querySelectorAll("[data-entry]:not([hidden])")].map(e => e.dataset.entry);
})"""


@pytest.fixture(scope="module")
def messages(course):
    """What each entry's kernel printed in this build."""
    found = {}
    for entry in atlas.entries():
        html = (course / "errors" / entry.id / "index.html").read_text(encoding="utf-8")
        if message := BeautifulSoup(html, "html.parser").select_one(".sl-message"):
            found[entry.id] = message.text
    assert len(found) >= 30
    return found


def test_the_browser_and_the_command_match_alike(visit, serve, course, messages):
    patterns = [p.replace(" ... ", " x ") for entry in atlas.entries() for p in entry.patterns]
    texts = [*messages.values(), *patterns, "\n".join(patterns), "", "nothing known"]
    for space in ("\r\n  ", "\xa0", "\x1b[0m ", "\u2003", "\x85", "\n  ~~^^\n", " ^"):
        texts += [text.replace(" ", space) for text in patterns]
    openings = [opening for entry in atlas.entries() for opening in entry.openings]
    texts += [f"{opening}{'.' * n} " for opening in openings for n in (0, 60, 61)]
    texts += [text.upper() for text in patterns] + [text[:-1] for text in patterns]
    shown = visit(serve(course) + "errors/").evaluate(SHOWN, texts)
    assert shown == [[entry.id for entry in atlas.match(text)] for text in texts]
    assert [ids[0] for ids in shown[: len(messages)]] == list(messages)


def test_the_opening_words_of_each_message_find_its_entry(messages):
    for id, message in messages.items():
        if atlas.entry(id).stage != "run" and not atlas.entry(id).cause:
            opening = " ".join(message.split()[:12])
            assert id in [entry.id for entry in atlas.match(opening)], opening


def test_a_pasted_traceback_stays_text_and_goes_nowhere(visit, serve, course, messages):
    page = visit(serve(course) + "errors/")
    page.wait_for_load_state("networkidle")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    frames = 'Traceback (most recent call last):\n  File "<img src=secret.png>", line 1\n'
    page.get_by_label("Paste an error message").fill(frames + messages["scalar-store"])
    expect(page.locator("sl-matcher [role=status]")).to_have_text("One entry matches.")
    assert "secret" not in page.content() + page.url
    assert "secret" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    # The browser fetches the icon when it likes.
    assert [url for url in requests if not url.endswith("/assets/logo.svg")] == []
    page.locator("sl-matcher a:visible").click()
    expect(page.locator("h1")).to_contain_text("A scalar is stored into VMEM")


def test_text_that_matches_nothing_says_so(visit, serve, course):
    page = visit(serve(course) + "errors/", width=390)
    page.get_by_label("Paste an error message").fill("KeyError: 'x'")
    expect(page.locator("sl-matcher [role=status]")).to_contain_text("No entry matches")
    expect(page.locator("sl-matcher a:visible")).to_have_count(0)


def test_site_search_puts_a_pasted_messages_entry_first(visit, serve, course, messages):
    page = visit(serve(course, searches=True) + "path/mosaic/tiling/")
    search = page.locator("input[name=query]")
    search.click()
    first = page.locator(".md-search-result__link").first
    for id, message in messages.items():
        search.fill(" ".join(message.split()))
        expect(first).to_have_attribute("href", re.compile(f"/errors/{id}/$"))
    search.fill(messages["block-index-out-of-bounds"])
    expect(first).to_contain_text("An index map leaves the array")
    search.press("Enter")
    expect(page).to_have_url(re.compile("/errors/block-index-out-of-bounds/$"))
