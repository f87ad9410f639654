"""The Netflow loader, on messages that are built here."""

import json
import random
import signal
import socket
import struct
from collections import Counter
from pathlib import Path

import pytest

from flows import (
    NOW,
    VARIABLE,
    a_set,
    account,
    address,
    collect,
    figure,
    ipfix,
    number,
    options_template,
    port_of,
    select,
    send,
    template,
    v5,
    v5_record,
    v9,
)
from harness import ROOT, rows, run, ticks

BYTES = (1, 4)
TIMES = f"(long)start_time - {NOW * 1000}L, (long)end_time - {NOW * 1000}L"
both_versions = pytest.mark.parametrize("version", [v9, ipfix])


def one_flow(version, values, **header):
    """A message with a template and one record, from {(element, length): value}."""
    record = [value if isinstance(value, bytes) else number(value, field[1]) for field, value in values.items()]
    return version(template(version, 256, *values), a_set(256, *record), **header)


def column(found):
    return [row[0] for row in found]


def test_every_field_of_v5(job):
    record = v5_record(first=7000, last=9500)
    found, _ = collect(job, "*", [("127.0.0.2", v5(record, uptime=10_000, nanos=250_000_000, sampling=0x4000 | 100))])
    assert found[0][:-1] == [
        *("127.0.0.2", "5", "2023-11-14T22:13:17.250Z", "2023-11-14T22:13:19.750Z", "192.0.2.1", "198.51.100.2"),
        *("50000", "443", "6", "3", "100", "100", "27", "32", "7", "8", "64496", "64497", "203.0.113.3"),
    ]
    assert "sourceIPv4PrefixLength#24,destinationIPv4PrefixLength#16]" in found[0][-1]


@both_versions
def test_templates_belong_to_their_exporter_and_domain(job, version):
    record = a_set(256, number(1), number(2))
    datagrams = [
        ("127.0.0.2", version(template(version, 256, BYTES, (2, 4)))),
        ("127.0.0.3", version(template(version, 256, (2, 4), BYTES))),
        ("127.0.0.3", version(template(version, 256, (1, 8)), domain=7)),
        *[("127.0.0.2", version(record)), ("127.0.0.3", version(record))] * 2,
        ("127.0.0.3", version(record, domain=7)),
    ]
    found, _ = collect(job, "exporter, bytes, packets", datagrams)
    assert found == [["127.0.0.2", "1", "2"], ["127.0.0.3", "2", "1"]] * 2 + [["127.0.0.3", str(2**32 + 2), ""]]


@both_versions
def test_a_new_template_replaces_the_old_at_once(job, version):
    data = a_set(256, number(0x00010002))
    message = version(template(version, 256, BYTES), data, template(version, 256, (1, 2)), data)
    assert column(collect(job, "bytes", [message])[0]) == ["65538", "1", "2"]


@both_versions
def test_data_waits_for_its_template(job, version):
    datagrams = [
        version(a_set(256, number(1), number(2)), a_set(300, number(9), number(9))),
        ("127.0.0.2", version(a_set(256, number(8)))),
        version(template(version, 256, BYTES), a_set(256, number(3))),
    ]
    found, result = collect(job, "bytes", datagrams, "--rejects", "rejects")
    assert column(found) == ["1", "2", "3"]
    assert account(result) == (5, 3, 2)
    assert "waiting" not in result.err
    assert [row[1:] for row in rows(Path("rejects").read_text())] == [
        ["no template: template 300 of domain 0 had not come by the end, from 127.0.0.1", "012c000c0000000900000009"],
        ["no template: template 256 of domain 0 had not come by the end, from 127.0.0.2", "0100000800000008"],
    ]


def test_the_room_for_waiting_is_limited():
    sets = [ipfix(a_set(256, number(index), bytes(59_996))) for index in range(300)]
    stream = b"".join([*sets, ipfix(template(ipfix, 256, BYTES, (210, 59_996)))])
    result = run(select("stdin:", "bytes"), stdin=stream)
    kept = 16 * 2**20 // (60_004 + 256)
    assert column(rows(result.out)) == [str(index) for index in range(300 - kept, 300)]
    assert account(result) == (300, kept, 300 - kept)


def test_idle_templates_are_forgotten_at_the_limit():
    messages = [ipfix(template(ipfix, 256 + index, BYTES), a_set(256, number(1))) for index in range(4097)]
    messages.append(ipfix(a_set(257, number(2)), a_set(256 + 4096, number(3))))
    result = run(select("stdin:", "bytes"), stdin=b"".join(messages))
    assert Counter(column(rows(result.out))) == {"1": 4097, "3": 1}
    assert (figure(result, "templates forgotten"), figure(result, "no template")) == (512, 1)


