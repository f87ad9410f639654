import bz2
import gzip
import random
import re
import struct
import subprocess
from pathlib import Path

import pytest

import captures
from captures import TCP, fragments, frame, ipv4, ipv6, pcap, pcapng, udp
from harness import TROUGH, rows, run, ticks

LONG = b"".join(b"%04d," % number for number in range(1000))


def load(capture, options="{}", name="a.pcap", status=0):
    Path(name).write_bytes(capture)
    script = f"a = LOAD 'pcap:{name}' USING HStream('\\n', '{options}'); STORE a INTO 'stdout:';"
    return run(script, "--rejects", "rejects.txt", status=status)


def lines(result):
    return [row[0].encode() for row in rows(result.out)]


@pytest.mark.parametrize("write", [pcap, pcapng])
@pytest.mark.parametrize("link", ["ETHERNET", "COOKED", "COOKED_V2", "LOOPBACK", "OPENBSD_LOOPBACK", "RAW"])
def test_each_link_type(link, write):
    link = getattr(captures, link)
    frames = [
        frame(ipv4(udp(b"a")), link),
        frame(ipv6(udp(b"b\nc\n")), link),
        frame(ipv4(udp(b"d"), options=bytes(8)), link, vlans=[0x8100]),
        frame(ipv6(udp(b"e"), options=bytes(12)), link, vlans=[0x88A8, 0x8100]),
    ]
    result = load(write(frames, link))
    assert (lines(result), result.err) == ([b"a", b"b", b"c", b"d", b"e"], "")


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("nanoseconds", [False, True])
def test_byte_orders_and_precisions(order, nanoseconds):
    assert lines(load(pcap([ipv4(udp(b"a"))], order=order, nanoseconds=nanoseconds))) == [b"a"]


@pytest.mark.parametrize(("ending", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)])
def test_a_large_capture_keeps_its_order(ending, pack):
    payloads = [b"line %d" % number for number in range(30_000)]
    assert lines(load(pack(pcap([ipv4(udp(payload)) for payload in payloads])), name="a.pcap" + ending)) == payloads


def test_other_traffic_is_reported():
    arp = bytes(12) + b"\x08\x06" + bytes(46)
    packets = [ipv4(udp(b"a")), ipv4(bytes(20), protocol=TCP), ipv6(bytes(8), protocol=58), ipv4(udp(b"dns", 53))]
    result = load(pcap([arp, *map(frame, packets)], captures.ETHERNET), '{"port":514}')
    assert lines(result) == [b"a"]
    assert "read 1 datagrams; skipped 3 packets that are not UDP and 1 datagrams to other ports" in result.err


@pytest.mark.parametrize("ip", [ipv4, ipv6])
def test_fragments_are_joined_in_any_order(ip):
    one, two = fragments(udp(LONG), 1, ip=ip), fragments(udp(LONG[::-1]), 2, size=1000, ip=ip)
    packets = [*one[1:], *two, one[1]]
    random.Random(1).shuffle(packets)
    result = load(pcap([*packets, one[0]]))
    assert (lines(result), result.err) == ([LONG[::-1], LONG], "")


def test_senders_with_one_fragment_id_are_kept_apart():
    one, two = fragments(udp(LONG), 1), fragments(udp(LONG[::-1]), 1, sender="192.0.2.2")
    assert lines(load(pcap([packet for pair in zip(one, two, strict=True) for packet in pair]))) == [LONG, LONG[::-1]]


def test_a_missing_fragment_rejects_its_datagram_alone():
    result = load(pcap([*fragments(udp(LONG), 1)[:-1], ipv4(udp(b"a")), *fragments(udp(LONG), 2)[1:]]))
    assert lines(result) == [b"a"]
    assert "3 received = 1 used + 2 rejected (incomplete datagram: 2)" in result.err


def test_an_old_fragment_is_not_joined_to_a_new_datagram():
    old, new = fragments(udp(b"o" * 2000), 1), fragments(udp(b"n" * 2000), 1)
    result = load(pcap([old[1], *new], times=[0, 31, 31]))
    assert lines(result) == [b"n" * 2000]
    assert "incomplete datagram: 1" in result.err


@pytest.mark.parametrize(("between", "joined"), [(1023, True), (1024, False)])
def test_only_so_many_datagrams_wait(between, joined):
    first, second = fragments(udp(b"x" * 2000), 0)
    others = [ipv4(bytes(8), fragment=(1 + number, 8, True)) for number in range(between)]
    assert lines(load(pcap([first, *others, second]))) == [b"x" * 2000] * joined


