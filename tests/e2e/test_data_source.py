"""/PATH/data: the Google data source protocol and its query language."""

import csv
import http.client
import io
import json
import random
import socket
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

from harness import PATIENCE_SECONDS, eventually, http_get

STAFF = """\
John\tEng\t1000\t2005-03-19T09:30:00Z\ttrue\t0.1
Dave\tEng\t500\t2006-04-19T23:30:00.250-02:00\tfalse\t1.5
Sally\tEng\t600\t2005-10-10T00:00:00Z\tfalse\t
Ben\tSales\t400\t2002-10-10T12:00:00Z\ttrue\t2
Dana\tSales\t\t\t\t
Mike\tMarketing\t800\t2005-01-10T08:00:00Z\ttrue\t-1234.5
"""
SCHEMA = "AS (name:chararray, dept:chararray, salary:int, hired:datetime, senior:boolean, score:float)"
PLAIN = {"X-DataSource-Auth": "a"}


class Source:
    def __init__(self, url):
        self.url = url
        self.port = urlsplit(url).port
        self.path = urlsplit(url).path.rstrip("/") + "/data"

    def get(self, headers=None, **parameters):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        connection.request("GET", f"{self.path}?{urlencode(parameters)}", headers=headers or {})
        reply = connection.getresponse()
        reply.body = reply.read()
        connection.close()
        return reply

    def ask(self, tq="", **parameters):
        return json.loads(self.get(PLAIN, tq=tq, **parameters).body)

    def table(self, tq=""):
        answer = self.ask(tq)
        assert "table" in answer, answer
        return answer["table"]

    def rows(self, tq="", part="v"):
        return [[cell.get(part) for cell in row["c"]] for row in self.table(tq)["rows"]]

    def columns(self, tq="", part="id"):
        return [column[part] for column in self.table(tq)["cols"]]


@pytest.fixture
def serve(job, in_empty_folder):
    def serve_text(text, schema="", steps="b = a;"):
        Path("in.txt").write_text(text)
        url = job(f"a = LOAD 'in.txt' {schema}; {steps} STORE b INTO 'http://localhost:0/b';").url()
        http_get(url + "?once=1&limit=0")
        return Source(url)

    return serve_text


@pytest.fixture
def staff(serve):
    return serve(STAFF, SCHEMA)


def test_the_whole_table(staff):
    answer = staff.ask(tqx="reqId:7;version:0.6;unknown:1")
    assert (answer["version"], answer["reqId"], answer["status"]) == ("0.6", "7", "ok")
    assert answer["table"]["cols"][0] == {"id": "name", "label": "name", "type": "string"}
    assert staff.columns(part="type") == ["string", "string", "number", "datetime", "boolean", "number"]
    rows = staff.rows("SELECT *")
    assert rows[0] == ["John", "Eng", 1000, "Date(2005,2,19,9,30,0)", True, 0.1]
    assert rows[1][3] == "Date(2006,3,20,1,30,0,250)"
    assert rows[4] == ["Dana", "Sales", None, None, None, None]
    assert "reqId" not in staff.ask()


def test_where(staff):
    for condition, names in {
        "salary > 600": "John Mike",
        "salary >= 599.5 and dept <> 'Marketing'": "John Sally",
        'dept = "Sales" or salary = 500 and not senior': "Dave Ben Dana",
        "salary is null": "Dana",
        "salary is not null and salary < 500": "Ben",
        "score = 0.1": "John",
        "senior = false": "Dave Sally",
        "name contains 'a' and name starts with 'D'": "Dave Dana",
        "name ends with 'e'": "Dave Mike",
        "name matches 'D.n'": "",
        "name matches '.a.*'": "Dave Sally Dana",
        "name like 'D_n%' or name like '.%'": "Dana",
        "lower(`name`) = 'ben'": "Ben",
        "hired < date '2005-02-01'": "Ben Mike",
        "hired = timestamp '2006-04-20 01:30:00.250'": "Dave",
        "toDate(hired) = date '2005-03-19'": "John",
        "salary % 300 = 0": "Sally",
        "salary * 0 * -1 = 0 and -salary < -900": "John",
        "hired > now()": "",
    }.items():
        assert [row[0] for row in staff.rows("select name where " + condition)] == names.split(), condition


