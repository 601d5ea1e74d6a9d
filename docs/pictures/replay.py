#!/usr/bin/python3 -B
"""Usage: replay.py PAGE#PLACE. Prints that place of a visual replay as SVG."""

import sys

from selenium.webdriver.common.by import By

from browser import open_browser, save_picture, visit

if len(sys.argv) != 2:
    sys.exit(__doc__)
with open_browser() as browser:
    visit(browser, sys.argv[1])
    if not any(lanes.is_displayed() for lanes in browser.find_elements(By.ID, "lanes")):
        sys.exit(f"{sys.argv[1]} names no round of a visual replay.")
    sys.stdout.buffer.write(save_picture(browser).encode())
