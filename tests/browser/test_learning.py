"""Readers' journeys along a small path, on a minimal site under a sub-path."""

import datetime

import pytest
from playwright.sync_api import expect

from reader import VERSION_1, drill, enter, press, store, stored


def follow(page, name):
    page.locator("sl-path").get_by_role("link", name=name).click()
    page.wait_for_load_state()


def reveal(question):
    question.locator("> details > summary").click()


def test_a_reader_finishes_a_chapter_and_resets_it(visit, root):
    page = visit(root)
    header = page.locator("sl-path")
    expect(header).to_contain_text("0/2 chapters")
    follow(page, "Start the path")
    expect(page.locator(".sl-count")).to_have_text("0 of 5 done")
    page.locator("sl-mastery").get_by_role("link", name="First").click()
    page.get_by_label("Add.").check()
    page.goto(root)
    follow(page, "Continue")
    expect(page.get_by_label("Add.")).to_be_checked()
    page.get_by_label("Count.").check()
    enter(page.locator("#q-rows"), "1024")
    follow(page, "Continue")
    expect(page).to_have_url(root + "path/one/second/")

    page.goto(root + "path/one/")
    page.get_by_role("checkbox", name="Second").check()
    follow(page, "Continue")
    for right in (True, False, True, True, False):
        drill(page, right)
    expect(page.locator(".sl-score")).to_have_text("Streak: 0 · best: 2")
    follow(page, "Continue")
    page.get_by_label("Try your own.").check()
    expect(page.locator(".sl-count")).to_have_text("4 of 5 done")
    follow(page, "Continue")
    expect(page.locator("#lab-starter ~ .highlight")).to_contain_text(f"--site {root}")
    expect(page.get_by_text("Hint 2")).to_be_hidden()
    page.get_by_text("Hint 1").click()
    expect(page.get_by_text("Hint 2")).to_be_visible()
    expect(page.get_by_text("That is why.")).to_be_hidden()

    page.goto(root + "#lab-passed=no-such-lab")
    expect(page.get_by_role("alert")).to_contain_text("nothing was ticked")
    page.goto(root + "#lab-passed=fold-peaks")
    expect(header).to_contain_text("1/2 chapters")
    page.get_by_role("alert").get_by_role("link", name="Peaks").click()
    expect(page.locator("sl-lab-state")).to_contain_text("You passed")
    follow(page, "Continue")
    page.get_by_label("End.").check()
    expect(header).to_have_text("2/2 chaptersReview")

    follow(page, "2/2")
    page.once("dialog", lambda dialog: dialog.dismiss())
    press(page, "Reset One")
    expect(header).to_contain_text("2/2")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Reset One")
    expect(page.locator(".sl-count")).to_have_text(["0 of 5 done", "1 of 1 done"])
    assert stored(page)["questions"] == {}
    press(page, "Reset everything")
    expect(header).to_have_text("0/2 chaptersStart the path")


def test_answers_are_read_as_people_type_them(visit, root):
    page = visit(root + "path/one/first/")
    cases = {
        "rows": {
            "Right.": ["1024", "1,024", "1 024", " 1024 rows.", "64 × 16 = 1,024", "1024.0"],
            "Not that. That is a block.": ["16"],
            "Not that. Try": ["1025", "-1024", "10240"],
            "Type a whole number": ["", "many", "10,24", "1024.5", "1024 x 2", "<b>"],
        },
        "block": {
            "Right.": ["(16,128)", "16 x 128", "16×128", "[16, 128]", "16 by 128", "16,128"],
            "Not that.": ["128 x 16", "16128", "(16, 128, 1)"],
            "Type whole numbers": ["()", "16 x"],
        },
        "type": {
            "Right.": ["vector<16x128xf32>", "`Vector<16 × 128 x F32>`"],
            "Not that.": ["vector<16x128xbf16>"],
        },
    }
    for id, verdicts in cases.items():
        question = page.locator(f"#q-{id}")
        for verdict, spellings in verdicts.items():
            for typed in spellings:
                question.get_by_label("Your answer").fill(typed)
                page.keyboard.press("Enter")
                assert question.get_by_role("status").inner_text().startswith(verdict), typed


