"""ApacheLog and Syslog: their formats, their framings, real senders, and the generated streams."""

import json
import random
import socket
import ssl
import subprocess
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import pytest

from feeds import certify
from harness import PATIENCE_SECONDS, ROOT, Process, eventually, free_port, http_get, rows, run, ticks, trough

Start = Callable[..., Process]
Object = dict[str, Any]

PRINT = "STORE r INTO 'stdout:' USING HStreamJson();"
START = "192.0.2.1 - - [04/Jul/2021:10:20:30 +0530]"
COMMON = f'{START} "GET /a?b=c HTTP/1.1" 200 512'
HIT = {
    "host": "192.0.2.1",
    "ident": None,
    "user": None,
    "time": "2021-07-04T10:20:30.000+05:30",
    "method": "GET",
    "uri": "/a?b=c",
    "protocol": "HTTP/1.1",
    "status": 200,
    "bytes": 512,
    "referer": None,
    "agent": None,
}
NO_REQUEST = {"method": None, "uri": None, "protocol": None}
NO_MESSAGE = dict.fromkeys(["facility", "severity", "time", "host", "app", "procid", "msgid", "data", "message"])


def objects(text: str) -> list[Object]:
    return [json.loads(line) for line in text.split("\n") if line]


def load(loader: str, data: str | bytes) -> list[Object]:
    return objects(run(f"r = LOAD 'stdin:' USING {loader}; {PRINT}", stdin=data).out)


def listen(job: Start, scheme: str, loader: str) -> tuple[Process, tuple[str, int]]:
    process = job(f"r = LOAD '{scheme}://127.0.0.1:0' USING {loader}; {PRINT}")
    return process, ("127.0.0.1", int(process.url(scheme).rsplit(":")[-1]))


def messages(found: list[Object]) -> list[str]:
    return [row["message"] for row in found]


def counted(message: bytes) -> bytes:
    return b"%d %s" % (len(message), message)


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        (COMMON, {}),
        (f"\ufeff{COMMON}\r\n\n", {}),
        (f"{COMMON} 0.003 extra", {}),
        (f'{COMMON} "-" "-"', {}),
        (f'{COMMON} "http://r/" "A b" "10.0.0.1" 77', {"referer": "http://r/", "agent": "A b"}),
        (f'{COMMON} "" "cut of', {"referer": "", "agent": "cut of"}),
        (f'{COMMON} "http://r/"', {"referer": "http://r/"}),
        (rf'{COMMON} "a\" \"b" "c\\"', {"referer": 'a" "b', "agent": "c\\"}),
        (rf'{COMMON} "\xc3\xA9\x22\t" "\xe4\x22\xzz"', {"referer": 'é"\t', "agent": r'\xe4"\xzz'}),
        (f'{START} "-" 408 -', NO_REQUEST | {"status": 408, "bytes": None}),
        (rf'{START} "\x16\x03 a" 200 512', NO_REQUEST | {"uri": "\x16\x03 a"}),
        (f'{START} "GET /a b" 200 512', {"uri": "/a b", "protocol": None}),
        (rf'{START} "GET /\" x HTTP/2" 200 512', {"uri": '/" x', "protocol": "HTTP/2"}),
        (COMMON.replace("- -", '- ""'), {"user": ""}),
        (COMMON.replace("- -", "- ann lee"), {"user": "ann lee"}),
        (COMMON.replace("192.0.2.1 - -", "2001:db8::1 id bo"), {"host": "2001:db8::1", "ident": "id", "user": "bo"}),
        (COMMON.replace("+0530", "-0800"), {"time": "2021-07-04T10:20:30.000-08:00"}),
        (f"{COMMON}000000000", {"bytes": 512_000_000_000}),
        (f"<190>Jul  4 10:20:30 web nginx: {COMMON}", {}),
        (f"<190>Jul  4 10:20:30 nginx: {COMMON}", {}),
        (f"Jul  4 10:20:30 web httpd[7]: {COMMON}", {}),
        (f"Jul 14 10:20:30 web httpd[7]: {COMMON}", {}),
        (f"2021-07-04T10:20:30.5+00:00 web httpd: {COMMON}", {}),
        (f'<190>1 - web httpd - - [a b="c"] {COMMON}', {}),
        (counted(f"<190>1 - web httpd - - - {COMMON}".encode()).decode(), {}),
    ],
)
def test_access_line(line: str, changes: Object) -> None:
    assert load("ApacheLog()", line) == [HIT | changes]


