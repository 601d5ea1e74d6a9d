"""Headless Chromium, for the visual replay's tests and its picture."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE_SECONDS = 60

# Without most of these, the browser itself would go to the network.
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]


@contextmanager
def open_browser() -> Iterator[webdriver.Chrome]:
    driver = shutil.which("chromedriver") or sys.exit("Install the package chromium-driver.")
    options = webdriver.ChromeOptions()
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)  # type: ignore[no-untyped-call]
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as browser:
        yield browser


def visit(browser: webdriver.Chrome, link: str) -> None:
    """Loads FILE or FILE#PLACE afresh."""
    file, _, place = link.partition("#")
    browser.get("about:blank")
    browser.get(f"{Path(file).resolve().as_uri()}#{place}")


def press(browser: webdriver.Chrome, *keys: str) -> None:
    for key in keys:
        actions = webdriver.ActionChains(browser, duration=0)  # type: ignore[no-untyped-call]
        actions.send_keys(key).perform()  # type: ignore[no-untyped-call]


def save_picture(browser: webdriver.Chrome) -> str:
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "airlock-round.svg")
        browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                {"behavior": "allow", "downloadPath": folder})
        press(browser, "s")
        WebDriverWait(browser, PATIENCE_SECONDS, poll_frequency=0.05).until(
            lambda _: saved.exists() and saved.stat().st_size > 0, "the page saved no picture")
        return saved.read_text(encoding="utf-8")
