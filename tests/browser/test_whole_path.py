"""A reader does all the work of the real course, until the map says that all is done."""

from playwright.sync_api import expect

from reader import drill
from sites import ROOT
from sublane.course.labs import load_labs

LESSONS = [path for path in (ROOT / "docs/path").glob("*/*.md") if path.stem != "index"]
TICK_ALL = "boxes => boxes.filter(box => !box.checked).forEach(box => box.click())"


def test_the_map_the_drills_and_the_labs_lead_to_all_done(visit, serve, course):
    root = serve(course)
    page = visit(root + "path/")
    chapters = page.locator("sl-mastery").count()
    page.locator("sl-check input").evaluate_all(TICK_ALL)
    for lesson in LESSONS:
        page.goto(f"{root}path/{lesson.parent.name}/{lesson.stem}/")
        page.locator("sl-check input").evaluate_all(TICK_ALL)
    for folder in sorted(path.parent.name for path in course.glob("drills/*/index.html")):
        page.goto(f"{root}drills/{folder}/")
        goals = page.locator(".sl-goals li")
        for _ in range(20):
            if goals.count() == goals.filter(has_text="You have reached it").count():
                break
            drill(page, right=True)
    # tests/course/test_labs.py shows that each solution earns this link.
    for lab in load_labs(ROOT / "docs/labs"):
        page.goto(f"{root}#lab-passed={lab}")
        expect(page.get_by_role("alert").last).to_contain_text("Passed, and ticked")
    expect(page.locator("sl-path")).to_contain_text(f"{chapters}/{chapters} chapters")