def test_bad_access_lines_are_rejected_alone() -> None:
    bad = [
        "hello",
        START,
        f'{START} "GET / HT',
        f'{START} "GET /" 200',
        f"{COMMON}x",
        f"example.org:80 {COMMON}",
        COMMON.replace("04/Jul", "31/Jun"),
        COMMON.replace("200", "OK"),
        "<13>Jul  4 10:20:30 web cron: hello",
    ]
    data = "".join(f"{line}\n{COMMON}\n" for line in bad)
    result = run(f"r = LOAD 'stdin:' USING ApacheLog(); {PRINT}", "--rejects", "rejects", stdin=data)
    assert objects(result.out) == [HIT] * len(bad)
    assert "expected %t at byte 16" in result.err + Path("rejects").read_text()
    assert len(Path("rejects").read_text().splitlines()) == len(bad)


@pytest.mark.parametrize(
    ("loader", "sample"),
    [
        ("ApacheLog()", rf'{COMMON} "http://r/\x41" "A \"b\""'),
        ("Syslog()", r'<13>1 2021-07-04T10:20:30Z h a 1 m [a b="c\]" d="e"][f] text'),
    ],
)
def test_damaged_lines_read_the_same_whatever_is_asked_of_them(loader: str, sample: str) -> None:
    chance = random.Random(1)

    def damaged() -> str:
        at = chance.randrange(len(sample))
        return sample[:at] + chance.choice('" \\[]-9=x') + sample[at + chance.choice([0, 1, 5, 200]) :]

    Path("log").write_text("".join(damaged() + "\n" for _ in range(3000)))
    whole = objects(run(f"r = LOAD 'log' USING {loader}; {PRINT}").out)
    assert len(whole) > 500
    for field in whole[0]:
        alone = run(f"all_of = LOAD 'log' USING {loader}; r = FOREACH all_of GENERATE {field}; {PRINT}")
        assert objects(alone.out) == [{field: row[field]} for row in whole]


@pytest.mark.parametrize(
    ("form", "line", "fields"),
    [
        (
            '%v:%p %h %l %u %t "%r" %>s %O %D "%{X-Id}i" %{sid}C',
            f'www:80 {COMMON} 1500 "a b" -',
            HIT
            | {
                "server_name": "www",
                "server_port": 80,
                "request_time_us": 1500,
                "http_x_id": "a b",
                "cookie_sid": None,
            },
        ),
        (
            r'\$remote_addr [\$time_iso8601] "\$request" \$upstream_addr \${request_time}s \$msec',
            '::1 [2021-07-04T10:20:30+02:00] "PUT /x HTTP/2.0" a:1, b:2 : c:3 0.25s 12.5',
            {
                "host": "::1",
                "time": "2021-07-04T10:20:30.000+02:00",
                "method": "PUT",
                "uri": "/x",
                "protocol": "HTTP/2.0",
                "upstream_addr": "a:1, b:2 : c:3",
                "request_time": 0.25,
                "time_2": 12.5,
            },
        ),
        (r"\$msec|\$status", "1700000000.123|404", {"time": "2023-11-14T22:13:20.123Z", "status": 404}),
        ("%{usec}t %U%q", "1700000000123999 /a?b", {"time": "2023-11-14T22:13:20.123Z", "uri": "/a?b"}),
        ("%{%F %T %z}t 100%% %s", "2021-07-04 10:20:30 +0530 100% 200", {"time": HIT["time"], "status": 200}),
        ("%{X-Forwarded-For}i %m", "a, b GET", {"http_x_forwarded_for": "a, b", "method": "GET"}),
        ("%s %s", "302 200", {"status": 302, "status_2": 200}),
    ],
)
def test_custom_format(form: str, line: str, fields: Object) -> None:
    option = form.replace('"', r"\\\"")
    for loader in (f"ApacheLog('{form}')", f"""ApacheLog('{{"format":"{option}"}}')"""):
        assert load(loader, f"{line}\n?\n") == [dict.fromkeys(HIT) | fields]