def test_functions_and_arithmetic(staff):
    for term, value in {
        "year(hired)": 2005,
        "month(hired)": 2,
        "day(hired)": 19,
        "quarter(hired)": 1,
        "dayOfWeek(hired)": 7,
        "hour(hired)": 9,
        "minute(hired)": 30,
        "second(timeofday '01:02:03.004')": 3,
        "millisecond(timeofday '01:02:03.004')": 4,
        "timeofday '01:02:03'": [1, 2, 3, 0],
        "dateDiff(hired, datetime '2005-03-18 23:59:59')": 1,
        "toDate(1234567890000)": "Date(2009,1,13)",
        "upper(name)": "JOHN",
        "1 + salary / 16 * 2": 126,
        "salary / 400": 2.5,
        "salary / 0": None,
        "salary - 1 - 2": 997,
    }.items():
        assert staff.rows(f"select {term} limit 1") == [[value]], term


def test_group_by(staff):
    query = "select dept, sum(salary), count(salary), avg(salary), min(name), max(salary) - 1 group by dept"
    assert staff.rows(query) == [
        ["Eng", 2100, 3, 700, "Dave", 999],
        ["Marketing", 800, 1, 800, "Mike", 799],
        ["Sales", 400, 1, 400, "Ben", 399],
    ]
    assert staff.columns(query)[:2] == ["dept", "sum-salary"]
    assert staff.rows("select count(name), max(hired)") == [[6, "Date(2006,3,20,1,30,0,250)"]]
    assert staff.rows("select count(name) where salary < 0") == []
    by_year = "select year(hired), count(name) group by year(hired) order by sum(salary) desc limit 2"
    assert staff.rows(by_year) == [[2005, 3], [2006, 1]]


def test_pivot(staff):
    query = "select dept, sum(salary) group by dept pivot senior"
    assert staff.columns(query) == ["dept", "null sum-salary", "false sum-salary", "true sum-salary"]
    assert staff.columns(query, "label") == ["dept", "null", "false", "true"]
    assert staff.rows(query) == [["Eng", None, 1100, 1000], ["Marketing", None, None, 800], ["Sales", None, None, 400]]
    assert staff.rows(query + " order by dept desc limit 1 offset 1") == [["Marketing", None, None, 800]]
    query = "select sum(salary), count(name) where dept = 'Eng' pivot dept, senior label count(name) 'n'"
    assert staff.columns(query, "label") == ["Eng,false sum salary", "Eng,true sum salary", "Eng,false n", "Eng,true n"]
    assert staff.rows(query) == [[1100, 1000, 2, 1]]
    assert staff.rows("select sum(salary) where salary < 0 pivot dept") == []


def test_order_and_paging(staff):
    assert staff.rows("select name order by dept desc, salary limit 3") == [["Dana"], ["Ben"], ["Mike"]]
    assert staff.rows("select name order by name skipping 2 limit 5 offset 1") == [["Dave"], ["Mike"]]
    assert staff.rows("select name offset 5") == [["Mike"]]
    assert staff.rows("limit 0") == staff.rows("skipping 99999999999999999999 offset 99999999999999999999") == []
    assert staff.ask("limit 5")["warnings"][0]["reason"] == "data_truncated"
    assert staff.ask("limit 6")["status"] == "ok"


