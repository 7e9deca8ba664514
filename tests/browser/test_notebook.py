"""A notebook is run by nbclient, exported as Jupyter would show it, and opened in Chromium."""

import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from notebooks import DEFINES_A_CLOSURE, executed

PAPER = {"light": "rgb(255, 255, 255)", "dark": "rgb(27, 31, 39)"}


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    return executed(
        tmp_path_factory.mktemp("notebook"),
        DEFINES_A_CLOSURE,
        '%time k = sublane.kernel(times(2), "f32[16,128]")\nk',
        'sublane.show(k.variant(chip="v6e"))',
        'sublane.check(times(3), "f32[16,128]", reference=lambda x: x * 2)',
        "sublane.check(k)",
        'for chip in ("v4", "v5p"):\n    sublane.show(k, chip=chip)',
    )


@pytest.fixture
def opened(notebook, visit, tmp_path):
    def open_in(theme):
        exporter = HTMLExporter(theme=theme, require_js_url="", mathjax_url="")
        (file := tmp_path / "notebook.html").write_text(exporter.from_notebook_node(notebook)[0])
        # The notebook's theme decides, and not the system's.
        return visit(file.as_uri(), color_scheme="dark" if theme == "light" else "light")

    return open_in


def test_show_displays_once_wherever_it_stands_in_a_cell(notebook):
    shown = [[out for out in cell.outputs if "data" in out] for cell in notebook.cells]
    assert list(map(len, shown)) == [0, 1, 1, 1, 1, 2]
    assert "failed at the run step.\n\n  In[1]:" in shown[3][0].data["text/plain"]
    assert "ipykernel_" not in str(shown)


def test_two_reports_work_apart_with_the_lines_of_the_cell(opened):
    page = opened("light")
    first, second = (page.frame_locator("iframe").nth(n) for n in (0, 1))
    expect(first.locator("h1")).to_have_text("body on v5e")
    expect(second.locator("h1")).to_have_text("body on v6e")
    expect(first.locator(".sl-explorer-source .sl-title")).to_have_text("In[1]")
    expect(first.locator(".sl-explorer-source .sl-chosen")).to_contain_text(
        '* by  # <b>"scaled"</b> & </script>'
    )
    second.get_by_role("tab", name="jaxpr").click()
    expect(second.locator("sl-explorer .sl-choice:visible")).to_contain_text("lambda")
    expect(first.locator("sl-explorer .sl-choice:visible")).to_contain_text("arith.mulf")
    first.get_by_role("link", name="Schedule").click()
    first.get_by_role("button", name="Next step").click()
    expect(first.locator("sl-schedule output")).to_have_text("step 1")
    expect(second.locator("sl-schedule output")).to_have_text("step 0")
    assert page.evaluate("customElements.get('sl-explorer')") is None


@pytest.mark.parametrize("theme", PAPER)
def test_reports_and_verdicts_follow_the_notebooks_theme(opened, theme):
    page = opened(theme)
    report = page.frame_locator("iframe").first.locator("body")
    expect(report).to_have_css("background-color", PAPER[theme])
    wrong, right = page.locator(".sl-verdict").all()
    expect(wrong.locator(".sl-finding")).to_contain_text("2,048 of 2,048 values differ")
    expect(right).to_contain_text("Could not check the values")
    for text in (right, wrong.locator("pre").first):
        red = text.evaluate("e => parseInt(getComputedStyle(e).color.match(/\\d+/))")
        assert (red > 128) == (theme == "dark")