def test_idle_exporters_are_forgotten_at_the_limit(job):
    process = job(select("udp://127.0.0.1:0", "bytes", batchMsec=5))
    for group in range(165):  # Each group is seen through before the next, so that none is dropped.
        others = [(f"127.1.{group}.{host}", v9(template(v9, 256, BYTES))) for host in range(1, 101)]
        send(process, [*others, one_flow(v9, {BYTES: 1}) if group == 0 else v9(a_set(256, number(1)))])
        process.wait_until(lambda group=group: len(rows(process.out)) > group)
    send(process, [("127.1.0.1", v9(a_set(256, number(2)))), ("127.1.164.1", v9(a_set(256, number(3))))])
    result = process.stop()
    assert Counter(column(rows(result.out))) == {"1": 165, "3": 1}
    assert figure(result, "templates forgotten") == 2048


def ntp(millis):
    return (NOW + 2_208_988_800 << 32) + (millis << 32) // 1000


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({(150, 4): NOW - 9, (151, 4): NOW - 2}, [-9000, -2000]),
        ({(152, 8): NOW * 1000 - 1234, (153, 8): NOW * 1000 - 1}, [-1234, -1]),
        ({(154, 8): ntp(123) & ~0x7FF, (155, 8): ntp(999) & ~0x7FF}, [123, 999]),
        ({(156, 8): ntp(1), (157, 8): 5 << 32}, [1, (2**32 + 5 - 2_208_988_800 - NOW) * 1000]),
        ({(158, 4): 3_000_000, (159, 4): 1500}, [-3000, -2]),
        ({(22, 4): 1000, (21, 4): 4000, (160, 8): NOW * 1000 - 5000}, [-4000, -1000]),
        ({(22, 4): 2**32 - 1000, (21, 4): 1000, (160, 8): NOW * 1000 - 2**32 - 3000}, [-4000, -2000]),
        ({(22, 4): 1000, (21, 4): 4000}, ["", ""]),
        ({(150, 4): NOW - 9, (161, 4): 1500}, [-9000, -7500]),
        ({(151, 4): NOW, (162, 4): 2_000_000}, [-2000, 0]),
        ({(152, 8): NOW * 1000 - 70, (323, 8): NOW * 1000 - 5}, [-70, -5]),
        ({(152, 8): 2**63 - 1, (153, 8): 2**64 - 1}, ["", ""]),
    ],
)
def test_time_elements(job, values, expected):
    found, _ = collect(job, "version, " + TIMES, [one_flow(ipfix, values)])
    assert found == [["10", *map(str, expected)]]


def test_uptime_wraps(job):
    first, last = 2**32 - 3000, 1200
    datagrams = [
        v5(v5_record(first=first, last=last), uptime=1000),
        one_flow(v9, {(22, 4): first, (21, 4): last}, uptime=1000),
        ipfix(
            options_template(ipfix, 300, (143, 4), (160, 8)),
            a_set(300, number(1), number(NOW * 1000 - 2**32 - 1000, 8)),
        ),
        one_flow(ipfix, {(22, 4): first, (21, 4): last}),
    ]
    assert collect(job, TIMES, datagrams)[0] == [["-4000", "200"]] * 3


@both_versions
def test_sampling_rates(job, version):
    system = (1, 4) if version is v9 else (149, 4)
    interface = (2, 4) if version is v9 else (10, 4)

    def flows(*pairs):
        return a_set(256, *(number(sampler, 1) + number(port) for sampler, port in pairs))

    messages = [
        version(template(version, 256, (48, 1), (10, 4)), flows((1, 1))),
        version(options_template(version, 300, system, (48, 1), (50, 4)), a_set(300, bytes(4), b"\1", number(100))),
        version(options_template(version, 301, interface, (34, 4)), a_set(301, number(5), number(512))),
        version(flows((1, 5), (2, 5), (2, 6))),
        version(options_template(version, 302, system, (305, 4), (306, 4)), a_set(302, bytes(4), number(1), number(9))),
        version(flows((2, 6)), a_set(300, bytes(4), b"\1", number(200)), flows((1, 6))),
        one_flow(version, {(34, 4): 64}),
        one_flow(version, {BYTES: 1}, domain=1),
        v5(v5_record()),
    ]
    found, result = collect(job, "sampling_rate, version", messages)
    assert column(found) == ["", "100", "512", "", "10", "200", "64", "", ""]
    assert (account(result), figure(result, "options records")) == ((9, 9, 0), 4)


