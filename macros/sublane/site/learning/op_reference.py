"""The page that lists every op in the site's dumps. It is filled in once all pages are read."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from markupsafe import Markup
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File

from sublane.figures.listings import highlight
from sublane.ir import catalogue
from sublane.ir.examples import Example
from sublane.models.register_work import units_of
from sublane.models.work import unit_of
from sublane.site.build import Build
from sublane.site.pages.state import PageState, render


class _Group(NamedTuple):
    title: str
    prefixes: tuple[str, ...]
    about: str
    libtpu_stage: str = ""
    """The stage that has its ops, if only libtpu gives it."""


_MOSAIC = _Group(
    "Mosaic",
    (),
    "These are in the `mosaic`, `layout` and `vregs` stages. `tpu` is Mosaic's own dialect, which "
    "newer compilers print as `xir` or `xir_tc`, and the others come with MLIR. No dump says "
    "which unit of the core runs an op, so the units here are Sublane's model of `vregs`, where "
    "an op works on one register. An op that is replaced before that stage may have none.",
)
_GROUPS = (
    _Group("jaxpr", ("jaxpr:",), "These are the primitives that JAX records when it traces."),
    _MOSAIC,
    _Group(
        "LLO",
        ("llo.",),
        "At this level each op belongs to one unit. The dialect has no public reference, "
        "so we read each meaning from the ops that it replaces, and each unit from its name.",
        "llo",
    ),
    _Group("StableHLO", ("stablehlo.", "sdy."), "These make up the program that JAX gives XLA."),
    _Group("HLO", ("hlo:",), "These make up the same program, after XLA has optimised it.", "hlo"),
    _Group("Triton", ("tt.",), "A kernel becomes these when Pallas lowers it for a GPU."),
)
_UNITS = {
    "free": "none, since it only names or groups",
    "loads": "Load",
    "stores": "Store",
    "mxu": "MXU",
    "xlu": "Cross-lane unit",
    "vpu": "VPU or EUP",
    "scalar": "Scalar unit",
}
_MOSAIC_UNITS = {
    ("vpu",): "VPU",
    ("eup",): "EUP",
    ("xlu",): "XLU",
    ("vpu", "xlu"): "VPU along sublanes, XLU along lanes",
    ("vpu", "scalar"): "VPU, or the scalar unit for scalars",
}


def add_page(build: Build, config: MkDocsConfig) -> None:
    if build.op_reference and build.files.get_file_from_path(build.op_reference) is None:
        build.files.append(File.generated(config, build.op_reference, content="# Ops\n"))


def outline(build: Build) -> str:
    """The Markdown that follows whatever the author wrote on the page."""
    return "\n\n".join(f"## {each.title}\n\n{_section(build, each)}" for each in _GROUPS)


def _section(build: Build, group: _Group) -> str:
    if group.libtpu_stage and not build.capturer.versions.libtpu:
        return (
            f"Only libtpu gives the `{group.libtpu_stage}` stage. This build was made without it, "
            "so no dump here has these ops."
        )
    return f"{group.about}\n\n{_slot(group)}"


def fill(build: Build, pages: Mapping[str, PageState]) -> None:
    state = pages.get(build.op_reference)
    if not (state and (page := build.files.src_uris[state.source].page)):
        return
    found: dict[str, list[PageState]] = defaultdict(list)
    order = {stop.page: n for n, stop in enumerate(build.path.stops)}
    for each in sorted(pages.values(), key=lambda p: (order.get(p.source, len(order)), p.source)):
        for key in each.result.ops if each.source else ():
            found[key].append(each)
    for group in _GROUPS:
        keys = sorted(key for key in found if _group_of(key) is group)
        entries = [_entry(state, key, found[key]) for key in keys]
        html = "\n".join(entries) or "<p>No dump on this site has one.</p>"
        page.content = (page.content or "").replace(_slot(group), html)
    if page.present_anchor_ids is not None:
        page.present_anchor_ids.update(map(catalogue.anchor, found))


def _entry(state: PageState, key: str, pages: list[PageState]) -> str:
    build = state.build
    example = min((each.result.ops[key] for each in pages), key=Example.rank)
    on_path = [each for each in pages if build.path.stop_at(each.source)]
    places = [(_title(build, each.source), state.link(each.url)) for each in on_path or pages]
    details = render(
        "op_example",
        example=example,
        op=highlight.ir_line(example.text),
        python=highlight.python_lines(example.python)[0],
        places=places,
    )
    return render(
        "op",
        anchor=catalogue.anchor(key),
        name=key.rpartition(":")[2],
        sentence=catalogue.sentence(key),
        unit=_unit(key),
        details=Markup(state.hold(details)),  # search should find an op by its meaning alone
    )


def _unit(key: str) -> str | None:
    if key.startswith("llo."):
        return _UNITS.get(unit_of(key.removeprefix("llo.")))
    units = units_of(key) if _group_of(key) is _MOSAIC else ()
    return _MOSAIC_UNITS.get(units) or _UNITS[units[0]] if units else None


def _title(build: Build, source: str) -> str:
    page = build.files.src_uris[source].page
    return str((page and page.title) or source).replace("`", "")


def _group_of(key: str) -> _Group:
    return next((group for group in _GROUPS if key.startswith(group.prefixes)), _MOSAIC)


def _slot(group: _Group) -> str:
    return f"<!--ops of {group.title}-->"
