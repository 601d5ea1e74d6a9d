"""Uses the pages of visual.bats in one browser, and writes NAME.result for each check_NAME."""

import json
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from selenium.webdriver import Chrome, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from browser import PATIENCE_SECONDS, open_browser, press, save_picture, visit

SHORT = "demo.html#alderlake/history/bhb-short"
LONG = "demo.html#alderlake/history/bhb-long"
SCREENS = [(1024, 768), (1280, 720), (1366, 650), (1920, 1080)]
CELLS = json.loads(Path("demo.out").read_text(encoding="utf-8"))["cells"]


def same(got: Any, wanted: Any) -> None:
    assert got == wanted, f"got {got!r}, wanted {wanted!r}"


def has(whole: str, part: str) -> None:
    assert part in whole, f"{part!r} is not in {whole!r}"


def texts(browser: Chrome, selector: str) -> list[str]:
    """Only what is visible."""
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        ".map(e => (e.innerText ?? e.textContent).replace(/\\s+/g, ' ').trim())", selector)


def text(browser: Chrome, selector: str) -> str:
    return " | ".join(texts(browser, selector))


def wait_for(browser: Chrome, condition: Callable[[], object]) -> None:
    WebDriverWait(browser, PATIENCE_SECONDS, poll_frequency=0.02).until(lambda _: condition())


def go(browser: Chrome, key: str, view: str) -> None:
    press(browser, key)
    wait_for(browser, lambda: texts(browser, f"#view-{view}"))


def guest_part(browser: Chrome) -> int:
    bars = browser.find_elements(By.CSS_SELECTOR, "#register [data-lane=guest]")
    return sum(int(bar.get_attribute("data-count")) for bar in bars)


def step(browser: Chrome) -> int:
    return int(text(browser, "#position").split()[0])


def check_matrix(browser: Chrome) -> None:
    visit(browser, "demo.html")
    same([re.findall(r"STEERED|blocked|\d\.\d\d", cell) for cell in texts(browser, "#matrix a")],
         [[cell["verdict"].replace("steered", "STEERED"), f"{cell['advantage']:.2f}"]
          for cell in CELLS])
    browser.find_elements(By.CSS_SELECTOR, "#matrix a")[5].click()
    wait_for(browser, lambda: texts(browser, "#lanes"))
    has(text(browser, "#round-title"), "alderlake, history training, bhb-short")
    for lane in ["guest", "ring 0", "ring 3", "clear: 62"]:
        assert lane in texts(browser, "#lanes text"), lane


def check_machine(browser: Chrome) -> None:
    machine = json.loads(Path("demo.out").read_text(encoding="utf-8"))["this_machine"]
    visit(browser, "demo.html")
    has(text(browser, "#machine"), "No privilege boundary is crossed")
    same(text(browser, "#machine-summary"), machine["summary"])
    same([cell.split()[1].lower() for cell in texts(browser, "#machine span.verdict")],
         [cell["verdict"].replace("inconclusive", "unclear") for cell in machine["cells"]])


