import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from commands import FIXTURE, HOSTILE, run, spawn, write
from kotlin_ports import FAULTS, plant

pytestmark = pytest.mark.toolchain


def chromium():
    """The one on PATH. Without one: Debian's where we may install it, else Playwright's own (None)."""
    if not shutil.which("chromium"):
        if shutil.which("apt-get") and os.geteuid() == 0:
            spawn("apt-get", "update")
            spawn("apt-get", "install", "--yes", "chromium", env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
        else:
            spawn(sys.executable, "-m", "playwright", "install", "chromium")
    return shutil.which("chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=chromium(), args=quiet)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("html")
    port = plant(folder / "port", FAULTS["threshold-inclusive"])
    run("verify", "--port", port, "--target", "jvm", "--html", folder / "report.html", status=1)
    return (folder / "report.html").as_uri()


def test_the_page_leads_with_the_verdict_and_explains_each_failure(browser, report):
    page = browser.new_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report)
    assert requests == [report]
    assert page.inner_text("h1") == "FAILED"
    assert "behaves like: the threshold uses >=" in page.inner_text("header")
    assert "Kotlin 2." in page.inner_text("header")
    assert "failed" in page.locator(".matrix td").first.inner_text()
    first = page.locator(".case").first
    assert "threshold-is-strict" in first.inner_text()
    assert "0.5 <= 0.5" in first.inner_text()
    assert first.locator(".heat td").all_inner_texts() == ["1", "0", "0", "1"]
    assert len(set(first.locator(".heat td").evaluate_all("c => c.map(e => getComputedStyle(e).backgroundColor)"))) == 2
    assert "the threshold uses >=" in first.locator(".faults li").all_text_contents()


def test_the_filter_narrows_the_cases(browser, report):
    page = browser.new_page()
    page.goto(report)
    page.fill("#filter", "FAILED threshold-literal")
    assert page.locator(".case:visible").count() == 3
    assert page.inner_text("#shown").startswith("3 of ")


def test_it_fits_a_phone_in_light_and_dark(browser, report):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = browser.new_page(viewport={"width": 360, "height": 740}, color_scheme=scheme)
        page.goto(report)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_hostile_text_stays_text(browser):
    quoted = json.dumps(HOSTILE, ensure_ascii=False)
    write("mine.yaml", FIXTURE.replace("my-case", quoted).replace("A test of mine.", quoted).replace("1.0", "0.5"))
    run("verify", "--target", "jvm", "--fixtures", "mine.yaml", "--html", "report.html", status=1)
    page = browser.new_page()
    page.goto(Path("report.html").absolute().as_uri())
    assert page.locator("script").count() == 1
    assert page.text_content(".why") == page.text_content(".case summary code") == HOSTILE
