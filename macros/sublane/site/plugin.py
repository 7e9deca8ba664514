"""The MkDocs plugin: it hands each of MkDocs's events to the module that deals with it."""

import contextlib
import functools
import gc
import logging
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import CombinedEvent, event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.meta import get_data
from mkdocs_macros.plugin import MacrosPlugin

from sublane.course import lessons
from sublane.course.notebooks import Origin
from sublane.session.session import STORED_PAGES, Session
from sublane.site import assets, ending, other_plugins
from sublane.site.build import TOOLS, Build, per_page
from sublane.site.delimiters import Delimiters
from sublane.site.learning import frame, glossary, loading, notebooks, op_reference, practice, unrun
from sublane.site.macros import FILTERS, MACROS
from sublane.site.options import SCHEME
from sublane.site.pages import excerpts, filling, mathematics, saves, tally
from sublane.site.pages.conversions import Conversions
from sublane.site.pages.expansions import Expansions, Work, is_home
from sublane.site.pages.recall import Recall
from sublane.site.pages.references import MARK, References
from sublane.site.pages.result import PageResult, Problem, distinct
from sublane.site.pages.state import PageState, current_page, render
from sublane.site.pages.store import Store
from sublane.site.pages.theming import Theming
from sublane.site.search import index
from sublane.site.templating import guards
from sublane.site.templating.expander import Expander, located, located_title
from sublane.site.templating.snippets import SnippetGuard
from sublane.words import counted

log = logging.getLogger("mkdocs.plugins.sublane")
_front_matter_apart = per_page(get_data)
_USUAL_COLLECTING = gc.get_threshold()


