"""The .html page in a real browser: Chromium, or Firefox if TEST_BROWSER=firefox."""

import itertools
import json
import os
import shutil
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest

DESKTOP, PHONE, SIDEWAYS = (1100, 700), (360, 740), (667, 331)
# WebDriver's codes. Shift stays down until the end of the keys that it is sent with.
ENTER, TAB, ESCAPE, SHIFT, LEFT, UP, RIGHT, DOWN = "\ue007\ue004\ue00c\ue008\ue012\ue013\ue014\ue015"


def installed(*names):
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(f"Install {names[0]}.")
    return path


class Chromium:
    FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    FLAGS += " disable-sync disable-dev-shm-usage force-prefers-reduced-motion"

    def __init__(self):
        program = installed(os.environ.get("CHROME_BIN", "chromium"), "chromium-browser", "google-chrome")
        driver = installed("chromedriver")  # Given a driver, Selenium downloads nothing.
        from selenium import webdriver

        options = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in [*self.FLAGS.split(), "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
            options.add_argument(f"--{flag}")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(driver))

    def load(self, address, size, colours):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size != DESKTOP}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        name, value = ("forced-colors", "active") if colours == "forced" else ("prefers-color-scheme", colours)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": name, "value": value}]})
        self.driver.get(address)

    def take_errors(self):
        """Those of the script, and whatever the policy had to block."""
        return self.driver.get_log("browser")


class Firefox:
    def __init__(self):
        program, driver = installed("firefox", "firefox-esr"), installed("geckodriver")
        from selenium import webdriver

        options = webdriver.FirefoxOptions()
        options.binary_location, options.enable_bidi = program, True
        options.add_argument("--headless")
        options.set_preference("network.proxy.type", 0)
        options.set_preference("network.dns.disabled", True)
        options.set_preference("ui.prefersReducedMotion", 1)
        # Only the browser's own settings can change its colours.
        self.driver = webdriver.Firefox(
            options, webdriver.FirefoxService(driver, service_args=["--allow-system-access"])
        )
        self.errors = []
        self.driver.script.add_javascript_error_handler(self.errors.append)

    def load(self, address, size, colours):
        tab = self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=tab, viewport={"width": size[0], "height": size[1]})
        settings = {
            "layout.css.prefers-color-scheme.content-override": 0 if colours == "dark" else 1,
            "browser.display.document_color_use": 2 if colours == "forced" else 1,
        }
        with self.driver.context("chrome"):
            for name, value in settings.items():
                self.driver.execute_script("Services.prefs.setIntPref(...arguments)", name, value)
        # `get` would not wait if only the text between "?" and "#" is new.
        self.driver.browsing_context.navigate(context=tab, url=address, wait="complete")

    def take_errors(self):
        return [self.errors.pop() for _ in range(len(self.errors))]


def start_browser():
    return {"chromium": Chromium, "firefox": Firefox}[os.environ.get("TEST_BROWSER", "chromium")]()


def middle(box):
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def _move_to(place):
    return {"type": "pointerMove", "x": round(place[0]), "y": round(place[1]), "duration": 0}


_DOWN, _UP = {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}


class Page:
    """What a visitor can do and see. Each step waits for the drawing that follows it."""

    visits = itertools.count()  # In the address, so that an open page is loaded afresh.

    def __init__(self, browser):
        self.browser, self.driver, self.run = browser, browser.driver, browser.driver.execute_script

    def open(self, path, query="", size=DESKTOP, colours="light"):
        self.browser.load(f"{Path(path).absolute().as_uri()}?{next(self.visits)}#q={quote(query)}", size, colours)
        self.settle()

    def settle(self):
        self.run("return new Promise((done) => setTimeout(() => requestAnimationFrame(() => setTimeout(done))))")

    def type(self, text):
        self.run("query.focus(); query.select(); document.execCommand('insertText', false, arguments[0])", text)

    def ask(self, text):
        self.step(f"query.focus(); query.value = {json.dumps(text)}; search.requestSubmit()")

    def step(self, script):
        """Do something that changes the address."""
        self.run(f"return new Promise((done) => {{ onhashchange = () => requestAnimationFrame(done); {script} }})")

    def press(self, keys):
        self.driver.switch_to.active_element.send_keys(keys)
        self.settle()

    def point(self, kind, *tracks):
        """Each track is what one mouse or finger does. Releasing them ends a series of clicks."""
        pointer = {"type": "pointer", "parameters": {"pointerType": kind}}
        pointers = [{**pointer, "id": f"{kind}{n}", "actions": track} for n, track in enumerate(tracks)]
        self.driver.execute("actions", {"actions": pointers})
        self.driver.execute("clearActionState")
        self.settle()

    def click(self, selector, kind="mouse"):
        self.point(kind, [_move_to(middle(self.boxes(selector)[0])), _DOWN, _UP])

    def double_click(self, selector):
        """The second click is scripted, since on a busy machine a real one comes too late to count as the second."""
        x, y = middle(self.boxes(selector)[0]).tolist()
        self.click(selector)
        second = {"detail": 2, "clientX": x, "clientY": y, "bubbles": True, "cancelable": True}
        self.run(f"document.elementFromPoint({x}, {y}).dispatchEvent(new MouseEvent('click', arguments[0]))", second)
        self.settle()

    def drag(self, *ways, kind="mouse"):
        self.point(kind, *([_move_to(start), _DOWN, _move_to(end), _UP] for start, end in ways))

    def turn_wheel(self, place, pixels):
        turn = {**_move_to(place), "type": "scroll", "deltaX": 0, "deltaY": pixels}
        self.driver.execute("actions", {"actions": [{"type": "wheel", "id": "wheel", "actions": [turn]}]})
        self.settle()

    def each(self, selector, expression):
        return self.run(f"return [...document.querySelectorAll(arguments[0])].map((it) => {expression})", selector)

    def texts(self, selector):
        return [text for text in self.each(selector, "it.checkVisibility() && it.textContent") if text]

    def boxes(self, selector):
        return self.each(selector, "it.getBoundingClientRect().toJSON()")

    def places(self):
        boxes = self.boxes("#labels span")
        return {word: np.array([box["x"] + box["width"] / 2, box["bottom"]]) for word, box in zip(self.labels(), boxes)}

    def labels(self, kind=""):
        return self.texts(f"#labels span{kind}")

    def style(self, selector, name):
        return self.each(selector, f"getComputedStyle(it).{name}")[0]

    def assert_labels_are_apart(self):
        boxes, (frame,) = self.boxes("#labels span"), self.boxes("#map")
        assert boxes
        for a, b in itertools.combinations(boxes, 2):
            assert a["right"] <= b["x"] or b["right"] <= a["x"] or a["bottom"] <= b["y"] or b["bottom"] <= a["y"]
        for start, end in ("x", "right"), ("y", "bottom"):
            assert all(frame[start] - 0.1 <= box[start] and box[end] <= frame[end] + 0.6 for box in boxes)