@pytest.mark.parametrize(
    ("clause", "complaint"),
    [
        ("ApacheLog('%h %Z')", "unknown directive %Z"),
        ("ApacheLog('%h%l')", "nothing between %h and %l"),
        ("ApacheLog('%h %{a')", "middle of a directive"),
        ("ApacheLog('plain')", "no directive"),
        ("""ApacheLog('{"batchMsec":1000,"timeField":"tiem"}')""", "did you mean 'time'"),
        ("Syslog() AS (a,b,c,d,e,f,g,h,i,j)", "gives 9"),
        ("""Syslog('{"timeZone":"Mars/Olympus"}')""", "Mars/Olympus"),
        ("""Syslog('{"keyFile":"key.pem"}')""", "certFile"),
    ],
)
def test_wrong_loader_is_a_script_error(clause: str, complaint: str) -> None:
    assert complaint in run(f"r = LOAD 'tcp://127.0.0.1:0' USING {clause}; DUMP r;", status=2).err


def test_as_renames_and_casts_by_position() -> None:
    (row,) = load("ApacheLog() AS (client, i, u, at, m, path, p, code:chararray, size)", COMMON)
    assert (row["client"], row["at"], row["code"], row["size"], len(row)) == ("192.0.2.1", HIT["time"], "200", 512, 9)


def test_time_field_need_not_be_in_the_schema() -> None:
    Path("log").write_text("".join(COMMON.replace(":30 ", f":{second} ") + "\n" for second in (31, 30, 31)))
    script = """hits = LOAD 'log' USING ApacheLog('{"batchMsec":1000,"timeField":"time"}') AS (client);
        by_client = GROUP hits BY client; r = FOREACH by_client GENERATE COUNT(hits); STORE r INTO 'stdout:';"""
    assert ticks(run(script).out) == [[["1"]], [["2"]]]


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        (
            '<165>1 2021-07-04T10:20:30.123456-07:00 h a 12 ID7 [x@1 k="a\\"\\]\\\\\\n" e=""][y] \ufeffhi',
            {
                "facility": 20,
                "severity": 5,
                "time": "2021-07-04T10:20:30.123-07:00",
                "host": "h",
                "app": "a",
                "procid": "12",
                "msgid": "ID7",
                "data": {"x@1": {"k": 'a"]\\\\n', "e": ""}, "y": {}},
                "message": "hi",
            },
        ),
        ("<0>1 - - - - - -", {"facility": 0, "severity": 0, "message": ""}),
        ('1 - h - - - [a b="c] x', {"host": "h", "message": '[a b="c] x'}),
        (
            "2021-07-04T10:20:30Z h postfix/smtpd[9]:  a: b",
            {"time": "2021-07-04T10:20:30.000Z", "host": "h", "app": "postfix/smtpd", "procid": "9", "message": "a: b"},
        ),
        (
            "2021-07-04T10:20:30Z h -- MARK --",
            {"time": "2021-07-04T10:20:30.000Z", "host": "h", "message": "-- MARK --"},
        ),
        (
            "<191>52: r1: *Nov 14 08:30:56: up",
            {"facility": 23, "severity": 7, "message": "52: r1: *Nov 14 08:30:56: up"},
        ),
        ("<8>Feb 30 10:20:30 h a: b", {"facility": 1, "severity": 0, "message": "Feb 30 10:20:30 h a: b"}),
        ("<8>Feb  3 10:20:30 2021 h", {"facility": 1, "severity": 0, "message": "Feb  3 10:20:30 2021 h"}),
        ("<192>too high", {"message": "<192>too high"}),
        ("12 monkeys", {"message": "12 monkeys"}),
    ],
)
def test_syslog_message(line: str, fields: Object) -> None:
    assert load("Syslog()", line) == [NO_MESSAGE | fields]


