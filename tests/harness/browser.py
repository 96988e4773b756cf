"""The dashboard in a headless browser: Chromium, or Firefox with FEDPLAN_BROWSER=firefox."""
import json
import os
import shlex
import subprocess
from urllib.parse import urlencode

from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from .drivers import DESKTOP, Chromium, Firefox
from .server import PATIENCE_S, environment, wait_until


class Page:
    """Fields are named by their control's id, which is a JSON Pointer."""

    def __init__(self, downloads):
        self.downloads = downloads
        kind = {"chromium": Chromium, "firefox": Firefox}[os.getenv("FEDPLAN_BROWSER", "chromium")]
        self.browser = kind(downloads)
        self.driver = self.browser.driver
        self.driver.set_script_timeout(PATIENCE_S)
        self.emulate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def emulate(self, width=DESKTOP["width"], height=DESKTOP["height"], scheme="light"):
        self.browser.emulate(width, height, scheme)

    def leave(self):
        """What is opened next has nothing but its link to go by."""
        self.run("try { sessionStorage.clear() } catch {}")
        self.driver.get("about:blank")

    def visit(self, link):
        """Within one server's page only the fragment changes, which saves loading the page."""
        self.run("document.querySelector('.answer')?.remove()")
        self.driver.get(link)
        self.settle()

    def open(self, url, view, inputs=()):
        """An input that starts with a slash is the view's own. Others are whole keys."""
        typed = {view + key if key.startswith("/") else key: value
                 for key, value in dict(inputs).items()}
        self.visit(f"{url}/#{urlencode({'view': view, 'v': 3, **typed})}&end")

    def reload(self):
        self.driver.refresh()
        self.settle()

    def settle(self):
        self.wait_for("[aria-busy=false]")

    def wait_for(self, selector):
        """Waits in the page, since asking again and again would take the server's CPU."""
        self.run("return new Promise((resolve) => {"
                 "  const check = () => document.querySelector(arguments[0])"
                 "    && resolve(observer.disconnect());"
                 "  const observer = new MutationObserver(check);"
                 "  observer.observe(document, {subtree: true, attributes: true});"
                 "  check()})", selector)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def field(self, pointer):
        return self.driver.find_element("id", pointer)

    def value(self, pointer):
        return self.field(pointer).get_property("value")

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map((each) => each.textContent)", selector)

    def text(self, selector):
        return "".join(self.texts(selector)[:1])

    def below(self, pointer):
        """The notes and remarks under a field."""
        return self.run("const below = document.getElementById(arguments[0])"
                        "  .getAttribute('aria-describedby');"
                        "return document.getElementById(below).textContent", pointer)

    def figures(self):
        return dict(self.run("return [...document.querySelectorAll('.figures dt')]"
                             ".map((dt) => [dt.textContent, dt.nextSibling.firstChild.data])"))

    def drawing(self):
        return self.run("return [...document.querySelectorAll('figure svg')]"
                        ".map((each) => each.innerHTML).join()")

    def in_view(self, selector):
        """Whether it is on the screen, with nothing over it."""
        return self.run("const element = document.querySelector(arguments[0]);"
                        "const {x, y, width, height} = element.getBoundingClientRect();"
                        "return element.contains("
                        "  document.elementFromPoint(x + width / 2, y + height / 2))", selector)

    def enter(self, pointer, value):
        control = self.field(pointer)
        if control.tag_name == "select":
            Select(control).select_by_value(value)
        else:
            self.run("arguments[0].focus(); arguments[0].select()", control)
            control.send_keys(value or Keys.DELETE)
        self.settle()

    def tick(self, pointer):
        self.run("arguments[0].scrollIntoView({block: 'center'})", self.field(pointer))
        self.field(pointer).click()
        self.settle()

    def paste(self, pointer, text):
        self.field(pointer).send_keys(Keys.CONTROL + "a")
        before = self.value(pointer)
        self.paste_at_focus(text)
        wait_until(lambda: self.value(pointer) != before)
        self.settle()

    def paste_at_focus(self, text):
        """Through the clipboard, with a table in HTML beside the text, as spreadsheets copy."""
        rows = "".join("<tr><td>" + line.replace("\t", "<td>") for line in text.splitlines())
        self.run("const parts = Object.entries(arguments[0])"
                 "  .map(([type, text]) => [type, new Blob([text], {type})]);"
                 "return navigator.clipboard.write([new ClipboardItem(Object.fromEntries(parts))])",
                 {"text/plain": text, "text/html": f"<table>{rows}</table>"})
        self.driver.switch_to.active_element.send_keys(Keys.CONTROL + "v")

    def drop(self, content, pointer=None):
        """Drops a file of text or bytes on a field, or else on the page."""
        self.run("const [content, id] = arguments, dataTransfer = new DataTransfer();"
                 "const part = Array.isArray(content) ? new Uint8Array(content) : content;"
                 "dataTransfer.items.add(new File([part], 'dropped.txt'));"
                 "document.getElementById('notice').hidden = true;"
                 "const drop = new Event('drop', {bubbles: true});"
                 "(document.getElementById(id) ?? document.body)"
                 "  .dispatchEvent(Object.assign(drop, {dataTransfer}))",
                 content if isinstance(content, str) else list(content), pointer)
        self.wait_for("#notice:not([hidden])")
        self.settle()

    def press(self, label, settle=True):
        control = self.driver.find_element(
            "xpath", f'//*[self::a or self::button or self::summary][.="{label}"]')
        self.run("arguments[0].scrollIntoView({block: 'center'})", control)
        control.click()
        if settle:
            self.settle()

    def copied(self, label):
        self.run("return navigator.clipboard.writeText('')")
        self.press(label)
        return wait_until(lambda: self.run("return navigator.clipboard.readText()"))

    def downloaded(self, name, label="Download the table"):
        path = self.downloads / name
        path.unlink(missing_ok=True)
        self.press(label)
        return wait_until(lambda: path.exists() and path.read_text())

    def request(self):
        """The body of the first command that "Copy as curl" gives."""
        command = self.copied("Copy as curl")
        if "<<'END'" in command:
            return json.loads(command.splitlines()[1])
        words = shlex.split(command)
        return json.loads(words[words.index("-d") + 1])

    def remarks(self):
        """The answer's warnings and notes, as one text."""
        return self.text("#remarks")

    def invalid(self):
        return self.run("return [...document.querySelectorAll('[aria-invalid]')].map(({id}) => id)")

    def workload(self):
        """Each value of the workload's card, with its source."""
        return dict(self.run("return [...document.querySelectorAll('.workload dt')].map((dt) =>"
                             "  [dt.textContent, [...dt.nextSibling.childNodes]"
                             "    .map((each) => each.textContent).join(', ')])"))

    def curl_replies(self, **settings):
        """Runs what "Copy as curl" gives, in the folder of downloads."""
        printed = subprocess.check_output(
            ["bash"], input=self.copied("Copy as curl"), text=True, cwd=self.downloads,
            env=environment(no_proxy="*", **settings))
        return [json.loads(line) for line in printed.splitlines()]