@pytest.mark.parametrize(
    ("order", "gaps", "missing"),
    [
        ([0, 1, 2], 0, 0),
        ([0, 3, 4, 6], 2, 3),
        ([0, 2, 1, 3], 0, 0),
        ([0, 4, 2, 5], 2, 2),
        ([0, 1, 2, 1, 2, 3], 0, 0),
        ([900, 901, 0, 1, 3], 1, 1),
        ([-2, -1, 1], 1, 1),
        ([-(2**29), 0, 1], 0, 0),
    ],
    ids=["none", "lost", "reordered", "partly late", "repeated", "restart", "wrap", "restart from high"],
)
@pytest.mark.parametrize("version", [v5, v9, ipfix])
def test_sequence_gaps(job, version, order, gaps, missing):
    step = 1 if version is v9 else 2
    two = [v5_record()] * 2 if version is v5 else [template(version, 256, BYTES), a_set(256, number(1), number(2))]
    _, result = collect(job, "bytes", [version(*two, sequence=place * step % 2**32) for place in order])
    assert figure(result, "sequence gaps") == gaps
    assert figure(result, "missing datagrams" if version is v9 else "missing records") == missing * step
    assert figure(result, "[;,] datagrams") == len(order)


def test_each_engine_has_its_own_sequence(job):
    datagrams = [
        v5(v5_record(), engine=engine, sequence=1000 * engine + turn) for turn in range(3) for engine in (1, 2)
    ]
    assert "sequence gaps" not in collect(job, "bytes", datagrams)[1].err


RICH = {
    (27, 16): address("2001:db8::1"),
    (8, 4): 0,
    (96, VARIABLE): b"\3dns",
    (82, VARIABLE): b"\xff\1\4" + b"e" * 260,
    (56, 6): 0x02005E0000FF,
    (1, 3): 70_000,
    (1, 4, 29305): 5,
    (1, 2, 9): 6,
    (2, 9, 9): 1,
    (999, 1): 7,
    (323, 8): NOW * 1000,
    (210, 2): 0,
}


def test_the_map_of_all_fields():
    script = "a = LOAD 'stdin:' USING Netflow(); b = FOREACH a GENERATE src_addr, bytes, fields;"
    result = run(script + "STORE b INTO 'stdout:' USING HStreamJson();", stdin=one_flow(ipfix, RICH))
    assert json.loads(result.out) == {
        "src_addr": "2001:db8::1",
        "bytes": 70_000,
        "fields": {
            "sourceIPv6Address": "2001:db8::1",
            "sourceIPv4Address": "0.0.0.0",
            "applicationName": "dns",
            "interfaceName": "e" * 260,
            "sourceMacAddress": "02:00:5e:00:00:ff",
            "octetDeltaCount": 70_000,
            "reverseOctetDeltaCount": 5,
            "9.1": 6,
            "9.2": "000000000000000001",
            "999": 7,
            "observationTimeMilliseconds": "2023-11-14T22:13:20.000Z",
        },
    }


@pytest.mark.parametrize("options", [[], ["--no-optimize"]])
def test_some_keys_of_the_map(options):
    script = select("stdin:", "fields#'applicationName', fields#'9.1' + 1, fields#'vlanId'")
    assert rows(run(script, *options, stdin=one_flow(ipfix, RICH)).out) == [["dns", "7", ""]]


def test_as_renames_and_casts_and_time_field_cuts_batches():
    Path("flows").write_bytes(v5(*(v5_record(last=last) for last in (1000, 2500, 1999)), uptime=3000))
    options = '{"batchMsec":1000,"timeField":"end_time"}'
    script = f"""a = LOAD 'flows' USING Netflow('{options}') AS (router, v:double, began, ended:long);
        b = FOREACH a GENERATE v, ended % 10000; STORE b INTO 'stdout:';"""
    assert ticks(run(script).out) == [[["5.0", "8000"], ["5.0", "8999"]], [["5.0", "9500"]]]
    assert "did you mean 'end_time'" in run(script.replace("end_time", "end_tim"), status=2).err


def test_ipfix_over_tcp_in_any_pieces_with_withdrawal(job):
    process = job(select("tcp://127.0.0.1:0", "exporter, bytes"))
    stream = one_flow(ipfix, {BYTES: 1}) + ipfix(template(ipfix, 256), a_set(256, number(2, 2), number(3, 2)))
    stream += ipfix(template(ipfix, 256, (1, 2)), template(ipfix, 2), a_set(256, number(4))) + ipfix()[:9]
    with socket.create_connection(("127.0.0.1", port_of(process, "tcp")), source_address=("127.0.0.2", 0)) as sender:
        sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in stream:
            sender.send(bytes([byte]))
    process.wait_for("no template")
    result = process.stop()
    assert rows(result.out) == [["127.0.0.2", size] for size in "123"]
    assert "(cut short: 1, no template: 1)" in result.err


def test_a_withdrawal_over_udp_is_ignored(job):
    datagrams = [one_flow(ipfix, {BYTES: 1}), ipfix(template(ipfix, 256), a_set(256, number(2)))]
    assert column(collect(job, "bytes", datagrams)[0]) == ["1", "2"]


