"""STORE into http:// and tcp://."""

import http.client
import json
import re
import socket
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness import PATIENCE_SECONDS, free_port, http_get, run, ticks

STATIC = "a = LOAD 'in.txt' AS (word:chararray, count:int);"
TEXT = "a\t1\nb\t2\nc\t\n\n"


@pytest.fixture(autouse=True)
def input_file(in_empty_folder):
    Path("in.txt").write_text("a\t1\nb\t2\nc\n")


@pytest.fixture
def url(job):
    """Where a script that has finished serves three rows."""
    return job(STATIC + "STORE a INTO 'http://localhost:0/words';").url()


def live(job, location="http://localhost:0/", count=1):
    """A job that ticks at every `count` lines of its standard input."""
    loader = f"""HStream(',', '{{"batchCount":{count}}}')"""
    return job(f"a = LOAD 'stdin:' USING {loader} AS (word:chararray); STORE a INTO '{location}';")


def request(url, query="", method="GET", headers=None):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection("127.0.0.1", parts.port, timeout=PATIENCE_SECONDS)
    connection.request(method, (parts.path or "/") + query, headers={"Connection": "close", **(headers or {})})
    return connection.getresponse()


def connect(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port), PATIENCE_SECONDS)


def descriptors(process):
    return len(list(Path(f"/proc/{process.process.pid}/fd").iterdir()))


def test_views_of_a_finished_script(url):
    assert http_get(url + "?once=1") == TEXT
    assert http_get(url + "?once=1&limit=1") == "a\t1\n\n"
    assert http_get(url + "?once=1&limit=0") == "\n"
    assert json.loads(http_get(url + "?once=1&format=json&limit=99")) == {
        "tick": 1,
        "start": None,
        "end": None,
        "rows": [{"word": "a", "count": 1}, {"word": "b", "count": 2}, {"word": "c", "count": None}],
    }


def test_a_limit_across_many_chunks(job):
    Path("in.txt").write_text("".join(f"w\t{number}\n" for number in range(200_000)))
    url = job(STATIC + "STORE a INTO 'http://localhost:0/';").url()
    tick = json.loads(http_get(url + "?once=1&format=json&limit=150001"))
    assert [row["count"] for row in tick["rows"]] == list(range(150_001))


def test_readers_get_the_latest_tick_then_each_new_one_and_a_clean_end(job):
    process = live(job, count=2)
    process.process.stdin.write(b"a\nb\nc\nd\n")
    process.wait_until(lambda: http_get(process.url() + "?once=1") == "c\nd\n\n")
    text, as_json = request(process.url()), request(process.url(), "?format=json")
    process.process.stdin.write(b"e\nf\ng\n")
    assert text.read(10) == b"c\nd\n\ne\nf\n\n"
    process.stop()
    assert text.read() == b"g\n\n"
    objects = [json.loads(line) for line in as_json.read().splitlines()]
    assert [(tick["tick"], len(tick["rows"])) for tick in objects] == [(2, 2), (3, 2), (4, 1)]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", objects[0]["end"])


def test_once_waits_for_the_first_tick(job):
    process = live(job)
    reader = request(process.url(), "?once=1")
    process.process.stdin.write(b"a\n")
    assert reader.read() == b"a\n\n"


def test_many_readers_get_every_tick(job):
    process = live(job)
    readers = [request(process.url()) for _ in range(200)]
    for word in (b"a", b"b"):
        process.process.stdin.write(word + b"\n" + word + b"\n")
        assert {reader.read(6) for reader in readers} == {(word + b"\n\n") * 2}


def test_a_stalled_reader_skips_whole_ticks_and_holds_nobody_back(job):
    process = live(job)
    stalled, quick = request(process.url(), "?format=json"), request(process.url())
    line = b"x" * 1_000_000 + b"\n"
    for _ in range(60):
        process.process.stdin.write(line)
        assert quick.read(len(line) + 1) == line + b"\n"
    numbers = []
    while 60 not in numbers:
        numbers.append(json.loads(stalled.readline())["tick"])
    assert numbers == sorted(set(numbers))
    assert len(numbers) < 40


def test_a_reader_that_never_reads_does_not_prevent_a_stop(job):
    Path("in.txt").write_text(("x" * 1000 + "\t1\n") * 20_000)
    process = job(STATIC + "STORE a INTO 'http://localhost:0/';")
    with request(process.url()) as stalled:
        assert stalled.read(1) == b"x"
        process.stop()


def test_readers_that_hang_up_are_let_go(job):
    process = live(job)
    with ExitStack() as readers:
        for _ in range(50):
            readers.enter_context(request(process.url()))
        with_readers = descriptors(process)
    process.wait_until(lambda: descriptors(process) <= with_readers - 50)


