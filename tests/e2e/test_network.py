"""LOAD from UDP, TCP and HTTP."""

import base64
import gzip
import json
import re
import signal
import socket
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from feeds import CHUNKED, Feed, byte_by_byte, certify, chunks, reply, reset, then_silence
from harness import free_port, rows, run


def echo(location, **options):
    """A script that copies each line to standard output."""
    text = json.dumps({"batchMsec": 20, **options})
    return f"a = LOAD '{location}' USING HStream(',', '{text}') AS (line:chararray); STORE a INTO 'stdout:';"


def static_echo(location):
    return f"a = LOAD '{location}' AS (line:chararray); STORE a INTO 'stdout:';"


def lines(output):
    return [row[0] for row in rows(output.out)]


def address(process, scheme):
    return "127.0.0.1", int(process.url(scheme).rsplit(":", 1)[1])


def figure(result, name):
    return int(re.search(rf"{name}: (\d+)", result.err)[1])


def rejected(result):
    return int(re.search(r"used \+ (\d+) rejected", result.err)[1])


def udp_socket(source="127.0.0.1"):
    sender = socket.socket(type=socket.SOCK_DGRAM)
    sender.bind((source, 0))
    return sender


def test_datagrams_hold_whole_lines(job):
    process = job(echo("udp://localhost:0"))
    with udp_socket() as sender:
        for datagram in (b"a\nb\n", b"c", b"", b"x" * 60_000, b"d"):
            sender.sendto(datagram, address(process, "udp"))
    assert lines(process.stop()) == ["a", "b", "c", "x" * 60_000, "d"]


def test_every_datagram_is_received_or_counted_as_dropped(job):
    process = job(echo("udp://localhost:0"))
    target = address(process, "udp")
    process.process.send_signal(signal.SIGSTOP)
    with udp_socket() as sender:
        for _ in range(20_000):
            sender.sendto(b"x" * 100, target)
    process.process.send_signal(signal.SIGCONT)
    result = process.stop()
    assert len(lines(result)) + figure(result, "kernel drops") == 20_000


def test_udp_allow_list(job):
    process = job(echo("udp://localhost:0", allow=["127.0.0.2/31"]))
    for last in range(1, 5):
        with udp_socket(f"127.0.0.{last}") as sender:
            sender.sendto(b"%d" % last, address(process, "udp"))
    result = process.stop()
    assert lines(result) == ["2", "3"]
    assert figure(result, "datagrams not allowed") == 2


@pytest.mark.parametrize("scheme", ["udp", "tcp"])
@pytest.mark.parametrize(
    ("host", "options", "bound"),
    [
        ("dummy2", [], "127.0.0.1"),
        ("127.0.0.2", [], "127.0.0.2"),
        ("dummy2", ["--listen", "127.0.0.3"], "127.0.0.3"),
        ("127.0.0.1", ["--listen", "127.0.0.3"], "127.0.0.3"),
    ],
)
def test_binding_rule(job, scheme, host, options, bound):
    assert job(echo(f"{scheme}://{host}:0"), *options).url(scheme).startswith(f"{scheme}://{bound}:")


@pytest.mark.parametrize("scheme", ["udp", "tcp"])
def test_the_port_of_a_load_never_moves(job, scheme):
    _, port = address(job(echo(f"{scheme}://localhost:0")), scheme)
    assert "in use" in run(echo(f"{scheme}://localhost:{port}"), status=1).err


def test_tcp_connections_do_not_mix(job):
    process = job(echo("tcp://localhost:0"))
    target = address(process, "tcp")

    def send(sender):
        data = "".join(f"{sender}-{number}\n" for number in range(5000)).encode()
        with socket.create_connection(target) as connection:
            for offset in range(0, len(data), 997):
                connection.sendall(data[offset : offset + 997])

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(send, range(40)))
    received = lines(process.stop())
    assert sorted(received) == sorted(f"{sender}-{number}" for sender in range(40) for number in range(5000))


def test_tcp_holds_a_fast_sender_back_and_loses_nothing(job):
    process = job(
        "a = LOAD 'tcp://localhost:0' USING HStream() AS (line:chararray);"
        "b = GROUP a ALL WINDOW 600; c = FOREACH b GENERATE COUNT(a); STORE c INTO 'stdout:';"
    )
    with socket.create_connection(address(process, "tcp")) as connection:
        for _ in range(200):
            connection.sendall(b"0123456789012345678\n" * 50_000)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""
    assert lines(process.stop())[-1] == "10000000"


