"""The page in a real browser. `make test-browser` runs these."""

import os
import shutil

import numpy as np
import pytest

import sentifast as sf

pytestmark = pytest.mark.skipif("SENTIFAST_BROWSER" not in os.environ, reason="`make test-browser` runs these")

SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
MARKUP = "<img src=x onerror=alert`1`><script>alert`2`</script>"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which(os.environ["SENTIFAST_BROWSER"])
    assert path, "install Chromium, or name it with CHROMIUM="
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def report():
    random, n = np.random.default_rng(0), 600
    is_happy, things = random.random(n) < 0.7, random.choice(["battery", "screen", "speaker"], n)
    texts = [f"The {things[row]} is {'great' if is_happy[row] else 'awful'} {MARKUP} {'w' * row}" for row in range(n)]
    by = random.choice([MARKUP, "W" * 200, "مكبر الصوت", *map(str, range(20))], n)
    dates = np.datetime64("2023-01-01") + random.integers(700, size=n).astype("timedelta64[D]")
    ratings = np.where(is_happy ^ (random.random(n) < 0.1), 5, 1)
    return sf.report(texts, by, dates, ratings, ["battery", "screen", "speaker"], title=MARKUP)


@pytest.mark.parametrize("screen", SCREENS)
def test_the_page_fits_and_needs_nothing_else(browser, report, screen, tmp_path):
    report.save(path := tmp_path / "report.html")
    page, events = browser.new_page(viewport=SCREENS[screen], offline=True), []
    page.on("request", lambda request: request.url.startswith("data:") or events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
    page.goto(path.as_uri())

    assert page.inner_text("h1") == MARKUP
    for selector in (".headline", "#summary dl", "#aspects li q"):
        box = page.locator(selector).first.bounding_box()
        assert box["y"] + box["height"] <= SCREENS[screen]["height"], f"{selector} is below the first screen"
    assert page.eval_on_selector("#trend img", "image => image.naturalWidth") > 0

    group = page.locator(".group").first
    assert not group.locator("h3").first.is_visible()
    group.locator("summary").first.click()
    assert group.locator("h3").first.is_visible()
    page.eval_on_selector_all("details", "all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= SCREENS[screen]["width"]
    assert events == [path.as_uri()]


def test_a_notebook_keeps_its_own_styles(browser, report):
    page = browser.new_page(offline=True)
    page.set_content(f"<h1>Notebook</h1>{report._repr_html_()}")
    assert page.frame_locator("iframe").locator("#summary").is_visible()
    assert page.eval_on_selector("h1", "heading => getComputedStyle(heading).fontSize") == "32px"