def test_only_a_first_try_with_the_answer_unseen_counts(visit, root):
    page = visit(root + "path/one/first/")
    steps, rows, block = (page.locator(f"#q-{id}") for id in ("steps", "rows", "block"))
    press(steps, "8")
    expect(steps.get_by_role("status")).to_have_text("Not that. Too few.")
    press(steps, "64")
    expect(steps.get_by_text("1,024 / 16.")).to_be_visible()
    enter(rows, "a typo")
    enter(rows, "1024")
    reveal(block)
    enter(block, "16 x 128")
    boxes = {key: record["box"] for key, record in stored(page)["questions"].items()}
    assert boxes == {"one/first/steps": 0, "one/first/rows": 1}


def test_without_javascript_each_question_has_a_collapsible_answer(visit, root):
    page = visit(root + "path/one/first/", java_script_enabled=False)
    steps = page.locator("#q-steps")
    expect(steps.locator(".sl-options li")).to_have_text(["8", "64", "128"])
    expect(steps.get_by_text("Too few.")).to_be_hidden()
    reveal(steps)
    expect(steps.get_by_text("Too few.")).to_be_visible()
    reveal(page.locator("#q-rows"))
    expect(page.locator("#q-rows .sl-right")).to_have_text("1,024")
    expect(page.get_by_text("Not 16: That is a block.")).to_be_visible()
    assert page.locator("article input").count() == 0
    page.goto(root + "drills/block-index/")
    assert page.locator("sl-question > details").count() >= 20


def test_review_brings_back_missed_questions_first_and_spaces_the_rest(visit, root):
    page = visit(root + "review/")
    summary, question = page.locator(".sl-score"), page.locator("sl-review sl-question")
    expect(summary).to_contain_text("Nothing to review yet")

    def on_day(day, url="review/"):
        page.clock.set_fixed_time(datetime.datetime(2030, 1, day, 12))
        page.goto(root + url)

    on_day(1, "path/one/first/")
    enter(page.locator("#q-rows"), "1024")
    on_day(3, "path/one/first/")
    reveal(page.locator("#q-open"))
    press(page.locator("#q-open"), "Not yet")
    on_day(3)
    expect(summary).to_have_text("2 questions due, 1 of them missed.")
    expect(question).to_contain_text("What does it print?")

    reveal(question)
    question.get_by_role("tab", name="mosaic").click()
    expect(question.locator("[data-stage=mosaic]")).to_contain_text("func.func")
    link = question.get_by_role("link", name="the next lesson")
    expect(link).to_have_attribute("href", root + "path/one/second/")
    press(question, "Got it")
    press(question, "Got it")
    expect(question).to_contain_text("Back for review on January 4, 2030.")
    press(page, "Next question")
    enter(question, "1024")
    expect(question).to_contain_text("Back for review on January 6, 2030.")
    press(page, "Next question")
    expect(summary).to_have_text("Nothing is due. The next question comes back on January 4, 2030.")

    press(page, "Review early")
    reveal(question)
    press(question, "Got it")
    expect(question).to_contain_text("Back for review on January 4, 2030.")
    on_day(5)
    expect(summary).to_have_text("1 question due.")


def test_review_says_when_a_question_does_not_load(visit, root):
    page = visit(root + "review/")
    page.route("**/*-question.txt", lambda route: route.fulfill(status=503))
    store(page, VERSION_1)
    expect(page.locator("sl-review")).to_contain_text("did not load (status 503)")
    page.unroute("**/*-question.txt")
    press(page, "Try again")
    expect(page.locator("sl-question")).to_contain_text("The last?")


def test_a_drill_repeats_a_miss_and_counts_a_look_as_one(visit, root):
    page = visit(root + "drills/block-index/")
    missed = drill(page, False)
    others = [drill(page, True) for _ in range(3)]
    assert len({missed, *others}) == 4
    page.reload()
    expect(page.locator(".sl-score")).to_have_text("Streak: 3 · best: 3")
    expect(page.locator("sl-question")).to_have_attribute("data-question", missed)
    reveal(page.locator("sl-question"))
    expect(page.locator(".sl-score")).to_have_text("Streak: 0 · best: 3")
    drill(page, True)
    expect(page.locator(".sl-score")).to_have_text("Streak: 0 · best: 3")


