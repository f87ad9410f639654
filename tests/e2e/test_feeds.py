"""LOAD from Server-Sent Events, WebSockets, polled URLs and POST requests."""

import asyncio
import gzip
import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from feeds import EVENT_STREAM, Feed, WebSocketFeed, byte_by_byte, certify, reply, sends, then_silence
from harness import PATIENCE_SECONDS, ROOT, free_port, http_get, rows, run, ticks
from test_network import echo, figure, lines, rejected

NO_MORE = reply(status=204)
LISTEN = "http+listen://localhost:0/in"
MIB = 1 << 20


def field_n(location, **options):
    """A script that prints the key n of each record."""
    return f"a = LOAD '{location}' USING HStreamJson('{json.dumps(options)}') AS (n:chararray); STORE a INTO 'stdout:';"


def collect(process, count):
    process.wait_until(lambda: len(lines(process)) >= count)
    return process.stop()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pace", [bytes, byte_by_byte])
def test_events_are_parsed_by_the_standard(end, pace):
    body = (
        "\ufeffdata: a\n\n: ping\n\nid: 1\n\ndata:b\ndata\ndata:  c:d\nother: x\n\nevent: odd\ndata: e\n\ndata: cut\n"
    )
    feed = Feed(pace(EVENT_STREAM + body.replace("\n", end).encode()), NO_MORE)
    result = run(echo(feed.url))
    assert lines(result) == ["a", "b   c:d", "e"]
    assert figure(result, "events cut short") == 1
    assert "Last-Event-ID: 1\r\n" in feed.requests[1]


def test_events_resume_when_cut_or_silent_and_are_not_doubled():
    feed = Feed(
        EVENT_STREAM + b'id: [{"at":1}]\ndata: a\n\nid: 2\ndata: b',
        then_silence(EVENT_STREAM + b"id: 2\ndata: b\n\nid: no\0\n\n"),
        EVENT_STREAM + b"id: 2\ndata: b\n\nid: 2\ndata: c\n\nid\ndata: d\n\n",
        NO_MORE,
    )
    result = run(echo(feed.url, idleTimeoutMsec=1000))
    assert lines(result) == ["a", "b", "c", "d"]
    sent = [[line for line in request.split("\r\n") if "Last-Event" in line] for request in feed.requests]
    assert sent == [[], ['Last-Event-ID: [{"at":1}]'], ["Last-Event-ID: 2"], []]


def test_event_types_can_be_picked():
    feed = Feed(EVENT_STREAM + b"event: update\ndata: a\n\nevent: delete\ndata: b\n\ndata: c\n\n")
    result = run(echo(feed.url, events=["update", "message"], reconnect=False))
    assert (lines(result), figure(result, "events of other types")) == (["a", "c"], 1)


def test_retry_sets_the_pause(job):
    feed = Feed(then_silence(EVENT_STREAM + b"retry: 45000\nretry: 1x\n\n"))
    process = job(echo(feed.url, idleTimeoutMsec=500))
    process.wait_for("trying again in 45.0 s")
    process.stop()


def test_an_overlong_event_or_message_spares_its_neighbours():
    long = "x" * (17 * MIB)
    events = Feed(EVENT_STREAM + f"data: a\n\ndata: {long}\ndata: y\n\ndata: b\n\n".encode())
    for feed in events, WebSocketFeed(sends("a", long, "b")):
        result = run(echo(feed.url, reconnect=False))
        assert (lines(result), rejected(result)) == (["a", "b"], 1)


def test_each_websocket_message_is_one_record():
    many = [{"n": str(n)} for n in range(3000)]
    feed = WebSocketFeed(sends('{\n  "n": "a"\n}\n', ['{"n"', ':"b"}'], b'{"n":"c"}', "", *many))
    assert lines(run(field_n(feed.url, reconnect=False))) == ["a", "b", "c", *map(str, range(3000))]


@pytest.mark.parametrize(
    ("place", "options", "query"),
    [
        (lambda at: {"time_us": at}, {}, "cursor=1&keep=a%20b"),
        (lambda at: {"payload": {"seq": at}}, {}, "keep=a%20b"),
        (lambda at: {"meta": {"id": str(at)}}, {"cursorField": "meta.id", "cursorParameter": "from"}, "keep=a%20b"),
    ],
)
def test_a_websocket_resumes_from_its_cursor(job, place, options, query):
    first = 1725911162329308
    a, b, c, d, e = ({"n": n, **place(first + at)} for n, at in zip("abcde", [0, 1, 1, 1, 2], strict=True))

    async def cut(connection):
        await sends(a, b, c)(connection)
        connection.transport.write(b'\x81\x20{"n":')
        connection.transport.close()

    feed = WebSocketFeed(cut, sends(b, c, d), sends(e, close=False))
    result = collect(job(field_n(f"{feed.url}?{query}", **options)), 5)
    assert (lines(result), figure(result, "repeats dropped"), rejected(result)) == (list("abcde"), 2, 0)
    resumed = f"/subscribe?keep=a%20b&{options.get('cursorParameter', 'cursor')}={first + 1}"
    assert feed.targets == [f"/subscribe?{query}", resumed, resumed]


