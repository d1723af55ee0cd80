"""Reading the HTML pages, as text and in Chromium."""

import re
from html import unescape

CUT_OFF = """[...document.querySelectorAll('table, svg')]
    .filter(part => part.getBoundingClientRect().right > part.parentElement.getBoundingClientRect().right + 1).length"""


def text_in(html):
    html = re.sub(r"<(script|style)>.*?</\1>", "", html, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def check_in_browser(browser, path):
    page, complaints, requests = browser.new_page(offline=True), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := path.as_uri())
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details:not([open]), main script, main b, main i").count() == 0
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("dispatchEvent(new Event('resize'))")
        assert page.evaluate("document.documentElement.scrollWidth") <= width and page.evaluate(CUT_OFF) == 0
    # Paper does not scroll, so every table must fit between the margins of A4.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 703
    assert not complaints
    assert [url for url in requests if not url.startswith("data:")] == [address]
    page.close()