def test_tcp_keeps_a_last_line_only_after_a_clean_close(job):
    process = job(echo("tcp://localhost:0"))
    with socket.create_connection(address(process, "tcp")) as connection:
        connection.sendall(b"GET")
    process.wait_until(lambda: lines(process) == ["GET"])
    with socket.create_connection(address(process, "tcp")) as connection:
        connection.sendall(b"GET /index.html 200\nreset")
        process.wait_until(lambda: len(lines(process)) == 2)
        reset(connection)
    with socket.create_connection(address(process, "tcp")) as connection:
        connection.sendall(b"open\nunfinished")
        result = process.stop()
    assert lines(result) == ["GET", "GET /index.html 200", "open"]
    assert rejected(result) == 2


@pytest.mark.parametrize("target", [b"/", b"/" + b"x" * 20_000], ids=["short", "long"])
def test_tcp_closes_a_connection_that_opens_with_http(job, target):
    process = job(echo("tcp://localhost:0"))
    with socket.create_connection(address(process, "tcp")) as connection:
        byte_by_byte(b"POST ")(connection)
        connection.sendall(target + b" HTTP/1.1\r\nHost: localhost\r\n\r\nforged\n")
        process.wait_for("HTTP request")
    assert lines(process.stop()) == []


def test_tcp_allow_list(job):
    process = job(echo("tcp://localhost:0", allow="127.0.0.2"))
    for source in ("127.0.0.1", "127.0.0.2"):
        with socket.create_connection(address(process, "tcp"), source_address=(source, 0)) as connection:
            connection.sendall(source.encode() + b"\n")
    assert lines(process.stop()) == ["127.0.0.2"]


def test_tcp_client_reconnects_and_never_joins_records(job):
    feed = Feed(b"a\nhal", then_silence(b"b\n"), http=False)
    process = job(echo(f"tcp+connect://localhost:{feed.port}"))
    process.wait_until(lambda: lines(process) == ["a", "b"])
    assert rejected(process.stop()) == 1


def test_tcp_client_can_end_with_its_server():
    feed = Feed(b"a\nb", http=False)
    assert lines(run(echo(f"tcp+connect://localhost:{feed.port}", reconnect=False))) == ["a", "b"]


ZIPPED = "Content-Encoding: gzip\r\n"
BODIES = {
    "length": reply(b"a\nb\nc"),
    "chunks": CHUNKED + chunks(b"a\n", b"b", b"\nc", b""),
    "until close": b"HTTP/1.0 200 OK\r\n\r\na\nb\nc",
    "after a hint": b"HTTP/1.1 103 Early Hints\r\n\r\n" + reply(b"a\nb\nc"),
    "gzip members": reply(gzip.compress(b"a\nb") + gzip.compress(b"") + gzip.compress(b"\nc"), headers=ZIPPED),
}


@pytest.mark.parametrize("pace", [bytes, byte_by_byte])
@pytest.mark.parametrize("kind", BODIES)
def test_a_clean_reply_ends_the_input(kind, pace):
    assert lines(run(echo(Feed(pace(BODIES[kind])).url))) == ["a", "b", "c"]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_reply_has_no_size_limit(zipped):
    body = b"0123456789\n" * 3_000_000
    feed = Feed(reply(gzip.compress(body, 1), headers=ZIPPED) if zipped else reply(body))
    assert run(f"a = LOAD '{feed.url}'; b = GROUP a ALL; c = FOREACH b GENERATE COUNT(a); DUMP c;").out == "(3000000)\n"


def test_an_endless_gzip_reply_is_read_as_it_comes(job):
    zipper = zlib.compressobj(wbits=31)
    part = zipper.compress(b"a\nb\n") + zipper.flush(zlib.Z_SYNC_FLUSH)
    head = CHUNKED.replace(b"OK\r\n", b"OK\r\n" + ZIPPED.encode())
    process = job(echo(Feed(then_silence(head + chunks(part))).url))
    process.wait_until(lambda: lines(process) == ["a", "b"])
    assert "trying again" not in process.stop().err


def test_basic_authentication_stays_out_of_the_output():
    feed = Feed(reply(status=503), reply(b"a\n"))
    result = run(echo(feed.url.replace("//", "//ann:s3c%40ret@")))
    assert f"Authorization: Basic {base64.b64encode(b'ann:s3c@ret').decode()}\r\n" in feed.requests[1]
    assert "User-Agent: Trough/" in feed.requests[1]
    assert lines(result) == ["a"]
    assert "s3c" not in result.err


