"""How long a report takes to open, and to draw a frame of its timeline, in headless Chromium."""

import os
import shutil
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

NEXT_FRAME = """() => new Promise(done => requestAnimationFrame(
    () => setTimeout(() => done(Number(document.querySelector("canvas").dataset.frameMs)))))"""


def measure(report: Path) -> tuple[float, list[float]]:
    """Seconds to the first frame, and each frame's milliseconds while zooming from the whole run to 1 ms and back."""
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"), args=quiet
        )
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        began = time.perf_counter()
        page.goto(f"{report.as_uri()}#timeline")
        page.wait_for_selector("canvas[data-frame-ms]")
        opened, frames = time.perf_counter() - began, []
        for key in "0" + "+" * 22 + "-" * 22:
            page.press("canvas", key)
            frames.append(float(page.evaluate(NEXT_FRAME)))
        browser.close()
    return opened, frames