class SublanePlugin(MacrosPlugin):  # type: ignore[misc]
    config_scheme = (*MacrosPlugin.config_scheme, *SCHEME)

    def __init__(self) -> None:
        super().__init__()
        self._serving = False
        self.session: Session | None = None
        """Set it before the build to lend the plugin workers that are already running."""
        self._own_session: Session | None = None
        self._expansions: Expansions | None = None
        self._store: Store | None = None
        self._filling: filling.Filling | None = None
        self._theming = Theming()
        self._recall = Recall(keeps=False)
        self._references = References()
        self._dirty = False

    # Defining this keeps the plugin, and so its workers, from one rebuild to the next.
    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving, self._dirty = command == "serve", dirty
        self._recall = Recall(keeps=self._serving)
        gc.set_threshold(100_000, 3, 3)  # a build keeps most of what it makes until it ends
        if self._serving and filling.server_will_reload():
            try:
                self._filling = filling.Filling()
            except OSError as error:
                ending.end_if_the_machines(error)
                raise

    def on_serve(self, server: LiveReloadServer, config: MkDocsConfig, **others: Any) -> None:
        super().on_serve(server, config, **others)
        if self._filling:
            self._filling.connect(server)

    def on_shutdown(self) -> None:
        self._store = None
        gc.set_threshold(*_USUAL_COLLECTING)
        self._references, self._recall = References(), Recall(keeps=False)
        if self._filling:
            self._filling.close()
            self._filling = None
        if self._expansions:
            self._expansions.close()
            self._expansions = None
        if self._own_session:
            self._own_session.close()
            self._own_session = None

    @event_priority(1000)  # before another plugin registers anything
    def _forget_registered(self, config: MkDocsConfig) -> None:
        """The base class expects a new instance for each build, and keeps its names for good."""
        for table in ("macros", "filters", "variables"):
            self.__dict__.pop(f"_{table}", None)
            setattr(self, f"_add_{table}", {})

    def _configure(self, config: MkDocsConfig) -> None:
        other_plugins.refuse_conflicts(config)
        ending.spare_the_pages()
        super().on_config(config)
        guards.install(self.env, MACROS)
        # The site's own come last, so that no new name of Sublane's changes what a page means.
        self.env.globals.update({**MACROS, "sublane": SimpleNamespace(**MACROS), **self.macros})
        self.env.filters.update({**FILTERS, **self.filters})
        assets.configure(config)
        self._guard = SnippetGuard()
        config.markdown_extensions.append(self._guard)  # type: ignore[arg-type]
        logging.getLogger("sublane").parent = log  # so that progress shows as MkDocs's own does

        options = self.config
        project, docs = Path(self.project_dir).resolve(), Path(config.docs_dir).resolve()
        self._own_session = self._own_session or Session(workers=options["workers"])
        session = (self.session or self._own_session).configured(
            timeout=options["timeout"],
            cache=project / options["cache_dir"],
            max_stage_bytes=options["max_stage_bytes"],
            max_grid_steps=options["max_grid_steps"],
            max_memory_bytes=options["max_memory_bytes"],
            compiler=options["compiler"],
        )
        self._pages: dict[str, PageState] = {}
        self._names: dict[str, dict[str, str]] = {}
        capturer = session.captures(project)
        if self._filling:
            capturer.watch = saves.Saves(docs).check
        self._build = Build(
            capturer,
            project,
            docs,
            samples=docs / options["samples_dir"],
            most_lines=options["max_dump_lines"],
            most_file_bytes=options["max_file_bytes"],
            complete=options["complete"],
            may_lack=frozenset(TOOLS[name] for name in options["may_lack"]),
            delimiters=Delimiters.of(self.env),
            origin=Origin(options["install_from"], config.site_url or "", capturer.versions.jax),
            colab=options["colab"],
            op_reference=options["op_reference"],
        )

    on_config = CombinedEvent(_forget_registered, _configure)

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        """The base class lists its variables here, which is slow and tells an author nothing."""

    def _on_files_as_found(self, files: Files, *, config: MkDocsConfig) -> None:
        if other_plugins.translates(config):
            other_plugins.refuse_untranslatable(files)
        else:
            self._take_files(files, config)

    @event_priority(-110)
    def _on_files_at_last(self, files: Files, *, config: MkDocsConfig) -> None:
        if other_plugins.translates(config):
            self._take_files(files, config)
        if self._dirty:
            other_plugins.undo_dirty(config, files)

    on_files = CombinedEvent(_on_files_as_found, _on_files_at_last)

    def _take_files(self, files: Files, config: MkDocsConfig) -> None:
        assets.add_files(files, config)
        self._build.files = files
        self._terms, self._glossary_text = loading.take_glossary(self._build, config)
        loading.decode_pages(self._build)
        site_names = [*self.macros, *self.filters]
        self._expander = Expander(self._build, self.env, self.variables, site_names, MACROS)
        practice.add_pages(self._build, config)
        op_reference.add_page(self._build, config)

    def on_nav(self, nav: Navigation, config: MkDocsConfig, files: Files) -> None:
        super().on_nav(nav, config, files)
        self._build.files, self._nav = files, nav
        self._build.path = loading.load_path(self._build, nav)

        own = self._pages[glossary.SOURCE] = PageState(
            self._build, self._shown(glossary.SOURCE), ""
        )
        with own.active():
            self._glossary = glossary.Glossary(
                self._terms, own, functools.partial(self._expander.expand, {})
            )
        self._shared_problems = [*map(Problem.of, self._build.problems), *own.result.problems]

        folder = self._build.project / self.config["cache_dir"] / STORED_PAGES
        # One thread more than workers, so that a worker never waits for a page to be drawn.
        threads = self.config["workers"] + 1
        store = self._store = Store(self._build, folder, self._store)
        earlier = self._expansions
        patience, head_start = None, 0
        if self._filling:
            patience = filling.PATIENCE_AFTER_A_SAVE if earlier else filling.PATIENCE
            head_start = 0 if earlier else filling.HEAD_START
        self._expansions = Expansions(
            self._build, store, threads, dict(self.config), earlier, patience, head_start
        )
        if self._serving:
            texts = map(self._build.text_of, files.documentation_pages())
            self._references.start(config, [text for text in texts if MARK in text])
        self._conversions = Conversions(store, config, self._references if self._serving else None)
        self._late: set[str] = set()
        # In the order in which a reader would ask for them.
        in_nav = [page.file for page in (nav.homepage, *nav.pages) if page]
        for file in dict.fromkeys([*in_nav, *files.documentation_pages()]):
            self._start(self._expansions, file)

    def _start(self, expansions: Expansions, file: File) -> None:
        text = self._build.text_of(file)
        if not (
            self._build.delimiters.occur_in(text) or practice.is_drill(self._build, file.src_uri)
        ):
            return
        state = self._new_state(file)
        markdown, meta = _front_matter_apart(text)
        source = located(text, markdown)

        # The work may outlast this build, and the next one replaces these.
        env, expander = self.env, self._expander
        outside = expander.outside_names(meta)

        def body() -> Work | None:
            alone = guards.stands_alone(env, markdown, outside)
            return (lambda _: expander.expand({}, source)) if alone else None

        if practice.is_drill(self._build, file.src_uri):
            expansions.start(state, None, lambda: practice.body)
        elif self._renders(meta) and self._build.delimiters.occur_in(markdown):
            expansions.start(state, (source, outside), body)

    def on_page_markdown(self, markdown: str, page: Page, config: MkDocsConfig, **_: Any) -> str:
        name = page.file.src_uri
        state = self._pages[name] = self._new_state(page.file)
        self._conversions.take_over(page)
        if not (self._expansions and self._expansions.is_late(name)):
            with contextlib.suppress(saves.Outdated):
                return self._expanded(state, markdown, page, config)
        self._pages[name] = self._new_state(page.file)
        self._late.add(name)
        return filling.STAND_IN.format(title=page.title)

    def _expanded(self, state: PageState, markdown: str, page: Page, config: MkDocsConfig) -> str:
        name = page.file.src_uri
        state.result.problems += map(Problem.of, loading.faults_of(self._build, page))
        self._guard.page = state if self._has_macros(page) else None
        if self._has_macros(page):
            unrun.check_front_matter(state, self._build.text_of(page.file), MACROS)
        with state.active():
            title = page.title
            body: str = super().on_page_markdown(markdown, page, config)
            if page.meta.get("title") == title:  # a theme may read either
                page.meta["title"] = page.title
            body = frame.frame(
                state, name, body, functools.partial(self._expander.expand, page.meta)
            )
            drill = practice.is_drill(self._build, name) and self._finished(None)
            body = f"{body}\n\n{drill or practice.body(state)}"
        if name == self._build.op_reference:
            return f"{body}\n\n{op_reference.outline(self._build)}"
        return f"{body}\n\n{self._glossary.entries()}" if name == glossary.PAGE else body

    def render(self, markdown: str, force_rendering: bool = False) -> str:
        """Replaces the base class's, which lets a page with a failed macro pass."""
        if not self._renders(self.page.meta, force_rendering):
            return markdown
        if not self._build.delimiters.occur_in(markdown):
            return markdown
        text = self._build.text_of(self.page.file)
        is_title = markdown == self.page.title != self.markdown
        source = located_title(text, markdown) if is_title else located(text, markdown)
        return self._finished(
            (source, self._expander.outside_names(self.page.meta))
        ) or self._expander.expand(self.page.meta, source)

    def on_page_content(self, html: str, *, page: Page, **_: Any) -> str:
        name = page.file.src_uri
        state = self._pages[name]
        self._guard.page = None
        if name in self._late:
            page.present_anchor_ids = None  # so that links to its sections are not reported
            return html
        if self._has_macros(page) and not state.result.problems:
            unrun.check_html(state, html, MACROS, self._glossary_text)
        if page.present_anchor_ids is not None:
            page.present_anchor_ids.update(state.result.ids)
        if not state.result.problems:
            notebooks.attach(state, html)
        if isinstance(self._build.path.stop_at(name), lessons.Lesson):
            html = frame.number_sections(state, html)
        self._names[page.url] = index.names_by_anchor(state.release(html))
        html = mathematics.typeset(state, html)
        if name != glossary.PAGE:
            html = self._glossary.link(state, html, self._recall)
        if problems := distinct([*self._shared_problems, *state.result.problems]):
            html = state.hold(render("problems", problems=problems)) + html
        return html

    def on_env(self, env: Any, *, config: MkDocsConfig, **_: Any) -> None:
        """Every page has been read, and none is written yet."""
        if self._serving:
            self._theming.take_over(env, config, self._nav)
        practice.publish_questions(self._build, self._pages)
        op_reference.fill(self._build, self._pages)
        self._course = practice.course_attribute(self._build)
        total = self._total = PageResult(problems=self._shared_problems)
        for state in self._pages.values():
            total.absorb(state.result)
        if problems := [*map(str, distinct(total.problems))]:
            report = "\n\n".join([f"Sublane found {counted(len(problems), 'problem')}.", *problems])
            if not self._serving:
                raise PluginError(report)
            log.error(report)
        if self._late and self._filling and self._expansions:
            home = {name for name in self._late if is_home(self._pages[name])}
            late = self._expansions.late
            self._filling.rebuild_for(late(self._late), late(home), len(self._pages) - 1)
            return
        for warning in dict.fromkeys(total.warnings):
            log.info(f"Warning: {warning}")  # a warning of MkDocs's own would stop a strict build
        log.info(tally.sentences(total))

    @event_priority(100)  # before a minifier drops the comments that stand for figures
    def on_post_page(self, output: str, *, page: Page, **_: Any) -> str:
        # Only now, after search has read the page.
        state = self._pages[page.file.src_uri]

        def whole() -> tuple[str, bool]:
            html = state.release(output)
            if borrows := excerpts.occur_in(html):
                html = excerpts.completed(state, html, self._pages.values())
            if self._course:
                html = practice.with_progress(state, html, self._course)
            return html, not borrows

        # The name of a piece of held HTML is its digest.
        key = output, [*state.result.held], self._course
        return self._recall.get(("whole", page.url), key, whole)

    @event_priority(-50)  # after search has written its index
    def on_post_build(self, config: MkDocsConfig) -> None:
        super().on_post_build(config)
        files = self._total.attachments | {tally.FILE: tally.as_json(self._total)}
        assets.write_attachments(files, Path(config.site_dir))
        index.improve_index(Path(config.site_dir), self._build, self._terms, self._names)
        self._close_unless_serving()

    @event_priority(-1000)  # no other plugin hears of the error once this has raised
    def on_build_error(self, *, error: Exception) -> None:
        self._close_unless_serving()
        ending.end_if_the_machines(error)

    def _close_unless_serving(self) -> None:
        if self._expansions:
            self._expansions.end_head_start()
        if not self._serving:
            self.on_shutdown()

    def _new_state(self, file: File) -> PageState:
        return PageState(self._build, self._shown(file.src_uri), file.url, file.src_uri)

    def _renders(self, meta: Mapping[str, Any], forced: bool = False) -> bool:
        chosen = meta.get("render_macros")
        return bool(self.config["render_by_default"] or forced if chosen is None else chosen)

    def _has_macros(self, page: Page) -> bool:
        return self._renders(page.meta, self.force_page_rendering(page.file.src_path))

    def _finished(self, identity: object) -> str | None:
        return self._expansions.finish(current_page(), identity) if self._expansions else None

    def _shown(self, source: str) -> str:
        return self._build.shown_source(source)