def test_a_secure_websocket_gets_credentials_and_a_greeting():
    async def answer(connection):
        await (await connection.ping())
        await connection.send(await connection.recv())

    feed = WebSocketFeed(answer, ssl=certify("DNS:localhost"))
    assert "not trusted" in run(echo(feed.url), status=1).err
    assert lines(run(echo(feed.url, caFile="cert.pem", token="t0", send="hello", reconnect=False))) == ["hello"]
    assert feed.headers[0]["Authorization"] == "Bearer t0"


def test_a_quiet_websocket_is_kept_and_a_dead_one_replaced(job):
    async def quiet_then_dead(connection):
        await asyncio.sleep(2.5)
        await connection.send("a")
        connection.transport.pause_reading()
        await asyncio.sleep(PATIENCE_SECONDS)

    feed = WebSocketFeed(quiet_then_dead, sends("b", close=False))
    result = collect(job(echo(feed.url, idleTimeoutMsec=1500)), 2)
    assert lines(result) == ["a", "b"]
    assert "silent for too long" in result.err


@pytest.mark.parametrize(
    ("last", "message"), [(reply(b"old", 400), "400 Bad Request"), (reply(), "not speak WebSocket")]
)
def test_a_websocket_waits_for_its_server_but_heeds_a_refusal(job, last, message):
    port = free_port()
    process = job(echo(f"ws://localhost:{port}/"))
    process.wait_for("trying again")
    Feed(reply(status=503), last, port=port)
    assert message in process.wait(status=1).err


def test_each_polled_reply_is_one_batch(job):
    pretty = json.dumps({"n": "c", "more": [1, {"x": "}"}]}, indent=2).encode()
    bodies = b'{"n":"a"}\n{"n":\n{"n":"b"}', pretty, b"", b'{"n":"d"}\n' * 40000
    cut = reply(b'{"n":"lost"}\n{"n":"too"}\n')[:-3]
    process = job(field_n(Feed(cut, *map(reply, bodies)).url, pollMsec=1))
    process.wait_until(lambda: len(ticks(process.out)) == 4)
    result = process.stop()
    assert ticks(result.out) == [[["a"], ["b"]], [["c"]], [], [["d"]] * 40000]
    assert rejected(result) == 1


def test_a_batch_rule_outranks_the_replies(job):
    process = job(field_n(Feed(*[reply(b'{"n":"a"}')] * 3).url, pollMsec=1, batchCount=3))
    assert ticks(collect(process, 3).out) == [[["a"]] * 3]


def post(process, body, headers=None, method="POST", path="/in"):
    port = urlsplit(process.url()).port
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    connection.request(method, path, body, headers or {})
    answer = connection.getresponse()
    connection.close()
    return answer


def connect(process):
    return socket.create_connection(("127.0.0.1", urlsplit(process.url()).port), PATIENCE_SECONDS)


def test_posts_in_every_framing(job):
    process = job(field_n(LISTEN))
    assert post(process, b'{"n":"a"}\n{"n":"b"}').status == 200
    assert post(process, iter([b'{"n"', b':"c"}\n'])).status == 200
    assert post(process, gzip.compress(b'{\r\n "n": "d"\r\n}'), {"Content-Encoding": "gzip"}).status == 200
    assert post(process, b"").status == 200
    with connect(process) as sender:
        head = b"POST /in HTTP/1.1\r\nContent-Length: 9\r\n"
        sender.sendall(head + b"Expect: 100-continue\r\n\r\n")
        assert sender.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        sender.sendall(b'{"n":"e"}' + head + b'Connection: close\r\n\r\n{"n":"f"}')
        assert sender.makefile("rb").read().count(b"200 OK") == 2
    assert lines(process.stop()) == list("abcdef")