def test_packets_that_contradict_themselves_are_rejected():
    first, second = fragments(udp(b"x" * 2000), 1)
    overlap = [first, first[:-1] + b"y", second]
    too_long = [ipv4(bytes(100), fragment=(2, 65528, False))]
    result = load(pcap([*overlap, *too_long, ipv4(udp(b"longer")[:-2]), ipv4(b"abc"), ipv4(udp(b"a"))]))
    assert lines(result) == [b"a"]
    assert "1 used + 4 rejected (malformed packet: 4)" in result.err


def test_truncated_packets_are_rejected():
    packets = [ipv4(udp(b"a")), ipv4(udp(b"b" * 100)), *fragments(udp(LONG), 1), ipv4(bytes(100), protocol=TCP)]
    result = load(pcap(packets, snap=40))
    assert lines(result) == [b"a"]
    assert "1 used + 2 rejected (truncated packet: 2)" in result.err
    place, _, text = Path("rejects.txt").read_text().splitlines()[0].split("\t")
    assert (place, text) == ("a.pcap, packet:2", "b" * 12)


@pytest.mark.parametrize("write", [pcap, pcapng])
def test_a_file_that_ends_in_a_packet_keeps_those_before(write):
    result = load(write([ipv4(udp(b"a")), ipv4(udp(b"b"))])[:-5])
    assert lines(result) == [b"a"]
    assert "truncated packet: 1" in result.err


def test_damaged_headers_are_all_accounted_for():
    chance = random.Random(2)
    packets = []
    for _ in range(5000):
        ip = chance.choice([ipv4, ipv6])
        whole = ip(udp(b"abc"), options=chance.choice([b"", bytes(4)]), fragment=chance.choice([None, (1, 8, True)]))
        packet = bytearray(frame(whole, vlans=chance.choice([[], [0x8100]])))
        packet[chance.randrange(len(packet))] = chance.randrange(256)
        packets += [packet[: chance.choice([999, chance.randrange(len(packet))])], frame(ipv4(udp(b"whole")))]
    result = load(pcap(packets, captures.ETHERNET))
    assert lines(result).count(b"whole") == 5000
    assert re.search("malformed packet: .*truncated packet: .*packets not UDP: ", result.err)


@pytest.mark.parametrize(
    ("capture", "name", "message"),
    [
        (b"just some text, and no capture", "a.pcap", "cannot read 'a.pcap' as a pcap or pcapng file"),
        (pcap([], link=105), "a.pcap", "has the link type 105"),
        (pcap([]) + b"\xff" * 100, "a.pcap", "cannot read packet 1 of 'a.pcap'"),
        (gzip.compress(pcap([ipv4(udp(LONG))] * 100))[:-20], "a.pcap.gz", "cut short"),
    ],
    ids=["text", "wifi", "damaged", "damaged-gzip"],
)
def test_an_unreadable_file_fails_the_job(capture, name, message):
    assert message in load(capture, name=name, status=1).err


def test_wrong_locations_and_options():
    assert "does not exist" in run("a = LOAD 'pcap:none.pcap'; DUMP a;", status=1).err
    assert "pcap:flows.pcap" in run("a = LOAD 'pcap:'; DUMP a;", status=2).err
    assert "port" in load(pcap([]), '{"port":70000}', status=2).err


def test_a_capture_is_at_rest_and_may_be_a_glob():
    Path("1.pcap").write_bytes(pcap([ipv4(udp(b'{"t":100,"n":"later"}'))]))
    Path("2.pcap").write_bytes(pcapng([ipv4(udp(b'{"t":1,"n":"earlier"}'))]))
    result = run("""a = LOAD 'pcap:*.pcap' USING HStreamJson('{"batchMsec":1000,"timeField":"t"}') AS (n:chararray);
                    STORE a INTO 'stdout:';""")
    assert [tick for tick in ticks(result.out) if tick] == [[["earlier"]], [["later"]]]


def test_the_format_learns_each_sender():
    flow = struct.pack("!HH20x", 5, 1) + bytes(48)
    packets = [ipv4(udp(flow), sender="192.0.2.7"), ipv4(udp(flow))[:-1], ipv6(udp(flow), sender="2001:db8::7")]
    Path("a.pcap").write_bytes(pcap(packets))
    result = run("a = LOAD 'pcap:a.pcap' USING Netflow(); b = FOREACH a GENERATE exporter; STORE b INTO 'stdout:';")
    assert lines(result) == [b"192.0.2.7", b"2001:db8::7"]
    assert "truncated packet: 1" in result.err


def test_libpcap_is_not_loaded_at_every_start():
    assert "libpcap" not in subprocess.check_output(["ldd", TROUGH], text=True)