def test_stores_share_a_port_that_is_a_hint(job):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        process = job(
            f"{STATIC} b = FILTER a BY count == 2;"
            f"STORE a INTO 'http://localhost:{port}/all'; STORE b INTO 'http://dummy2:{port}/a few';"
        )
        first, second = process.wait_for(r"(?s)(http://\S+)/all.*(http://\S+)/a%20few").groups()
    assert first == second != f"http://127.0.0.1:{port}"
    assert f"port {port} is in use" in process.err
    assert http_get(first + "/all?once=1") == TEXT
    assert http_get(first + "/a%20few?once=1") == "b\t2\n\n"


def test_a_store_leaves_a_load_its_port(job):
    port = free_port()
    process = job(f"a = LOAD 'tcp://localhost:{port}' USING HStream(); STORE a INTO 'http://localhost:{port}/';")
    process.wait_for(f"listening on tcp://127.0.0.1:{port}")
    assert urlsplit(process.url()).port != port


@pytest.mark.parametrize(
    ("stores", "message"),
    [
        ("STORE a INTO 'http://localhost:0/'; STORE a INTO 'http://dummy:0';", "already serves a"),
        ("STORE a INTO 'http://localhost:0/a?b';", "has a query"),
        ("STORE a INTO 'tcp://localhost:0/a';", "has no path"),
        ("STORE a INTO 'http://ann:secret@localhost:0/';", "does not check a user"),
    ],
)
def test_wrong_stores(stores, message):
    assert message in run(STATIC + stores, status=2).err


@pytest.mark.parametrize("half_closed", [False, True])
def test_tcp_carries_the_text_alone(job, half_closed):
    process = live(job, "tcp://localhost:0")
    process.process.stdin.write(b"a\n")
    with connect(process.url("tcp")) as connection, connection.makefile() as reader:
        if half_closed:
            connection.shutdown(socket.SHUT_WR)
        assert reader.read(3) == "a\n\n"
        process.process.stdin.write(b"b\n")
        assert reader.read(3) == "b\n\n"
        process.stop()
        assert reader.read() == ""


def test_a_tcp_reader_that_closed_its_side_is_let_go_when_it_leaves(job):
    process = job(STATIC + "STORE a INTO 'tcp://localhost:0';")
    process.wait_for("has finished")
    with connect(process.url("tcp")) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b"a"
        with_reader = descriptors(process)
    process.wait_until(lambda: descriptors(process) < with_reader)


def test_tcp_answers_a_get(job):
    url = job(STATIC + "STORE a INTO 'tcp://localhost:0';").url("tcp")
    assert request(url, "?once=1").read().decode() == TEXT
    assert request(url, headers={"Host": "rebound.test"}).status == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.test"}, 403),
        ({"Host": "localhost.rebound.test:80"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors", "Sec-Fetch-Dest": "script"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "iframe"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "localhost:8", "Origin": "http://localhost:8", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:8"}, 200),
        ({"Cookie": "x" * 40_000}, 431),
    ],
)
def test_request_headers_are_checked(url, headers, status):
    assert request(url, "?once=1", headers=headers).status == status


def test_wrong_requests(url):
    assert [request(url, query).status for query in ("?limit=-1", "?format=xml", "?once=2", "?a=%")] == [400] * 4
    assert request(url, method="POST").status == 405
    missing = request(url + "x")
    assert (missing.status, missing.read().split()[-1]) == (404, b"/words")


def test_a_token_is_needed_beyond_loopback(job):
    process = job(STATIC + "STORE a INTO 'http://0.0.0.0:0/';")
    token, url = process.wait_for(r"Bearer ([0-9a-f]{32})")[1], process.url()
    assert request(url, "?once=1").status == 401
    assert request(url, f"?once=1&token={token[:-1]}x").status == 401
    assert request(url, f"?once=1&token={token}").read().decode() == TEXT
    assert request(url, "?once=1", headers={"Authorization": f"Bearer {token}", "Host": "box.test"}).status == 200


def test_one_connection_carries_many_requests(url):
    http_get(url + "?once=1")
    with connect(url) as connection, connection.makefile(newline="") as reader:
        connection.sendall(b"GET /words?once=1 HTTP/1.1\r\nHost: localhost\r\n\r\n" * 2)
        connection.sendall(b"HEAD /words HTTP/1.1\r\nHost: localhost\r\n\r\n")
        replies = reader.read()
    assert replies.count("HTTP/1.1 200 OK") == 3
    assert replies.count(TEXT) == 2


def test_http_1_0_gets_no_chunks(job):
    process = job(STATIC + "STORE a INTO 'http://localhost:0/';")
    http_get(process.url() + "?once=1")
    with connect(process.url()) as connection, connection.makefile(newline="") as reader:
        connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
        assert reader.readline() == "HTTP/1.1 200 OK\r\n"
        process.stop()
        assert ticks(reader.read().split("\r\n\r\n")[1]) == ticks(TEXT)
