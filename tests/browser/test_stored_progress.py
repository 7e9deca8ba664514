"""Stored progress survives other tabs, moves, damage, full storage and a changed site."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import paths
from reader import KEY, VERSION_1, drill, enter, press, store, stored, write_storage


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return Path(download.value.path()).read_text()


def upload(page, content):
    file = {"name": "my file.json", "mimeType": "application/json", "buffer": content}
    page.locator("sl-progress-tools input").set_input_files(file)
    return page.locator("sl-progress-tools [role=status]")


def fill_storage(page):
    page.evaluate("""() => {
        for (let size = 1 << 22, n = 0; size; ) {
            try { localStorage.setItem(`filler${n++}`, "x".repeat(size)); } catch { size >>= 1; }
        }
    }""")


def test_persistent_storage_is_asked_for_at_the_first_tick(visit, root):
    page = visit(root)
    page.add_init_script("asked = 0; navigator.storage.persist = async () => !++asked")
    page.goto(root + "path/one/first/")
    assert page.evaluate("asked") == 0
    page.get_by_label("Add.").check()
    page.get_by_label("Count.").check()
    assert page.evaluate("asked") == 1


def test_a_reader_with_much_to_lose_is_told_to_export_and_not_nagged(visit, root):
    page = visit(root)

    def with_ticks(count):
        ticks = {f"task/one/{n}": {"done": True, "at": 1} for n in range(count)}
        records = {"ticks": ticks, "questions": {}, "drills": {}}
        store(page, json.dumps(json.loads(VERSION_1) | records))
        expect(page.locator("sl-path")).to_contain_text("Continue")
        return page.get_by_role("alert").count()

    assert [with_ticks(14), with_ticks(15)] == [0, 1]
    page.get_by_role("link", name="export a copy").click()
    downloaded(page, "Export")
    assert [with_ticks(29), with_ticks(30)] == [0, 1]
    press(page, "Dismiss")
    assert with_ticks(31) == 0


def test_two_tabs_keep_each_others_work(visit, root):
    first = visit(root + "path/one/first/")
    second = first.context.new_page()
    second.goto(root + "path/one/first/")
    first.get_by_label("Add.").check()
    expect(second.get_by_label("Add.")).to_be_checked()
    second.get_by_label("Count.").check()
    expect(first.get_by_label("Count.")).to_be_checked()
    enter(first.locator("#q-rows"), "1024")
    expect(second.locator("#q-rows")).to_have_attribute("data-state", "known")
    assert len(stored(second)["ticks"]) == 2


def test_version_1_opens_and_moves_to_another_browser(visit, root):
    old = visit(root + "path/")
    store(old, VERSION_1)
    expect(old.locator(".sl-count")).to_have_text(["5 of 5 done", "0 of 1 done"])
    exported = downloaded(old, "Export")
    assert json.loads(exported) == json.loads(VERSION_1)

    new = visit(root + "path/two/third/")
    new.get_by_label("End.").check()
    new.goto(root + "path/")
    as_an_editor_saves_it = exported.replace("\n", "\r\n").encode("utf-16")
    expect(upload(new, as_an_editor_saves_it)).to_contain_text("Imported 10 records")
    expect(new.locator("sl-path")).to_contain_text("2/2")


def test_a_bad_import_changes_nothing(visit, root):
    page = visit(root + "path/")
    page.get_by_label("Try your own.").check()
    before = stored(page)
    for content, reason in [
        ("", "is damaged"),
        ("null", "is not a progress file. Choose"),
        (VERSION_1[:300], "is damaged"),
        (VERSION_1.replace('"version": 1', '"version": 2'), "newer version"),
        (VERSION_1.replace('"box": 2', '"box": "two"'), "is damaged"),
        (VERSION_1 + " " * 5000, "limit of 5,000"),
    ]:
        expect(upload(page, content.encode())).to_have_text(re.compile(f"^Nothing was.*{reason}"))
        assert stored(page) == before
    fill_storage(page)
    expect(upload(page, VERSION_1.encode())).to_contain_text("cannot be saved")
    assert json.loads(downloaded(page, "Export")) == before


@pytest.mark.parametrize(
    ("text", "notice", "count"),
    [
        (VERSION_1[:300], "was damaged", "0 of 5 done"),
        (VERSION_1.replace('"box": 2', '"box": -2'), "was damaged", "5 of 5 done"),
        (VERSION_1.replace('"version": 1', '"version": 2'), "newer version", "0 of 5 done"),
    ],
    ids=["cut short", "one bad record", "newer"],
)
def test_unreadable_data_is_kept_aside_and_reported(visit, root, text, notice, count):
    page = visit(root)
    store(page, text)
    page.goto(root + "path/two/third/")
    page.get_by_label("End.").check()
    expect(page.get_by_role("alert")).to_contain_text(notice)
    page.get_by_role("link", name="download it").click()
    expect(page.locator(".sl-count")).to_have_text([count, "1 of 1 done"])
    press(page, "Dismiss")
    page.reload()
    assert downloaded(page, "Download") == text
    expect(page.get_by_role("alert")).to_have_count(0)


def test_damaged_data_stays_put_when_there_is_no_room_for_a_copy(visit, root):
    page = visit(root + "path/")
    write_storage(page, VERSION_1[:900])
    fill_storage(page)
    page.reload()
    page.get_by_label("Try your own.").check()
    expect(page.get_by_role("alert")).to_contain_text(["cannot save", "was damaged"])
    assert page.evaluate("key => localStorage.getItem(key)", KEY) == VERSION_1[:900]
    for _ in range(2):
        page.get_by_role("button", name="Dismiss").first.click()
    assert downloaded(page, "Download") == VERSION_1[:900]


def test_full_storage_is_reported_and_the_work_is_saved_once_there_is_room(visit, root):
    page = visit(root + "path/one/first/")
    fill_storage(page)
    page.get_by_label("Add.").check()
    expect(page.get_by_role("alert")).to_contain_text("cannot save")
    page.evaluate("localStorage.clear()")
    page.get_by_label("Count.").check()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(stored(page)["ticks"]) == 2


def test_with_storage_blocked_the_site_works_and_says_so(visit, root):
    page = visit(root)
    page.add_init_script("""
        Object.defineProperty(window, "localStorage", {
            get() { throw new DOMException("Denied", "SecurityError"); },
        })""")
    page.goto(root + "drills/block-index/")
    expect(page.get_by_role("alert")).to_contain_text("cannot save")
    drill(page, True)
    drill(page, True)
    expect(page.locator(".sl-score")).to_have_text("Streak: 2 · best: 2")


def test_progress_outlives_a_new_order_and_stays_with_its_site(site, serve, visit):
    paths.write_course(site).build()
    root = serve(site.output)
    page = visit(root + "path/one/first/")
    page.get_by_label("Count.").check()

    site.write("path/one/first.md", paths.lesson("New", "can_you: {count: Tally., add: Sum.}"))
    paths.configure(site, paths.PAGES[::-1], "use_directory_urls: false")
    site.build()
    shutil.copytree(site.output, site.folder / "copy")
    shutil.move(site.folder / "copy", site.output / "other")
    page.goto(root + "path/one/first.html")
    expect(page.get_by_label("Tally.")).to_be_checked()
    expect(page.get_by_label("Sum.")).not_to_be_checked()
    page.goto(root + "other/path/one/first.html")
    expect(page.get_by_label("Tally.")).not_to_be_checked()