def test_formats(staff):
    for term, pattern, shown in [
        ("1234567.891", "#,##0.00", "1,234,567.89"),
        ("1234567", "#,##,##0", "12,34,567"),
        ("9007199254740993", "0.0", "9007199254740993.0"),
        ("-1234.5", "$#,##0.00;($#)", "($1,234.50)"),
        ("-2.5", "000", "-002"),
        ("0.256", "#.#%", "25.6%"),
        ("0.5", "#.00", ".50"),
        ("0", "#", "0"),
        ("12345", "0.00E0", "1.23E4"),
        ("7", "'#'0 kg", "#7 kg"),
        ("hired", "EEE, d MMM yyyy HH:mm", "Sat, 19 Mar 2005 09:30"),
        ("senior", "yes:no", "yes"),
    ]:
        assert staff.rows(f'select {term} limit 1 format {term} "{pattern}"', "f") == [[shown]], pattern
    query = "select salary limit 1 label salary 'Pay' format salary '#,###'"
    assert staff.table(query) == {
        "cols": [{"id": "salary", "label": "Pay", "type": "number", "pattern": "#,###"}],
        "rows": [{"c": [{"v": 1000, "f": "1,000"}]}],
    }
    assert staff.table(query + " options no_format")["rows"] == [{"c": [{"v": 1000}]}]
    assert staff.table(query + " options no_values")["rows"] == [{"c": [{"f": "1,000"}]}]
    for wrong in ("salary 'abc'", "salary '0.0.0'", "senior 'yes'"):
        assert staff.ask("format " + wrong)["errors"][0]["reason"] == "illegal_formatting_patterns"


def test_wrong_queries(staff):
    for query, message in {
        "select nmae": "did you mean 'name'?",
        "select name from staff": "at position 13, but found from",
        "limit 1 where salary > 1": "their order is",
        "select group": "write a column as `group`",
        "where name = 'a": "not closed",
        "where salary >": "the query ends",
        "where salary": "needs a boolean",
        "where name > 3": "needs a string, but 3 is a number",
        "where name matches '('": "(",
        "where hired > date '2005-02-30'": "is not valid",
        "where sum(salary) > 1": "only in select",
        "select name, sum(salary)": "name must be in group by",
        "select dept group by dept": "need an aggregate",
        "select sum(name)": "needs a number",
        "select sum(salary + 1)": "one column",
        "select dept, sum(salary) pivot dept": "is in pivot",
        "select sum(salary) pivot dept order by sum(salary)": "no aggregate",
        "select name, name": "twice",
        "select name label dept 'x'": "not selected",
        "select yaer(hired)": "did you mean 'year'?",
        "select year()": "takes 1 argument",
        "limit -1": "a number of rows",
        "where " + "(" * 2000: "nest 64 deep",
        "where " + "not " * 2000: "nest 64 deep",
        "select salary" + "+1" * 2000: "chain 500",
        "select " + "a" * 9000: "8192 bytes",
    }.items():
        answer = staff.ask(query)
        assert answer["status"] == "error" and "table" not in answer, query
        assert answer["errors"][0]["reason"] == "invalid_query", query
        assert message in answer["errors"][0]["message"], query
    assert staff.get(tq="select x", tqx="out:csv").body.startswith(b'"Error: invalid_query: ')


def test_signature(staff):
    signature = staff.ask()["sig"]
    assert staff.ask(tqx=f"sig:{signature}")["errors"][0]["reason"] == "not_modified"
    assert staff.ask("select name", tqx=f"sig:{signature}")["status"] == "ok"


def test_data_stays_text(serve):
    words = ["=1+1", "</script><img src=x>", 'a,"b"', "\u2028é😀"]
    source = serve("".join(f"{word}\t-1\n" for word in words), "AS (word:chararray, n:double)")

    reply = source.get(tq="label n '@n'", tqx='out:csv;outFileName:../a\r\nX: "b')
    assert reply.headers["Content-Disposition"] == "attachment; filename=aXb.csv"
    expected = [["word", "'@n"], ["'=1+1", "-1"]] + [[word, "-1"] for word in words[1:]]
    assert list(csv.reader(io.StringIO(reply.body.decode()))) == expected
    body = source.get(tq="label n '@n'", tqx="out:tsv-excel").body
    assert body.startswith(b"\xff\xfe")
    assert list(csv.reader(io.StringIO(body.decode("utf-16")), delimiter="\t")) == expected

    page = source.get(tq="label n '<b>'", tqx="out:html").body.decode()
    assert "<th>&lt;b&gt;</th>" in page and "<td>&lt;/script&gt;&lt;img src=x&gt;</td>" in page
    assert b"<img" not in source.get(tq="select `<img>`", tqx="out:html").body
    assert "<img" not in source.ask("select `<img>`")["errors"][0]["message"]

    assert source.get().body.startswith(b"google.visualization.Query.setResponse({")
    reply = source.get(tqx='responseHandler:my.f(1)//;reqId:"<')
    assert reply.headers["Content-Type"] == "text/javascript; charset=UTF-8"
    script = reply.body.decode()
    assert script.startswith("my.f1({") and "<" not in script and "\u2028" not in script
    answer = json.loads(script.removeprefix("my.f1(").removesuffix(");\n"))
    assert answer["reqId"] == '"<'
    assert [row["c"][0]["v"] for row in answer["table"]["rows"]] == words


