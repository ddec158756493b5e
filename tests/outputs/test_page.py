"""report --html, in headless Chromium."""

import base64
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from polling import wait_for

PAINTED = """return [...document.querySelectorAll('canvas')].map(canvas => {
    const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
    return pixels.some((red, at) => at % 4 == 0 && pixels[at + 2] - red > 100);
})"""


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "no-first-run", "disable-background-networking",
                 "disable-component-update", *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def open_page(browser, jobeff, tmp_path):
    def open_(*options, width=1200):
        (tmp_path / "page.html").write_text(jobeff("report", "--html", *options))
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        browser.get((tmp_path / "page.html").as_uri())
        assert browser.get_log("browser") == []
        return browser
    return open_


def texts(page, selector):
    return [element.get_attribute("textContent")
            for element in page.find_elements(By.CSS_SELECTOR, selector)]


def test_it_has_figures_charts_and_findings_and_fetches_nothing(open_page):
    page = open_page()
    assert texts(page, "dd")[:2] == ["240", "7,572"]
    wait_for("five painted charts", lambda: page.execute_script(PAINTED) == [True] * 5, timeout=10)
    assert "#SBATCH --ntasks=1" in texts(page, ".findings pre")[0]
    assert "What was not measured" in texts(page, "h2")
    assert page.execute_script("return performance.getEntriesByType('resource')") == []


def test_user_text_stays_text(open_page):
    page = open_page("--where", "name~'<img'")
    assert page.find_elements(By.TAG_NAME, "img") == []
    assert page.title == "Job efficiency report"
    for place in ("header p", ".scroll tbody th", ".findings h3"):
        assert "<img" in texts(page, place)[0]


def test_tables_sort_by_value(open_page):
    page = open_page("--by", "user")
    page.find_element(By.XPATH, "//button[.='Cores used']").click()
    assert texts(page, ".scroll tbody th")[:2] == ["user1", "user2"]
    page.find_element(By.XPATH, "//button[.='Cores used']").click()
    assert texts(page, ".scroll tbody th")[-1] == "user1"


def test_it_fits_a_phone(open_page):
    assert open_page(width=360).execute_script("return document.documentElement.scrollWidth") <= 360


def test_it_prints_whole_tables(open_page):
    page = open_page()
    assert base64.b64decode(page.print_page()).startswith(b"%PDF")
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    hidden = page.execute_script("const box = document.querySelector('.scroll');"
                                 "return box.scrollHeight - box.clientHeight")
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert hidden <= 1


def test_a_window_without_jobs_is_still_a_page(open_page):
    assert texts(open_page("-S", "2020-01-01", "-E", "2020-02-01"), "dd")[0] == "0"
