import http.server
import threading

import pytest

from harness.browser import Page

PREFIX = "/team/plan"


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with Page(tmp_path_factory.mktemp("downloads")) as page:
        yield page


@pytest.fixture
def page(browser):
    """Fails the test if the console has an error."""
    yield browser
    assert browser.browser.console_errors() == []


@pytest.fixture
def phone(page):
    page.emulate(width=360, height=640, scheme="dark")
    yield page
    page.emulate()


@pytest.fixture
def own_server(page, start_server):
    """Starts a server for one test. The page leaves it before it stops."""
    yield start_server
    page.leave()


class Relay(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy.flowing.wait()
        if proxy.own_status:
            status, headers, content = proxy.own_status, {"Content-Type": "text/html"}, b"<h1>Oh"
        else:
            reply = proxy.target.request(self.command, self.path.partition(PREFIX)[2] or "/none",
                                         body, dict(self.headers))
            status, headers, content = reply.status, reply.headers, reply.body
        self.send_response_only(status)
        for header in {**headers, "Connection": "close"}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET


class Proxy(http.server.ThreadingHTTPServer):
    """Serves `target` under a prefix. It can hang, or answer with a page of its own."""
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Relay)
        self.url = f"http://127.0.0.1:{self.server_port}{PREFIX}"
        self.target = self.own_status = None
        self.flowing = threading.Event()
        self.flowing.set()


@pytest.fixture
def proxy(page, start_server):
    with Proxy() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.flowing.set()
        page.leave()
        running.shutdown()