def test_another_site_gets_no_jsonp(staff):
    browser = {"User-Agent": "Mozilla/5.0", "Accept": "*/*"}
    own = f"http://127.0.0.1:{staff.port}"
    for headers, status in [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Host": "other.example", "Referer": "http://other.example/"}, 403),
        ({"Referer": "http://other.example/"}, 403),
        ({"Referer": own + ".other.example/"}, 403),
        ({}, 403),
        ({"Referer": own + "/page.html"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Accept": "text/html,*/*"}, 200),
        (PLAIN, 200),
    ]:
        reply = staff.get(browser | headers)
        assert (reply.status, b"John" in reply.body) == (status, status == 200), headers


def test_ids_and_types_of_untyped_columns(serve):
    source = serve("1\t1\ta\t007\ttrue\n2\t2.5\t3\t008\tfalse\t\n")
    assert source.columns()[:5] == ["_0", "_1", "_2", "_3", "_4"]
    assert source.columns(part="type")[:5] == ["number", "number", "string", "string", "boolean"]
    assert source.rows("select _1, _3 where _0 = '2' and _0 > 1") == [[2.5, "008"]]

    steps = "c = FOREACH a GENERATE k, v AS w; j = JOIN a BY k, c BY k; b = FOREACH j GENERATE *, (v, 1) AS t;"
    source = serve("x\t1\n", "AS (k:chararray, v:int)", steps)
    assert source.columns() == ["a_k", "v", "c_k", "w", "t"]
    assert source.rows() == [["x", 1, "x", 1, "(1,1)"]]


def test_follows_the_latest_tick(job):
    loader = """HStream(',', '{"batchCount":1}')"""
    process = job(f"a = LOAD 'stdin:' USING {loader} AS (word, n); STORE a INTO 'http://localhost:0/';")
    source = Source(process.url())
    query = "select upper(word), sum(n) where n > 1 and word like '%' group by word format sum(n) '0.0'"
    assert source.columns() == ["word", "n"]
    assert source.rows() == source.rows(query) == []
    for word in "ab":
        process.process.stdin.write(f"{word},2\n".encode())
        eventually(lambda word=word: source.rows(query) == [[word.upper(), 2]])
    process.stop()


def test_many_rows(serve):
    chance = random.Random(1)
    rows = [(i, chance.randrange(3000), chance.randrange(4), chance.randrange(1000)) for i in range(200_000)]
    source = serve("".join("\t".join(map(str, row)) + "\n" for row in rows), "AS (i:int, k:int, p:int, v:int)")
    sums = defaultdict(lambda: [None] * 4)
    for _, key, part, value in rows:
        sums[key][part] = (sums[key][part] or 0) + value
    assert source.rows("select k, sum(v) group by k pivot p") == [[key, *sums[key]] for key in sorted(sums)]
    best = sorted((row for row in rows if row[2] != 1), key=lambda row: -row[3])
    assert source.rows("where p != 1 order by v desc limit 50 offset 700") == [list(row) for row in best[700:750]]
    assert source.get(tqx="out:csv").body.count(b"\n") == len(rows) + 1
    assert "may make 1000" in source.ask("select sum(v) pivot k")["errors"][0]["message"]
    assert "too large" in source.ask("select sum(v) group by i pivot v")["errors"][0]["message"]

    # Readers that leave at once neither fill the queue for good nor harm the next.
    for _ in range(100):
        with socket.create_connection(("127.0.0.1", source.port), PATIENCE_SECONDS) as client:
            client.sendall(b"GET /b/data?tq=order+by+v HTTP/1.1\r\nHost: localhost\r\n\r\n")
    eventually(lambda: "table" in source.ask("limit 1"))