def test_the_front_pages_button_takes_a_returning_reader_to_their_work(visit, root):
    page = visit(root)
    button = page.locator("sl-continue a")
    expect(button).to_have_text("Start the path")
    button.click()
    expect(page).to_have_url(root + "path/one/")
    page.goto(root + "path/one/first/")
    page.get_by_label("Add.").check()
    page.get_by_label("Count.").check()
    page.goto(root)
    expect(button).to_have_text("Continue chapter 1: One")
    button.click()
    expect(page).to_have_url(root + "path/one/second/")


def test_continue_stays_at_the_first_unfinished_item_when_a_later_page_is_opened(visit, root):
    page = visit(root + "path/two/third/")
    follow(page, "Continue")
    expect(page).to_have_url(root + "path/one/first/")


@pytest.mark.parametrize(
    ("answered", "eve", "morning"),
    [
        ("2030-01-10T21:00-05:00", "2030-01-10T23:59-05:00", "2030-01-11T00:01-05:00"),
        # The clocks go forward, so 24 hours after the answer it is already March 11.
        ("2030-03-09T23:30-05:00", "2030-03-09T23:59-05:00", "2030-03-10T08:00-04:00"),
    ],
)
def test_a_question_is_due_on_the_morning_of_its_day(visit, root, answered, eve, morning):
    page = visit(root, timezone_id="America/New_York")

    def at(time, url):
        page.clock.set_fixed_time(datetime.datetime.fromisoformat(time))
        page.goto(root + url)

    at(answered, "path/one/first/")
    enter(page.locator("#q-rows"), "1024")
    at(eve, "review/")
    expect(page.locator(".sl-score")).to_contain_text("Nothing is due.")
    at(morning, "review/")
    expect(page.locator(".sl-score")).to_have_text("1 question due.")
    enter(page.locator("sl-question"), "1024")
    assert stored(page)["questions"]["one/first/rows"]["box"] == 2


def test_a_double_tap_on_next_leaves_the_new_answer_closed(visit, root):
    page = visit(root + "drills/block-index/")
    question = page.locator("sl-drill sl-question")
    enter(question, question.get_attribute("data-expected"))
    # Whatever the two questions' heights, the second tap lands on the new answer.
    page.add_style_tag(
        content=""".sl-answer:not([open]) > summary, sl-drill > p > button {
            position: fixed; top: 300px; left: 600px; width: 200px; height: 60px }"""
    )
    page.mouse.dblclick(700, 330)
    expect(question.get_by_label("Your answer")).to_have_value("")
    expect(question.locator("> details")).not_to_have_attribute("open", "")
    expect(page.locator(".sl-score")).to_have_text("Streak: 1 · best: 1")
    page.mouse.click(700, 330)
    expect(page.locator(".sl-score")).to_have_text("Streak: 0 · best: 1")


def test_a_drill_says_what_streak_the_path_asks_for_and_when_it_is_reached(visit, root):
    page = visit(root + "drills/block-index/")
    drill(page, True)
    expect(page.locator(".sl-goals")).to_have_text("“One” asks for 2 in a row.")
    drill(page, True)
    drill(page, False)
    expect(page.locator(".sl-goals")).to_contain_text("You have reached it.")


def test_a_site_with_no_path_gives_feedback_and_stores_nothing(site, serve, visit):
    site.write("index.md", '{% call typed("sum", "2 + 2?", 2 + 2) %}Four.{% endcall %}')
    page = visit(serve(site.build().output))
    enter(page.locator("#q-sum"), "4")
    expect(page.locator("#q-sum").get_by_role("status")).to_have_text("Right.")
    assert page.locator("sl-path, sl-notices, .sl-verdicts").count() == 0
    assert not page.evaluate("Object.keys(localStorage).filter(key => key.includes('sublane'))")
