import contextlib
import functools
import http.server
import os
import re
import shutil
import threading

import pytest
from playwright.sync_api import Error, expect, sync_playwright

import paths
from sites import Site

SUB_PATH = "/some/where/"
# Playwright matches a pattern itself, where a function would hold up each request for Python.
OUTSIDE = re.compile(r"^(?!http://127\.0\.0\.1:|file:)")
INDEX = re.compile(r"/search/search_index\.json$")
EMPTY_INDEX = {
    "config": {"lang": ["en"], "separator": " ", "pipeline": [], "fields": {}},
    "docs": [],
}
expect.set_options(timeout=30_000)  # a busy machine must not fail a test


class _Handler(http.server.SimpleHTTPRequestHandler):
    def translate_path(self, path):
        inside = path.startswith(SUB_PATH)
        return super().translate_path(path[len(SUB_PATH) - 1 :] if inside else "/missing")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def serve():
    """Serves a built site on loopback, under a sub-path, and gives its address."""
    with contextlib.ExitStack() as servers:

        @functools.cache
        def start(folder):
            handler = functools.partial(_Handler, directory=folder)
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
    names = ("chromium", "chromium-browser", "google-chrome")
    on_path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=on_path)
        except Error as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"NO CHROMIUM: {error.message}")
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Opens an address in a new profile. A script error or an outside request fails the test."""
    faults, contexts = [], []

    def keep_local(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def open_page(address, width=1440, searches=False, **options):
        context = browser.new_context(viewport={"width": width, "height": 900}, **options)
        contexts.append(context)
        context.route(OUTSIDE, keep_local)
        if not searches:  # or each page would spend a second on indexing the course
            context.route(INDEX, lambda route: route.fulfill(json=EMPTY_INDEX))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