def test_structured_data_is_read_by_key() -> None:
    script = "m = LOAD 'stdin:' USING Syslog(); r = FOREACH m GENERATE (int)(data#'a'#'n') + 1; DUMP r;"
    assert run(script, stdin='<1>1 - - - - - [a n="41"]\n<1>1 - - - - - -').out == "(42)\n()\n"


def test_bsd_time_takes_the_nearest_year_and_the_given_zone() -> None:
    now = datetime.now(UTC).replace(microsecond=0, tzinfo=None)
    times = [now + timedelta(days=days) for days in (-170, -1, 0, 1, 170)]
    data = "".join(f"<13>{time:%b %e %H:%M:%S} h a: b\n" for time in times)
    for loader, zone in (("Syslog()", "Z"), ("""Syslog('{"timeZone":"Asia/Kolkata"}')""", "+05:30")):
        assert [row["time"] for row in load(loader, data)] == [f"{time.isoformat()}.000{zone}" for time in times]
    assert load("Syslog()", "Feb 29 00:00:00.25 h")[0]["time"].endswith("-02-29T00:00:00.250Z")


def test_framings_mix_and_may_be_cut_anywhere(job: Start) -> None:
    process, address = listen(job, "tcp", "Syslog()")
    stream = counted(b"<1>a\nb\n") + b"<1>c\r\n<1>d\0<1>e\n\0" + counted(b"<1>f") + b"\n7 up\n" + b"99 <1>cut"
    with socket.create_connection(address) as sender:
        sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in stream:
            sender.sendall(bytes([byte]))
    result = process.stop()
    assert messages(objects(result.out)) == ["a\nb", "c", "d", "e", "f", "7 up"]
    assert "cut short" in result.err


def test_overlong_message_is_rejected_alone() -> None:
    long = b"<1>" + b"x" * (17 << 20)
    assert messages(load("Syslog()", counted(long) + b"<1>a\n" + long + b"\n" + counted(b"<1>b"))) == ["a", "b"]


def test_datagram_is_one_message_but_many_access_lines(job: Start) -> None:
    syslog, syslog_address = listen(job, "udp", "Syslog()")
    access, access_address = listen(job, "udp", "ApacheLog()")
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for datagram in (b"<1>a\nb\n", b"", b"<1>c\0"):
            sender.sendto(datagram, syslog_address)
        for datagram in (f"{COMMON}\n{COMMON}".encode(), COMMON.encode()):
            sender.sendto(datagram, access_address)
    assert messages(objects(syslog.stop().out)) == ["a\nb", "c"]
    assert objects(access.stop().out) == [HIT] * 3


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_tls(job: Start, version: ssl.TLSVersion) -> None:
    certify("IP:127.0.0.1")
    process, address = listen(job, "tcp", """Syslog('{"certFile":"cert.pem","keyFile":"key.pem"}')""")
    context = ssl.create_default_context(cafile="cert.pem")
    context.maximum_version = version
    sent = [f"message {number}" for number in range(30_000)]
    with socket.create_connection(address) as plain:
        plain.sendall(b"<1>not encrypted\n")
    with context.wrap_socket(socket.create_connection(address, PATIENCE_SECONDS), server_hostname=address[0]) as sender:
        sender.sendall(b"".join(counted(f"<1>{text}".encode()) for text in sent) + b"<1>last")
        sender.unwrap().close()
    with context.wrap_socket(socket.create_connection(address, PATIENCE_SECONDS), server_hostname=address[0]) as sender:
        sender.sendall(b"<1>whole\n<1>with no closing alert")
    result = process.stop()
    assert messages(objects(result.out)) == [*sent, "last", "whole"]
    assert "cut short" in result.err
    assert result.err.count("did not complete a TLS handshake") == 1