def test_a_refused_post_leaves_no_record(job):
    process = job(echo(LISTEN))
    zipped = {"Content-Encoding": "gzip"}
    for status, body, headers in [
        (403, b"a", {"Origin": "https://other.example"}),
        (403, b"a", {"Origin": "null"}),
        (403, b"a", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}),
        (403, b"a", {"Host": "rebound.example"}),
        (415, b"a", {"Content-Encoding": "br"}),
        (400, b"not gzip", zipped),
        (400, gzip.compress(b"a\nb\n")[:-4], zipped),
        (400, b"2\r\na\n\r\nxyz\r\n", {"Transfer-Encoding": "chunked"}),
        (413, gzip.compress(bytes(64 * MIB + 1), 1), zipped),
        (413, iter([bytes(MIB)] * 64 + [b"a"]), {}),
        (413, b"", {"Content-Length": 64 * MIB + 1}),
    ]:
        assert post(process, body, headers).status == status, headers
    assert (post(process, None, method="GET").status, post(process, b"a", path="/other").status) == (405, 404)
    with connect(process) as sender:
        sender.sendall(b"POST /in HTTP/1.1\r\nContent-Length: 9\r\n\r\na\nb\n")
        sender.shutdown(socket.SHUT_WR)
        assert b" 400 " in sender.recv(100)
    assert "0 used + 0 rejected" in process.stop().err


def test_posts_wait_while_the_job_is_behind_and_none_is_lost(job):
    port = free_port()
    process = job(echo(LISTEN).replace("stdout:", f"tcp+connect://localhost:{port}"))
    body = (b"x" * 1023 + b"\n") * 4096
    with ThreadPoolExecutor(4) as pool, ThreadPoolExecutor(1) as reader:
        statuses = pool.map(lambda _: post(process, body).status, range(40))
        process.wait_for("holds the job back")
        with socket.create_server(("127.0.0.1", port)) as server, server.accept()[0].makefile("rb") as received:
            total = reader.submit(lambda: sum(line != b"\n" for line in received))
            assert set(statuses) == {200}
            process.stop()
            assert total.result() == 40 * 4096


def test_tokens(job):
    process = job(echo(LISTEN), "--token", "s3cret")
    assert post(process, b"a").status == 401
    assert post(process, b"b", {"Authorization": "Bearer s3cret"}).status == 200
    result = process.stop()
    assert lines(result) == ["b"]
    assert "s3cret" not in result.err
    for wrong in ["--token", "a b"], ["--token", "a", "--no-auth"], ["--allow-origin", "https://a.example/"]:
        assert wrong[0] in run(echo(LISTEN), *wrong, status=2).err


@pytest.mark.parametrize(("flags", "status"), [([], 401), (["--no-auth"], 200)])
def test_beyond_loopback_a_token_is_needed(job, flags, status):
    assert post(job(echo("http+listen://0.0.0.0:0/in", allow="127.0.0.1"), *flags), b"a").status == status


def test_an_allowed_origin_may_post(job):
    process = job(echo(LISTEN), "--allow-origin", "https://wiki.example")
    page = {"Origin": "https://wiki.example", "Sec-Fetch-Site": "cross-site"}
    for method in "OPTIONS", "POST":
        answer = post(process, method.encode(), page, method)
        assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (200, page["Origin"])
    assert post(process, b"a", {"Origin": "https://wiki.example.net"}).status == 403
    assert lines(process.stop()) == ["POST"]


def example_gives(start, name, feed, expected):
    process = start("run", "-p", f"feed={feed.url}", "-p", "port=0", ROOT / "examples" / name)
    url = process.wait_for(r"serving \w+ on (\S+)\n")[1]
    process.wait_until(lambda: rows(http_get(url + "?once=1")) == expected)
    assert rejected(process.stop()) == 0


def test_the_wikimedia_example(start):
    edit = {"type": "edit", "wiki": "enwiki", "bot": False, "meta": {"domain": "en.wikipedia.org"}}
    changes = [{"wiki": "dewiki"}, {}, {}, {"bot": True}, {"type": "log"}, {"meta": {"domain": "canary"}}]
    body = "".join(
        f"event: message\nid: {n}\ndata: {json.dumps(edit | change)}\n\n" for n, change in enumerate(changes)
    )
    feed = Feed(then_silence(EVENT_STREAM + body.encode()))
    example_gives(start, "wikimedia-edits.pig", feed, [["enwiki", "2"], ["dewiki", "1"]])


def test_the_bluesky_example(start):
    texts = "hello\nto the world", "hello"
    posts = [{"time_us": 1, "commit": {"operation": "create", "record": {"text": text}}} for text in texts]
    feed = WebSocketFeed(sends(*posts, {"commit": {"operation": "delete"}}, {"kind": "identity"}, close=False))
    example_gives(start, "bluesky-words.pig", feed, [["hello", "2"], ["world", "1"]])
