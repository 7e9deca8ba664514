import contextlib
import functools
import http.server
import json
import os
import shutil
import threading

import pytest
from playwright.sync_api import Error, expect, sync_playwright

import paths
from sites import Site

SUB_PATH = "/some/where/"
LOCAL = ("http://127.0.0.1:", "file:", "blob:", "data:")
# The browser itself reaches no other host. A route of Playwright's would turn off its cache.
NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# The first is the one that Playwright would install, and takes the least time over a page.
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
EMPTY_INDEX = {
    "config": {"lang": ["en"], "separator": " ", "pipeline": [], "fields": {}},
    "docs": [],
}
expect.set_options(timeout=30_000)  # a busy machine must not fail a test


class _Handler(http.server.SimpleHTTPRequestHandler):
    def translate_path(self, path):
        inside = path.startswith(SUB_PATH)
        return super().translate_path(path[len(SUB_PATH) - 1 :] if inside else "/missing")

    def end_headers(self):
        if "/assets/" in self.path:  # a test may rebuild its pages, so those are not kept
            self.send_header("Cache-Control", "max-age=600")
        super().end_headers()

    def log_message(self, *_):
        pass


class _HandlerWithoutSearch(_Handler):
    """With the real index, each page would spend a second on indexing the course."""

    def do_GET(self):
        if not self.path.endswith("/search/search_index.json"):
            return super().do_GET()
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(json.dumps(EMPTY_INDEX).encode())


@pytest.fixture(scope="session")
def serve():
    """Serves a built site on loopback, under a sub-path, and gives its address."""
    with contextlib.ExitStack() as servers:

        @functools.cache
        def start(folder, searches=False):
            kind = _Handler if searches else _HandlerWithoutSearch
            handler = functools.partial(kind, directory=folder)
            server = servers.enter_context(
                http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
            )
            threading.Thread(target=server.serve_forever, daemon=True).start()
            servers.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}{SUB_PATH}"

        yield start


@pytest.fixture(scope="session")
def root(tmp_path_factory, session, serve):
    """The address of a minimal site with a small path."""
    return serve(paths.write_course(Site(tmp_path_factory.mktemp("path"), session)).build().output)


@pytest.fixture(scope="session")
def browser():
    on_path = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=on_path, args=[NO_OTHER_HOST])
        except Error as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"NO CHROMIUM: {error.message}")
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Opens an address in a new profile. A script error or an outside request fails the test."""
    faults, contexts = [], []

    def note_if_outside(request):
        if not request.url.startswith(LOCAL):
            faults.append(f"outside request: {request.url}")

    def open_page(address, width=1440, **options):
        context = browser.new_context(viewport={"width": width, "height": 900}, **options)
        contexts.append(context)
        context.on("request", note_if_outside)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