def check_keyboard(browser: Chrome) -> None:
    visit(browser, "demo.html")
    press(browser, Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.RIGHT)
    go(browser, Keys.ENTER, "round")
    has(text(browser, "#round-title"), "history training, bhb-long")
    press(browser, Keys.LEFT, Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    same(step(browser), 3)
    press(browser, Keys.PAGE_DOWN, Keys.RIGHT)
    has(text(browser, "#story"), "VM exit")
    press(browser, "p")
    wait_for(browser, lambda: "learns that" in text(browser, "#story"))
    has(text(browser, "#play"), "Play")
    press(browser, Keys.END)
    has(text(browser, "#story"), "reveal its bit: 1")
    wait_for(browser, lambda: browser.current_url.endswith(f"/bhb-long/1/{step(browser)}"))
    go(browser, Keys.ESCAPE, "matrix")
    has(browser.switch_to.active_element.get_attribute("href"), "history/bhb-long")
    go(browser, "3", "plot")
    press(browser, Keys.RIGHT, Keys.RIGHT)
    go(browser, Keys.ENTER, "round")
    has(text(browser, "#round-title"), "with counts")


def check_draining(browser: Chrome) -> None:
    visit(browser, f"{LONG}/1/exit")
    same(guest_part(browser), 194)
    press(browser, "f")
    start = guest_part(browser)
    for taken in range(1, 4):
        press(browser, Keys.RIGHT)
        same(guest_part(browser), start - taken)
        has(text(browser, "#source-name"), "hv/x86/bhb.asm:")
    press(browser, "v")
    same(guest_part(browser), 0)


def check_verdicts(browser: Chrome) -> None:
    """The rounds that are shown bear out what the JSON report says of each cell."""
    for cell in CELLS:
        visit(browser, f"demo.html#alderlake/{cell['training']}/{cell['defence']}/0/victim")
        left = cell["guest_branches_left"]
        assert left["min"] <= guest_part(browser) <= left["max"], cell
        for_zero = text(browser, "#predicted")
        press(browser, "b")
        same(text(browser, "#actual"), "neutral")
        steered = (for_zero, text(browser, "#predicted")) == ("T0", "T1")
        same(steered, cell["verdict"] == "steered")


def check_entries(browser: Chrome) -> None:
    visit(browser, f"{SHORT}/0/victim")
    has(text(browser, "[data-table=history] .found"), "→ T0 by ring 3")
    has(text(browser, "[data-table=address] .found"), "→ T1 by ring 3")
    has(text(browser, "#source .current"), "jmp [rdi]")
    visit(browser, "demo.html#alderlake/target/ibpb/1/exit")
    has(text(browser, "[data-table=address]"), "→ T1 by guest")
    press(browser, "f")
    has(text(browser, "#story"), "IBPB")
    same(texts(browser, "#entries tr"), [])


def check_plot(browser: Chrome) -> None:
    visit(browser, "demo.html#plot")
    points = [re.match(r"A clear of (\d+)\. .*: (\w+),", point.get_attribute("aria-label")).groups()
              for point in browser.find_elements(By.CSS_SELECTOR, "#plot a")]
    assert len(points) >= 10, points
    for length, verdict in points:
        if not 170 < int(length) < 194:
            same(verdict, "steered" if int(length) <= 170 else "blocked")
    assert "has no runs" not in text(browser, "#plot-note")
    visit(browser, "foreign.html#plot")
    has(text(browser, "#plot-note"), "no runs of history training at other loop counts")


def check_arm64(browser: Chrome) -> None:
    visit(browser, "arm.html#cortex-a72-r0/bse/loop/0/victim")
    same(text(browser, "#predicted"), "T0")
    same(guest_part(browser), 0)
    has(text(browser, "#source-name"), "arm64/victim_branch.S")
    has(text(browser, "#lanes text"), "guest | EL2 | EL0")
    has(text(browser, "#lanes text"), "left out")
    visit(browser, "arm.html#cortex-a72-r0/bse/firmware/1/flush")
    has(text(browser, "#story"), "The firmware's flush")
    go(browser, "3", "plot")
    has(text(browser, "#plot text"), "still steered at")
    assert len(texts(browser, "#plot a")) >= 6
    go(browser, "1", "matrix")
    has(text(browser, "#matrix-legend"), "no evidence")


def check_screens(browser: Chrome) -> None:
    for width, height in SCREENS:
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        visit(browser, f"{SHORT}/1/victim")
        same(browser.execute_script(
            "return [document.documentElement.scrollWidth, document.documentElement.scrollHeight]"),
            [width, height])


def check_foreign(browser: Chrome) -> None:
    visit(browser, "foreign.html#alderlake/history/bhb-short/1/flush")
    has(text(browser, "#source"), "not from the build")
    same(text(browser, "#source-name"), "")
    press(browser, "v")
    has(text(browser, "#source-name"), "victim_branch.asm")


def check_hostile(browser: Chrome) -> None:
    markup = Path("markup").read_text(encoding="utf-8").strip()
    visit(browser, "hostile.html#alderlake/history/bhb-short/1/victim")
    has(text(browser, "#source-name"), markup)
    has(text(browser, "#source"), f"<!--<script>{markup}")
    ElementTree.fromstring(save_picture(browser))
    go(browser, "4", "runs")
    has(text(browser, "#runs"), markup)
    same(browser.find_elements(By.TAG_NAME, "img"), [])
    visit(browser, f"hostile.html#{markup}/constructor/x")
    assert texts(browser, "#matrix a")


def check_bare(browser: Chrome) -> None:
    visit(browser, "bare.html#round")
    has(text(browser, "#matrix-legend"), "no experiment")
    has(text(browser, "#objection"), "objects to 1 run")
    go(browser, "3", "plot")
    has(text(browser, "#plot-note"), "nothing to plot")
    go(browser, "4", "runs")
    has(text(browser, "#runs"), "FAILED")


def check_quiet(browser: Chrome) -> None:
    """Comes last: it reads the logs of all the others."""
    same(browser.get_log("browser"), [])
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = {event["params"]["request"]["url"] for event in events
             if event["method"] == "Network.requestWillBeSent"}
    pages = {page.resolve().as_uri() for page in Path().glob("*.html")}
    same({url for url in asked if not url.startswith("data:")}, pages)


def main() -> None:
    with open_browser() as browser:
        for name, check in globals().items():
            if not name.startswith("check_"):
                continue
            try:
                check(browser)
                result = "passed"
            except Exception:  # the test that asks for this result reports it
                result = traceback.format_exc()
            Path(f"{name.removeprefix('check_')}.result").write_text(result, encoding="utf-8")


main()
