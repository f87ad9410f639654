"""The charts and the dashboard, in headless Chromium."""

import functools
import http.server
import json
import os
import shutil
import threading
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import ROOT, eventually, free_port, http_get

MARKUP = "<img src=x onerror=f()>"
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --no-proxy-server
    --disable-component-update --disable-sync --force-prefers-reduced-motion --window-size=1500,2000"""
COLUMNS = {
    "PieChart": "n, word",
    "BarChart": "n, word",
    "ColumnChart": "word, n",
    "LineChart": "word, n",
    "AreaChart": "word, n",
    "CandlestickChart": "word, n AS low, n + 1 AS opening, n + 2 AS closing, n + 3 AS high",
    "Gauge": "word, n",
    "ScatterChart": "word, n",
    "GeoChart": "word, n",
    "Table": "word, n",
    "TreeMap": "word, 'all' AS parent, n",
}
LOAD = """rows = LOAD 'stdin:' USING HStreamJson('{"batchCount":"2"}') AS (word:chararray, n:int);"""


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    chromium.get("about:blank")
    chromium.get_log("browser")
    return chromium


def read(browser, selector, field="textContent"):
    script = "return [...document.querySelectorAll(arguments[0])].map(found => found[arguments[1]])"
    return browser.execute_script(script, selector, field)


def wait_for_text(browser, selector, text):
    eventually(lambda: text in " ".join(read(browser, selector)), lambda: str(read(browser, "body")))


def send(running, counts):
    for word, count in counts.items():
        running.process.stdin.write(json.dumps({"word": word, "n": count}).encode() + b"\n")


def test_each_chart_is_drawn_changes_and_keeps_text_as_text(browser, job):
    site = f"http://127.0.0.1:{free_port()}"
    stores = (
        f"{chart}s = FOREACH rows GENERATE {columns}; STORE {chart}s INTO '{site}/{chart}' USING VisStream('{chart}');"
        for chart, columns in COLUMNS.items()
    )
    running = job(LOAD + "".join(stores))
    running.url()
    browser.get(site + "/dashboard")
    wait_for_text(browser, ".message", "No record has arrived yet")

    def drawings():
        return read(browser, ".output .body > div", "innerHTML")

    send(running, {"FR": 10, "{a|b}{c}": 30})
    eventually(lambda: len(read(browser, "[data-tick]")) == len(COLUMNS))
    before = drawings()
    for chart in COLUMNS:
        assert "{a|b}{c}" in read(browser, f"[data-path='/{chart}']")[0], chart
    send(running, {"FR": 70, MARKUP: 60})
    for chart in COLUMNS:
        wait_for_text(browser, f"[data-path='/{chart}']", MARKUP[:10])
    assert all(old != new for old, new in zip(before, drawings(), strict=True))
    for chart in COLUMNS.keys() - {"Table", "GeoChart", "TreeMap"}:
        assert read(browser, f"[data-path='/{chart}'] path:is([fill='#4f7df3'], [stroke='#4f7df3'])"), chart
    assert read(browser, ".message") == [""] * len(COLUMNS)

    sweep = """
        const chart = document.querySelector(`[data-path='/${arguments[0]}'] svg`), box = chart.getBoundingClientRect();
        const [clientX, clientY] = [box.x + box.width * arguments[1], box.y + box.height * arguments[2]];
        chart.dispatchEvent(new MouseEvent("mousemove", {bubbles: true, clientX, clientY}));"""
    for chart, place in {"PieChart": (0.25, 0.5), "BarChart": (0.6, 0.7), "ColumnChart": (0.8, 0.5)}.items():
        browser.execute_script(sweep, chart, *place)
        wait_for_text(browser, f"[data-path='/{chart}'] .tooltip", MARKUP)
    assert read(browser, "img") == []
    assert browser.get_log("browser") == []
    requests = browser.execute_script("return performance.getEntriesByType('resource').map(({name}) => name)")
    assert requests
    assert all(url.startswith(site + "/") for url in requests)


def test_table_sorts_filters_pauses_and_tells_of_a_lost_server(browser, job):
    running = job(LOAD + "STORE rows INTO 'http://localhost:0/words' USING HStream();")
    browser.get(running.url())
    send(running, {"moo": 9, "oink": 10})
    wait_for_text(browser, "tbody", "moo9oink10")
    browser.find_element("css selector", "th.number button").click()
    assert read(browser, "td.string") == ["oink", "moo"]
    browser.find_element("css selector", "input").send_keys("OO")
    assert read(browser, "td.string") == ["moo"]
    pause = browser.find_element("css selector", "nav button")
    pause.click()
    send(running, {"coo": 1, "baa": 2})
    eventually(lambda: "coo" in http_get(running.url() + "?once=1"))
    running.stop()
    wait_for_text(browser, ".state", "disconnected, data is")
    assert read(browser, "td.string") == ["moo"]
    pause.click()
    wait_for_text(browser, "tbody", "coo")


def test_history_is_there_for_a_page_opened_later(browser, job):
    running = job(LOAD + "STORE rows INTO 'http://localhost:0/h' USING VisStream('LineChart', '', '', '{history: 2}');")
    send(running, {"first": 1, "always": 2})
    send(running, {"second": 1, "always": 2})
    eventually(lambda: "second" in http_get(running.url() + "?once=1"))
    browser.get(running.url())
    wait_for_text(browser, "svg", "first")
    send(running, {"third": 1, "always": 2})
    wait_for_text(browser, "svg", "third")
    assert "first" not in read(browser, "svg")[0]


def test_a_million_rows(browser, job):
    Path("numbers").write_text("".join(f"{number}\n" for number in range(1_000_000)))
    browser.get(job("n = LOAD 'numbers' AS (n:int); STORE n INTO 'http://localhost:0/' USING HStream();").url())
    wait_for_text(browser, "footer", "first 5,000 of 1,000,000 rows")
    assert len(read(browser, "tbody tr")) == 100


def test_another_origin_can_neither_read_nor_post(browser, job):
    site, inlet = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}/in"
    running = job(f"""
        kept = LOAD 'stdin:' AS (word:chararray); STORE kept INTO '{site}/words' USING HStream();
        posted = LOAD '{inlet.replace("http:", "http+listen:")}' USING HStreamJson() AS (word:chararray);
        STORE posted INTO 'stdout:' USING HStream();""")
    running.wait_for(site)
    running.process.stdin.write(b"secret\n")
    running.process.stdin.close()
    eventually(lambda: "secret" in http_get(site + "/words/data?tqx=out:csv"))
    attempts = """
        const [site, inlet, done] = arguments;
        const add = (tag, src) => document.body.appendChild(Object.assign(document.createElement(tag), {src}));
        const settled = start => new Promise(start).catch(() => null);
        Promise.all([
          settled((give, fail) => fetch(`${site}/words?once=1`).then(reply => reply.text()).then(give, fail)),
          settled((give, no) => Object.assign(new EventSource(`${site}/_trough/events`), {onopen: give, onerror: no})),
          settled((give, fail) => {
            window.leak = reply => give(reply.table ?? null);
            Object.assign(add("script", `${site}/words/data?tqx=responseHandler:leak`), {onload: fail, onerror: fail});
          }),
          settled(give => add("iframe", `${site}/words`).onload = event => give(event.target.contentDocument)),
          settled((_, fail) => fetch(inlet, {method: "POST", mode: "no-cors", body: '{"word":"a"}'}).then(fail, fail)),
        ]).then(done);"""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path.cwd())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        browser.get(f"http://127.0.0.1:{other.server_port}/")
        results = browser.execute_async_script(attempts, site, inlet)
        other.shutdown()
    assert results == [None] * 5
    assert ": 0 received" in running.stop().err


@pytest.mark.parametrize(
    ("example", "page", "selector", "text"),
    [("followers-pie.pig", "", "svg", "150"), ("own-page.pig", "index.html", "ol", "FR: 2")],
)
def test_example(browser, start, example, page, selector, text):
    port, examples = free_port(), ROOT / "examples"
    running = start("run", "-p", "feed=stdin:", "-p", f"port={port}", "--pages", examples / "pages", examples / example)
    running.wait_for_port(port)
    for followers in (100, 200):
        post = {"lang": "fr", "country": "FR", "user": {"followers_count": followers}}
        running.process.stdin.write(json.dumps(post).encode() + b"\n")
    browser.get(f"http://127.0.0.1:{port}/{page}")
    wait_for_text(browser, selector, text)