def test_tls_needs_a_readable_key() -> None:
    certify("IP:127.0.0.1")
    script = """r = LOAD 'tcp://127.0.0.1:0' USING Syslog('{"certFile":"cert.pem"}'); DUMP r;"""
    assert "keyFile" in run(script, status=1).err


@pytest.mark.parametrize("protocol", ["--rfc3164", "--rfc5424"])
@pytest.mark.parametrize("transport", ["--udp", "--tcp", "--tcp --octet-count"])
def test_logger(job: Start, protocol: str, transport: str) -> None:
    process, (host, port) = listen(job, transport[2:5], "Syslog()")
    command = f"logger {protocol} {transport} --server {host} --port {port} --tag shop --id=42 --priority local3.err"
    subprocess.run(command.split(), input=b"one\ntwo: 2\n", check=True, timeout=PATIENCE_SECONDS)
    found = objects(process.stop().out)
    assert messages(found) == ["one", "two: 2"]
    for row in found:
        assert (row["facility"], row["severity"], row["app"], row["procid"]) == (19, 3, "shop", "42")
        assert socket.gethostname().startswith(row["host"])
        assert row["time"]


def test_nginx_logging_to_syslog(job: Start) -> None:
    process, (host, log_port) = listen(job, "udp", "ApacheLog()")
    port = free_port()
    folders = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    Path("nginx.conf").write_text(f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ {folders} access_log syslog:server={host}:{log_port};
                server {{ listen {host}:{port}; return 200 hello; }} }}""")

    def accepts() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((host, port)) == 0

    with subprocess.Popen(["/usr/sbin/nginx", "-p", Path.cwd(), "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            eventually(accepts)
            http_get(f"http://{host}:{port}/a?b", {"User-Agent": 'say "hi" \\'})
            (hit,) = process.wait_until(lambda: objects(process.out))
        finally:
            nginx.terminate()
    assert hit == HIT | {"host": host, "time": hit["time"], "uri": "/a?b", "bytes": 5, "agent": 'say "hi" \\'}


def generated(kind: str, loader: str, seed: int) -> list[Object]:
    found = load(loader, trough("streamgen", kind, "stdout:", "--count", 2000, "--seed", seed).out)
    assert len(found) == 2000
    assert all(row.pop("time") for row in found)
    return found


@pytest.mark.parametrize(("kind", "loader"), [("apachelog", "ApacheLog()"), ("syslog", "Syslog()")])
def test_generated_logs_follow_the_seed(kind: str, loader: str) -> None:
    assert generated(kind, loader, 1) == generated(kind, loader, 1) != generated(kind, loader, 2)


def test_generated_logs_have_errors_and_reserved_addresses() -> None:
    hits = generated("apachelog", "ApacheLog()", 1)
    assert 0 < sum(hit["status"] >= 500 for hit in hits) < 100
    assert all(hit["host"].startswith(("198.18.", "198.19.", "2001:db8:")) for hit in hits)
    found = generated("syslog", "Syslog()", 1)
    assert 0 < sum(row["severity"] <= 3 for row in found) < 400
    assert all(row["host"] and row["app"] and row["procid"] for row in found)
    assert {row["data"] is None for row in found} == {True, False}


def test_project_counts_example(start: Start) -> None:
    port = free_port(socket.SOCK_DGRAM)
    process = start("run", "-p", f"log_port={port}", "-p", "http_port=0", ROOT / "examples" / "project-counts.pig")
    process.wait_for_port(port)
    stream = ("--count", 200, "--seed", 5)
    trough("streamgen", "apachelog", f"127.0.0.1:{port}", *stream)
    lines = trough("streamgen", "apachelog", "stdout:", *stream).out.splitlines()
    counts = Counter(line.split('"')[1].split("/")[3] for line in lines)
    want = [[project, str(count)] for project, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))]
    process.wait_until(lambda: rows(http_get(process.url() + "?once=1")) == want)
