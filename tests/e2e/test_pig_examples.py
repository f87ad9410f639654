"""The examples of joins, nested blocks and sessions."""

from pathlib import Path

from harness import ROOT, free_port, http_get, rows, ticks, trough

EXAMPLES = ROOT / "examples"


def test_languages(start):
    Path("posts").write_text("".join(f'{{"lang":"{code}"}}\n' for code in ["pt", "xx", "pt", "ja", "pt", "xx"]))
    names = f"names={EXAMPLES}/data/languages.tsv"
    counter = start("run", "-p", "posts=tail:posts", "-p", names, EXAMPLES / "languages.pig")
    counter.wait_until(lambda: [["Portuguese", "3"], ["xx", "2"], ["Japanese", "1"]] in ticks(counter.out))


def test_candlesticks(start):
    Path("daily.csv").write_text(
        "Date,Open,High,Low,Close\n2021-01-29,12,15,11.5,14\n2021-01-04,10,10.5,9,9.5\n2021-02-01,14,16,13,13.5\n"
    )
    chart = start(
        "run", "-p", "prices=daily.csv", "-p", f"chart=http://localhost:{free_port()}/", EXAMPLES / "candlesticks.pig"
    )
    chart.wait_for("the script has finished")
    assert rows(http_get(chart.url() + "?once=1")) == [
        ["2021-01", "9", "10", "14", "15"],
        ["2021-02", "13", "14", "13.5", "16"],
    ]


def test_candlesticks_of_the_sample_prices():
    prices = f"prices={EXAMPLES}/data/prices.csv"
    script = (
        (EXAMPLES / "candlesticks.pig").read_text().replace("'$chart' USING VisStream('CandlestickChart')", "'stdout:'")
    )
    months = rows(trough("run", "-p", prices, "-e", script).out)
    assert [month for month, *_ in months] == [f"2026-0{number}" for number in range(1, 7)]


def test_visits():
    hits = [
        (1, "09:00:00", "/a"),
        (2, "09:01:00", "/a"),
        (1, "09:20:05", "/b"),
        (1, "09:21:00", "/a"),
        (1, "11:00:00", "/a"),
    ]
    line = '192.0.2.{} - - [03/Mar/2021:{} +0000] "GET {} HTTP/1.1" 200 5\n'
    Path("access.log").write_text("".join(line.format(*hit) for hit in hits))
    assert rows(trough("run", EXAMPLES / "visits.pig").out) == [
        ["192.0.2.2", "2021-03-03T09:01:00.000Z", "0", "1", "1"],
        ["192.0.2.1", "2021-03-03T09:00:00.000Z", "1260", "3", "2"],
        ["192.0.2.1", "2021-03-03T11:00:00.000Z", "0", "1", "1"],
    ]
