"""Reads the course from MkDocs's files, before any page is built."""

import re
from collections.abc import Iterator

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from sublane.course import labs, lessons
from sublane.course.front_matter import read_front_matter
from sublane.course.glossary import Term, load_glossary
from sublane.course.yamlfile import decode
from sublane.errors import FileError, unknown
from sublane.site.build import OWN_ANCHORS, Build, per_page
from sublane.site.delimiters import Delimiters
from sublane.site.learning import glossary
from sublane.site.templating.literals import with_code_hidden

_HEADING_ID = re.compile(r"^#+ .*\{:? *#([\w-]+)[^}\n]*\}", re.MULTILINE)


def decode_pages(build: Build) -> None:
    """MkDocs would stop at a file that is not UTF-8, and name no line."""
    for file in build.files.documentation_pages():
        try:
            content = file.content_bytes
            if (text := decode(content, build.shown_source(file.src_uri))).encode() != content:
                file.content_string = text
            build.keep_text(file, text)
        except FileError as fault:
            build.problems.append(fault)
            file.content_string = ""


def take_glossary(build: Build, config: MkDocsConfig) -> tuple[list[Term], str]:
    """Its terms and its text. The site gets its page in place of its file."""
    files = build.files
    if (source := files.get_file_from_path(glossary.SOURCE)) is None:
        return [], ""
    files.remove(source)
    if files.get_file_from_path(glossary.PAGE) is None:
        inclusion = InclusionLevel.NOT_IN_NAV if config.nav else InclusionLevel.INCLUDED
        page = File.generated(config, glossary.PAGE, content="# Glossary\n", inclusion=inclusion)
        files.append(page)
    content, name = source.content_bytes, build.shown_source(glossary.SOURCE)
    try:
        return load_glossary(content, name, build.most_file_bytes), decode(content, name)
    except FileError as fault:
        build.problems.append(fault)
        return [], ""


def load_path(build: Build, nav: Navigation) -> lessons.Path:
    pages = {page.file.src_uri: page.file for page in nav.pages}
    texts = {name: build.text_of(file) for name, file in pages.items() if lessons.on_path(name)}
    path = lessons.load_path(texts, build.shown_source(""))
    for file in build.files.documentation_pages():
        name, shown = file.src_uri, build.shown_source(file.src_uri)
        try:
            if lessons.on_path(name) and name not in pages:
                message = "This page is not in `nav`, which sets the order of the path."
                raise FileError(shown, 1, f"{message} Add it there.")
            if labs.LAB_PAGE.fullmatch(name) and path.chapters:
                lab = labs.load_lab(build.docs / name, build.text_of(file), shown)
                chapters = {chapter.id: chapter for chapter in path.chapters}
                if lab.chapter.text not in chapters:
                    problem = unknown("chapter", lab.chapter.text, chapters)
                    raise FileError(shown, lab.chapter.line, str(problem))
                chapters[lab.chapter.text].labs.append(lab)
        except FileError as fault:
            path.faults[name] = fault
    return path


def faults_of(build: Build, page: Page) -> Iterator[FileError]:
    """What is wrong with a page before any macro runs, and what MkDocs would let pass."""
    name, text = page.file.src_uri, build.text_of(page.file)
    shown = build.shown_source(name)
    if fault := build.path.faults.get(name):
        yield fault
    elif text.startswith("---\n") and not page.meta:
        try:
            read_front_matter(text, shown)
        except FileError as broken:
            yield broken
    is_lesson = isinstance(build.path.stop_at(name), lessons.Lesson)
    taken = dict.fromkeys(OWN_ANCHORS if is_lesson else (), "in the lesson's frame")
    for id, line in _heading_ids(text, build.delimiters):
        if id in taken:
            yield FileError(shown, line, f"The id {id!r} is already {taken[id]}. Choose another.")
        taken.setdefault(id, f"on line {line}")


@per_page
def _heading_ids(text: str, delimiters: Delimiters) -> list[tuple[str, int]]:
    headings = _HEADING_ID.finditer(with_code_hidden(text, delimiters))
    return [(heading[1], text.count("\n", 0, heading.start()) + 1) for heading in headings]