def test_credentials_follow_a_redirect_only_within_their_origin():
    other = Feed(reply(b"a\n"))
    first = Feed(reply(status=301, headers="Location: ../b c?d=1\r\n"), reply(b"", 307, f"Location: {other.url}\r\n"))
    assert lines(run(echo(first.url + "/x/y", token="t0ken", headers=["X-Key: k3y"]))) == ["a"]
    assert first.requests[1].startswith("GET /feed/b%20c?d=1 HTTP/1.1\r\n")
    assert "Authorization: Bearer t0ken\r\nX-Key: k3y\r\n" in first.requests[1]
    assert "t0ken" not in other.requests[0]
    assert "k3y" not in other.requests[0]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([reply(status=401)], "401 Unauthorized"),
        ([reply(status=403)], "403 Forbidden"),
        ([reply(status=404)], "404 Not Found"),
        ([reply(status=302, headers="Location: /\r\n")] * 11, "redirects more than 10 times"),
        ([reply(status=302, headers="Location: ftp://localhost/\r\n")], "not followed"),
        ([reply(b"a", headers="Content-Encoding: br\r\n")], "encoded as 'br'"),
        ([b"SSH-2.0-server\r\n\r\n"], "not valid HTTP"),
    ],
)
def test_lasting_failures_end_the_job(steps, message):
    assert message in run(echo(Feed(*steps).url), status=1).err


def test_a_feed_that_is_down_cut_or_silent_is_picked_up_again(job):
    port = free_port()
    process = job(echo(f"http://localhost:{port}/", idleTimeoutMsec=500))
    process.wait_for("trying again")
    Feed(CHUNKED + chunks(b"a\nhal"), then_silence(CHUNKED + chunks(b"b\nhal")), reply(b"c\n"), port=port)
    result = process.wait()
    assert lines(result) == ["a", "b", "c"]
    assert rejected(result) == 2


def test_retry_after_sets_the_pause_and_a_stop_ends_it(job):
    process = job(echo(Feed(reply(status=429, headers="Retry-After: 120\r\n")).url))
    process.wait_for(r"429 Too Many Requests; trying again in 120\.0 s")
    process.stop()


def test_reconnect_after_a_clean_end(job):
    process = job(echo(Feed(reply(b"a"), reply(b"b")).url, reconnect=True))
    process.wait_until(lambda: lines(process) == ["a", "b"])
    process.stop()


@pytest.mark.parametrize(
    "cut", [reply(b"a\nb\n")[:-1], reply(gzip.compress(b"a\nb\n")[:-4], headers=ZIPPED)], ids=["body", "gzip"]
)
def test_a_static_fetch_that_is_cut_fails(cut):
    feed = Feed(cut, reply(b"a\nb\n"))
    assert "cut short" in run(static_echo(feed.url), status=1).err
    assert len(feed.requests) == 1


def test_a_static_fetch_gives_up():
    assert "503" in run(static_echo(Feed(*[reply(status=503)] * 4).url), status=1).err


@pytest.mark.parametrize(("name", "host"), [("DNS:localhost", "localhost"), ("IP:127.0.0.1", "127.0.0.1")])
def test_tls_with_a_private_authority(name, host):
    feed = Feed(reply(b"a\n" * 50_000), tls=certify(name))
    assert lines(run(echo(feed.url.replace("localhost", host), caFile="cert.pem"))) == ["a"] * 50_000


@pytest.mark.parametrize(("name", "options"), [("DNS:localhost", {}), ("DNS:other.test", {"caFile": "cert.pem"})])
def test_a_bad_certificate_ends_the_job_before_any_request(name, options):
    feed = Feed(reply(b"a\n"), tls=certify(name))
    assert "is not trusted" in run(echo(feed.url, **options), status=1).err
    assert feed.requests == []


@pytest.mark.parametrize(
    ("location", "options", "message"),
    [
        ("udp://localhost", {}, "has no port"),
        ("tcp+connect://localhost", {}, "has no port"),
        ("tcp://localhost:0", {"allow": "127.0.0.0/33"}, "is not a subnet"),
        ("http://localhost:0/", {"idleTimeoutMs": 1}, "idleTimeoutMsec"),
        ("http://localhost:0/", {"headers": ["no colon"]}, "a name, a colon and a value"),
        ("http://localhost:0/", {"token": "a\nb"}, "line break"),
    ],
)
def test_wrong_locations_and_options(location, options, message):
    assert message in run(echo(location, **options), status=2).err