def test_a_stream_that_loses_its_framing_is_counted():
    result = run(select("stdin:", "bytes"), stdin=v5(v5_record()) + v9() + bytes(200_000))
    assert (account(result), figure(result, "bytes skipped")) == ((2, 1, 1), 200_020)
    assert "version 9 does not tell its length" in result.err


@pytest.mark.parametrize(
    ("datagram", "used", "reason"),
    [
        (b"", 0, "not NetFlow"),
        (b"<13>hello", 0, "not NetFlow"),
        (v9()[:19], 0, "cut short"),
        (v5(v5_record(), v5_record())[:-1], 1, "cut short"),
        (v5(v5_record()) + v5_record(), 1, "bad set"),
        (v9(template(v9, 256, BYTES), a_set(256, number(1)), a_set(256, number(2)))[:-1], 1, "cut short"),
        (ipfix(template(ipfix, 256, BYTES), a_set(256, number(1)))[:-8], 0, "cut short"),
        (ipfix(template(ipfix, 256, (96, VARIABLE)), a_set(256, b"\1a\5a")), 1, "cut short"),
        (v9(struct.pack(">HH", 256, 0)), 0, "bad set"),
        (v9(a_set(77, b"abcd")), 0, "bad set"),
        (v9(template(v9, 256, (1, 0))), 0, "bad template"),
        (v9(template(v9, 255, BYTES)), 0, "bad template"),
        (v9(template(v9, 256, *[BYTES] * 513)), 0, "bad template"),
        (v9(a_set(0, struct.pack(">HHHH", 256, 2, 1, 4))), 0, "bad template"),
    ],
    ids=lambda value: len(value) if isinstance(value, bytes) else value,
)
def test_damage_is_one_reject_and_spares_the_rest(job, datagram, used, reason):
    _, result = collect(job, "*", [datagram, v5(v5_record())])
    assert account(result) == (used + 2, used + 1, 1)
    assert figure(result, reason) == 1


def test_mutated_messages_are_all_accounted_for(job):
    dice = random.Random(1)
    sampler = options_template(v9, 300, (1, 4), (48, 1), (34, 4)), a_set(300, bytes(4), b"\1", number(8))
    seeds = [v5(v5_record()), v9(*sampler), one_flow(v9, {(48, 1): 1, (22, 4): 1, (8, 4): 1}), one_flow(ipfix, RICH)]
    process = job(select("udp://127.0.0.1:0", "*"))
    for _ in range(5000):
        message = bytearray(dice.choice(seeds))
        for _ in range(dice.randrange(4)):
            message[dice.randrange(min(len(message), 90))] = dice.choice([0, 1, 2, 255, dice.randrange(256)])
        send(process, [bytes(message[: dice.choice([None, None, dice.randrange(len(message))])])])
    result = process.stop()
    received, used, rejected = account(result)
    assert received == used + rejected
    assert used == len(rows(result.out)) > 0
    assert figure(result, "[;,] datagrams") + figure(result, "kernel drops") == 5000


@pytest.mark.parametrize("frozen", [True, False])
def test_under_overload_every_datagram_and_flow_is_accounted_for(job, frozen):
    script = """a = LOAD 'udp://127.0.0.1:0' USING Netflow(); b = GROUP a ALL;
        c = FOREACH b GENERATE COUNT_STAR(a); STORE c INTO 'stdout:';"""
    process = job(script)
    target, sent = ("127.0.0.1", port_of(process)), 80_000  # More than the largest socket buffer holds.
    body = v5(*[v5_record()] * 30)
    if frozen:
        process.process.send_signal(signal.SIGSTOP)
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for index in range(sent):
            sender.sendto(body[:16] + number(30 * index) + body[20:], target)
    process.process.send_signal(signal.SIGCONT)
    result = process.stop()
    datagrams, drops = figure(result, "[;,] datagrams"), figure(result, "kernel drops")
    assert datagrams + drops == sent
    assert drops > 0 or not frozen
    assert account(result) == (30 * datagrams, 30 * datagrams, 0)
    assert sum(map(int, column(rows(result.out)))) == 30 * datagrams
    assert figure(result, "missing records") <= 30 * drops


def test_the_example_serves_the_busiest_sources(start):
    process = start("run", "-p", "flow_port=0", "-p", "result_port=0", ROOT / "examples" / "netflow-sources.pig")
    send(process, [v5(v5_record("192.0.2.9", 10), v5_record("192.0.2.7", 5), v5_record("192.0.2.9", 20))])
    with socket.create_connection(("127.0.0.1", port_of(process, "tcp")), 30) as reader, reader.makefile() as lines:
        first = next(line for line in lines if line.strip())
        assert [first, next(lines), next(lines)] == ["192.0.2.9\t2\t30\n", "192.0.2.7\t1\t5\n", "\n"]
