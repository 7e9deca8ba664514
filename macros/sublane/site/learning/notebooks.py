"""Which pages have a notebook, what of the page goes into it, and the links to it."""

import html as entities
import re
from urllib.parse import quote, urljoin

from markupsafe import Markup

from sublane.course import notebooks
from sublane.course.labs import Lab, shipped_labs
from sublane.course.lessons import Lesson, Stop
from sublane.site.pages.mathematics import FORMULA
from sublane.site.pages.result import PLACEHOLDER
from sublane.site.pages.state import PageState, render
from sublane.site.templating.companions import with_imports

_COLAB = "https://colab.research.google.com/github"
_OWN = "notebooks/your-kernel.ipynb"
_PERMALINK = re.compile(r'<a class="headerlink".*?</a>')
_LINK = re.compile(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)


def links(page: PageState, stop: Stop | None) -> Markup:
    """Nothing, if the page has no notebook."""
    if not _has_one(page, stop):
        return Markup()
    return render("notebook", **_addresses(page, _place(page)), is_lab=isinstance(stop, Lab))


def own_kernel_notebook(page: PageState, text: str = "a notebook for your own kernel") -> Markup:
    """A link to a notebook that checks, draws and estimates a kernel that the reader pastes in."""
    page.result.attachments[_OWN] = notebooks.own_kernel_notebook(page.build.origin)
    return render("own_notebook", **_addresses(page, _OWN), text=text)


def attach(page: PageState, html: str) -> None:
    """`html` is the page as Markdown left it."""
    stop, origin = page.build.path.stop_at(page.source), page.build.origin
    if not _has_one(page, stop):
        return
    address = origin.site_url and urljoin(origin.site_url, page.url)
    if isinstance(stop, Lab):
        lab = _named("the lab's page", address)
        task = f"{_task(page, html, address)}\n<p>For hints and the solution, see {lab}.</p>"
        notebook = notebooks.lab_notebook(origin, stop, task)
    else:
        heading = _portable(html[: html.find("</h1>") + len("</h1>")], address)
        lesson = _named("a lesson", address)
        heading += f"\n<p>These are the samples of {lesson}, for you to change and check.</p>"
        calls = list(page.result.samples.values())
        notebook = notebooks.samples_notebook(origin, heading, _files(page), calls)
    page.result.attachments[_place(page)] = notebook


def _named(text: str, address: str) -> str:
    return f'<a href="{entities.escape(address)}">{text}</a>' if address else text


def _addresses(page: PageState, place: str) -> dict[str, str | None]:
    colab = page.build.colab and f"{_COLAB}/{page.build.colab.strip('/')}/{quote(place)}"
    return {"address": page.link(quote(place)), "colab": colab}


def _has_one(page: PageState, stop: Stop | None) -> bool:
    if isinstance(stop, Lab):  # the command can grade no other without the site's files
        return (shipped_labs() / f"{stop.id}.md").is_file()
    return isinstance(stop, Lesson) and bool(page.result.samples)


def _place(page: PageState) -> str:
    return f"notebooks/{page.source.removeprefix('path/').removesuffix('.md')}.ipynb"


def _files(page: PageState) -> dict[str, str]:
    folder = page.build.samples
    paths = with_imports(folder / name.partition(":")[0] for name in page.result.samples)
    return {p.relative_to(folder).as_posix(): p.read_text("utf-8-sig", "replace") for p in paths}


def _task(page: PageState, html: str, address: str) -> str:
    """All that comes before the starter."""
    held = page.result.held
    starters = (
        each for each in PLACEHOLDER.finditer(html) if 'id="lab-starter"' in held.get(each[1], "")
    )
    task = html[: next((each.start() for each in starters), len(html))]
    # A gap in a sentence stays, and a figure, which needs the site's styles, does not.
    inline = re.sub(f"<span>{PLACEHOLDER.pattern}</span>", lambda gap: page.release(gap[0]), task)
    return _portable(inline, address)


def _portable(html: str, address: str) -> str:
    def link(found: re.Match[str]) -> str:
        target = urljoin(address, entities.unescape(found[1]))
        return f'<a href="{entities.escape(target)}">{found[2]}</a>' if "//" in target else found[2]

    def formula(found: re.Match[str]) -> str:
        mark = "$" if found[1] == "span" else "$$"
        return mark + entities.unescape(found[2]).strip() + mark

    plain = _PERMALINK.sub("", PLACEHOLDER.sub("", html))
    return FORMULA.sub(formula, _LINK.sub(link, plain)).replace("<p></p>", "").strip()
