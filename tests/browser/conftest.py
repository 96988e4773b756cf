import pytest

from harness.browser import Page


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with Page(tmp_path_factory.mktemp("downloads")) as page:
        yield page


@pytest.fixture
def page(browser):
    """Fails the test if the console has more than the browser's own line for a refusal."""
    yield browser
    assert browser.console_errors() == []
    browser.reset()
