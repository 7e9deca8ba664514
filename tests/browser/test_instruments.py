"""Each instrument, on the manual's page of live examples."""

import re

import pytest
from playwright.sync_api import expect

from sites import SAMPLES


@pytest.fixture
def figure(visit, course, serve):
    """The first figure under a heading of the page."""

    def find(heading, page="instruments", **options):
        opened = visit(f"{serve(course)}authoring/{page}/", **options)
        return opened.locator(f"#{heading} ~ .sl-figure").first

    return find


def test_the_explorer_links_lines_and_ops_both_ways(figure):
    explorer = figure("explorer")
    source, stage = explorer.locator(".sl-explorer-source"), explorer.locator(".sl-choice:visible")
    says = explorer.locator(".sl-explorer-says")
    explorer.get_by_role("tab", name="vregs").click()
    source.get_by_text("weights = jnp.exp").click()
    expect(stage.locator(".sl-chosen")).to_have_text(
        [re.compile("subf")] * 4 + [re.compile("math.exp")] * 4
    )
    expect(says).to_contain_text("Line 14 became 8 ops")

    stage.get_by_text("arith.divf").first.click()
    expect(source.locator(".sl-chosen")).to_contain_text("weights / row_sum")
    expect(says).to_contain_text("Divides, element by element")
    expect(says).to_contain_text("8 sublanes by 128 lanes")
    explorer.get_by_role("tab", name="jaxpr").click()
    expect(stage.locator(".sl-chosen").first).to_contain_text("div")


@pytest.mark.parametrize(
    ("last", "load"),
    [("vregs", "tpu.load"), pytest.param("llo", "llo.vector_load", marks=pytest.mark.libtpu)],
)
def test_the_explorer_by_keyboard_and_by_touch(figure, last, load):
    explorer = figure("explorer", width=390, has_touch=True)
    keys, says = explorer.page.keyboard, explorer.locator(".sl-explorer-says")
    explorer.locator(".sl-explorer-source .sl-code").focus()
    keys.press("ArrowUp")
    expect(says).to_contain_text("Line 12")
    expect(says).to_contain_text("It takes 4 registers")
    keys.press("Tab")
    keys.press("End" if last == "llo" else "ArrowRight")
    expect(explorer.get_by_role("tab", name=last)).to_have_attribute("aria-selected", "true")
    expect(says).to_contain_text(load)
    explorer.get_by_text("row_sum = jnp.sum").tap()
    expect(says).to_contain_text("Line 15")


def test_passes_step_through_those_that_changed_something(figure, kernel):
    passes = figure("passes")
    k = kernel("softmax", compiler="open")
    changed = [change.name for change in k.passes if change.changed]
    expect(passes.locator("option")).to_have_text(changed)
    expect(passes.locator(".sl-added:visible").first).to_contain_text("relayout")
    passes.get_by_role("button", name="Next pass").press("Enter")
    expect(passes.locator(".sl-choice:visible strong")).to_have_text("apply-vector-layout")
    expect(passes.locator(".sl-added:visible").first).to_be_visible()


def test_layouts_are_decoded_one_by_one(figure):
    layouts = figure("tiles-and-layout")
    layouts.get_by_role("combobox").select_option(label="f32[16,256] as 32,{0,*},(8,128)")
    shown = layouts.locator(".sl-choice:visible")
    expect(shown).to_contain_text("all columns are equal")
    expect(shown.get_by_role("img")).to_have_accessible_name(re.compile("It takes 2 registers"))


def test_the_schedule_steps_by_keyboard_and_by_touch(figure):
    schedule = figure("schedule", has_touch=True)
    slider, row = schedule.get_by_role("slider"), schedule.locator("tr.sl-now")
    expect(row).to_contain_text("written back")
    slider.press("ArrowRight")
    expect(row).to_contain_text("(0,1,0)")
    expect(slider).to_have_attribute("aria-valuetext", re.compile(r"o_ref block \(0,1\), kept"))
    expect(schedule.locator("rect.sl-now")).to_have_count(3)
    schedule.locator("rect[data-steps='6 7']").tap()
    expect(schedule.locator("output")).to_have_text("step 6")


def test_the_picker_loads_the_other_capture(figure):
    picker = figure("beside-and-picker", "macros").page.locator("sl-switch")
    expect(picker.locator(".sl-notation:visible")).to_have_text("16,{0,0},(8,128)")
    picker.get_by_role("tab", name="bfloat16").press("ArrowRight")
    expect(picker.locator(".sl-notation:visible")).to_have_text("32,{0,0},(8,128)")


FIRST_VIEWS = {
    "explorer": "Line 13 became",
    "passes": "lines added",
    "boundary": "debug=True stops here",
    "register": "vector<8x128x2xbf16>",
    "tiles-and-layout": "in 4 registers",
    "memory": "pad it to 24 × 256",
    "relayouts": "32,{3,0},(8,128)",
    "reduction": "vector.shape_cast",
    "blocks": "past the array's edge",
    "schedule": "written back",
    "timeline": "a model",
    "budget": "limit 16 MiB",
    "traffic-and-roofline": "a bound",
    "compare": "unpack_subelements",
}


def test_each_first_view_teaches_without_javascript(figure):
    page = figure("explorer", java_script_enabled=False, width=390).page
    for heading, text in FIRST_VIEWS.items():
        first = page.locator(f"#{heading} ~ .sl-figure").first
        expect(first.get_by_text(text).filter(visible=True).first).to_be_visible()
    expect(page.locator(".sl-controls:visible")).to_have_count(0)
    assert all(len(svg.get_attribute("aria-label")) > 30 for svg in page.locator(".sl-svg").all())


def test_no_label_leaves_its_drawing(figure):
    outside = figure("explorer").page.evaluate("""
        [...document.querySelectorAll(".sl-svg text")].filter((text) => {
          const label = text.getBoundingClientRect(), panel = text.closest(".sl-panel").getBoundingClientRect();
          return label.width && (label.left < panel.left || label.right > panel.right);
        }).map((text) => text.textContent)
    """)
    assert outside == []


def test_the_rest_of_a_long_dump_loads_on_demand_and_can_be_retried(site, serve, visit):
    site.configure(max_dump_lines=5)
    site.add_kernels("softmax")
    site.write("deep/page.md", '{{ dump(kernel("softmax")) }}')
    page = visit(serve(site.build().output) + "deep/page/")
    page.route("**/*part.txt", lambda route: route.fulfill(status=503), times=1)
    page.locator(".sl-fold > summary").click()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".sl-dump")).to_contain_text("func.func @transform_1")


def test_a_report_works_offline_from_one_file(sublane, visit, tmp_path, compiler):
    report = tmp_path / "report.html"
    flash = f"{SAMPLES / 'shipped.py'}:flash"
    assert sublane("inspect", flash, "--compiler", compiler, "-o", str(report))[0] == 0
    page = visit(report.as_uri(), offline=True, width=390)
    explorer = page.locator("sl-explorer")
    explorer.get_by_role("tab", name="llo" if compiler == "libtpu" else "vregs").click()
    expect(explorer.locator(".sl-explorer-says")).to_contain_text(re.compile(r"became \d+ ops"))
    assert explorer.locator(".sl-choice:visible .sl-row").count() > 400
    page.get_by_role("button", name="Next step").click()
    expect(page.locator("output")).to_have_text("step 1")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
