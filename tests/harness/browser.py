"""The dashboard in headless Chromium."""
import os
from urllib.parse import urlencode

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from .server import wait_until

FLAGS = ["--headless=new", "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--no-proxy-server", "--hide-scrollbars",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Page:
    def __init__(self, downloads):
        self.downloads = downloads
        options = webdriver.ChromeOptions()
        # Chromium's sandbox refuses to run as root.
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
        self.command("Browser.grantPermissions",
                     permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self.reset()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def command(self, name, **arguments):
        return self.driver.execute_cdp_cmd(name, arguments)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def emulate(self, width=1280, height=900, scheme="light"):
        self.command("Emulation.setDeviceMetricsOverride",
                     width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.command("Emulation.setEmulatedMedia",
                     features=[{"name": "prefers-color-scheme", "value": scheme}])

    def reset(self):
        self.driver.get("about:blank")
        self.emulate()

    def open(self, url, view, inputs=()):
        typed = {view + pointer: value for pointer, value in dict(inputs).items()}
        self.driver.get(f"{url}/#{urlencode({'view': view, **typed})}")
        self.settle()

    def settle(self):
        wait_until(lambda: self.run("return !!document.querySelector('[aria-busy=false]')"))
        self.run("return new Promise(requestAnimationFrame)")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0])?.textContent ?? ''", selector)

    def drawing(self):
        return self.run("return [...document.querySelectorAll('figure svg')]"
                        ".map((each) => each.innerHTML).join()")

    def enter(self, pointer, value):
        control = self.driver.find_element("id", pointer)
        if control.tag_name == "select":
            Select(control).select_by_value(value)
        else:
            control.send_keys(Keys.CONTROL + "a" + Keys.NULL, value or Keys.DELETE)
        self.settle()

    def press(self, label):
        self.driver.find_element("xpath", f'//*[self::a or self::button][.="{label}"]').click()

    def console_errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")
                if not (entry["source"] == "network" and "status of 4" in entry["message"]
                        and "status of 404" not in entry["message"])]
