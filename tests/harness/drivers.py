"""Starts a headless Chromium or Firefox, and does what each of them does in its own way."""
import os
import shutil

from selenium import webdriver

DESKTOP = {"width": 1280, "height": 900}


class Chromium:
    FLAGS = ["--headless=new", "--disable-background-networking", "--disable-component-update",
             "--disable-dev-shm-usage", "--no-proxy-server", "--hide-scrollbars",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        # Chromium's sandbox refuses to run as root.
        for flag in self.FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = webdriver.chrome.service.Service("/usr/bin/chromedriver")
        self.driver = webdriver.Chrome(service=service, options=options)
        self.command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
        self.command("Browser.grantPermissions",
                     permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])

    def command(self, name, **arguments):
        self.driver.execute_cdp_cmd(name, arguments)

    def emulate(self, width, height, scheme):
        self.command("Emulation.setDeviceMetricsOverride",
                     width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.command("Emulation.setEmulatedMedia",
                     features=[{"name": "prefers-color-scheme", "value": scheme}])

    def console_errors(self):
        """All but the browser's own line for a request that was refused."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if not (entry["source"] == "network" and "status of" in entry["message"]
                        and "status of 404" not in entry["message"])]


class Firefox:
    """It calls its maker's servers, so run it under tests/real/on-loopback."""

    def __init__(self, downloads):
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        for name, value in {"browser.download.folderList": 2,
                            "browser.download.dir": str(downloads),
                            "browser.download.alwaysOpenPanel": False,
                            "dom.events.testing.asyncClipboard": True,
                            "network.proxy.type": 0,
                            "ui.useOverlayScrollbars": 1}.items():
            options.set_preference(name, value)
        service = webdriver.firefox.service.Service(
            shutil.which("geckodriver"), log_path=os.devnull,
            service_args=["--allow-system-access"])
        self.driver = webdriver.Firefox(service=service, options=options)

    def in_browser(self, script, *arguments):
        """Runs a script in the browser's own window, around the page."""
        with self.driver.context(self.driver.CONTEXT_CHROME):
            return self.driver.execute_script(script, *arguments)

    def emulate(self, width, height, scheme):
        # The window cannot be as narrow as a phone, but the page's frame in it can.
        self.driver.set_window_size(DESKTOP["width"] + 100, DESKTOP["height"] + 200)
        self.in_browser("const [width, height, scheme] = arguments, tab = gBrowser.selectedBrowser;"
                        "tab.style.maxWidth = `${width}px`; tab.style.maxHeight = `${height}px`;"
                        "tab.browsingContext.prefersColorSchemeOverride = scheme",
                        width, height, scheme)

    def console_errors(self):
        messages = self.in_browser("const messages = Services.console.getMessageArray();"
                                   "Services.console.reset();"
                                   "return messages.map(String)")
        return [message for message in messages
                if message.startswith("[JavaScript Error") and 'file: "http' in message]
