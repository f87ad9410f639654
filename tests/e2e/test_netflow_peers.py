"""The Netflow loader and generator against each other, and against softflowd and nfcapd."""

import re
import socket
import struct
import subprocess
from collections import Counter
from ipaddress import ip_address, ip_network
from pathlib import Path

import pytest

from flows import NOW, account, address, figure, port_of, select
from harness import PATIENCE_SECONDS, eventually, free_port, rows, trough

FORMATS = ["v5", "v9", "ipfix"]
FLOW = "src_addr, dst_addr, src_port, dst_port, protocol, packets, bytes"


def generate(port, *options):
    trough("streamgen", "netflow", f"127.0.0.1:{port}", "--count", 2000, "--rate", 20_000, *options)


def generated(job, *options):
    process = job(select("udp://127.0.0.1:0", FLOW + ", (long)end_time - (long)start_time"))
    generate(port_of(process), *options)
    result = process.stop()
    assert account(result) == (2000, 2000, 0)
    assert "sequence gaps" not in result.err
    return rows(result.out)


def test_a_seed_gives_the_same_flows_in_each_format(job):
    flows = generated(job)
    assert all(generated(job, "--format", name) == flows for name in FORMATS)
    assert generated(job, "--seed", 2) != flows

    reserved = [ip_network(net) for net in ("198.18.0.0/15", "192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")]
    assert all(any(ip_address(host) in net for net in reserved) for flow in flows for host in flow[:2])
    sources = Counter(flow[0] for flow in flows)
    assert len(sources) > 500 and sources.most_common(1)[0][1] > 80
    assert Counter(flow[3] for flow in flows).most_common(1)[0][0] == "443"


@pytest.mark.parametrize(("name", "header", "template_set"), [("v9", 20, 0), ("ipfix", 16, 2)])
def test_templates_are_sent_again(name, header, template_set):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE_SECONDS)
        generate(receiver.getsockname()[1], "--format", name)
        first_sets = [struct.unpack_from(">H", receiver.recv(2000), header)[0] for _ in range(41)]
    assert first_sets[::20] == [template_set] * 3


def test_a_wrong_format_is_refused():
    assert "v5, v9 and ipfix" in trough("streamgen", "netflow", "stdout:", "--format", "v7", status=2).err
    assert "only for" in trough("streamgen", "tweets", "stdout:", "--format", "v9", status=2).err


def unread_bytes(port):
    """What waits in the socket on this UDP port, or None if there is no such socket."""
    found = re.search(rf": 0100007F:{port:04X} \S+ \S+ \w+:(\w+)", Path("/proc/net/udp").read_text())
    return found and int(found[1], 16)


@pytest.mark.parametrize("name", FORMATS)
def test_nfcapd_reads_what_streamgen_sends(job, name):
    port = free_port(socket.SOCK_DGRAM)
    Path("store").mkdir()
    with subprocess.Popen(["nfcapd", "-b", "127.0.0.1", "-p", str(port), "-w", "store", "-B", "2000000"]) as nfcapd:
        try:
            eventually(lambda: unread_bytes(port) == 0)
            generate(port, "--format", name)
            eventually(lambda: unread_bytes(port) == 0)
        finally:
            nfcapd.terminate()
    command = ["nfdump", "-R", "store", "-q", "-N", "-o", "fmt:%sa %da %pr %pkt %byt"]
    theirs = subprocess.run(command, capture_output=True, text=True, check=True, timeout=PATIENCE_SECONDS).stdout
    ours = [flow[:2] + flow[4:7] for flow in generated(job, "--format", name)]
    assert sorted(line.split() for line in theirs.splitlines()) == sorted(ours)


def write_capture(path):
    """Writes 100 UDP flows of 1 to 4 packets, 250 ms apart. Returns their rows, with their start and end."""
    packets, flows = [], []
    for index in range(100):
        source, count, size, start = f"192.0.2.{index + 1}", index % 4 + 1, 100 + index, NOW * 1000 + index
        header = struct.pack(">BBHIBBH", 0x45, 0, size, 0, 64, 17, 0) + address(source) + address("198.51.100.1")
        frame = bytes(12) + b"\x08\x00" + header + struct.pack(">HHHH", 40000, 53, size - 20, 0) + bytes(size - 28)
        packets += [(start + 250 * turn, frame) for turn in range(count)]
        flows.append([source, "198.51.100.1", 40000, 53, 17, count, count * size, start, start + 250 * (count - 1)])
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1))
        for millis, frame in sorted(packets):
            file.write(struct.pack("<IIII", millis // 1000, millis % 1000 * 1000, len(frame), len(frame)) + frame)
    return flows


@pytest.mark.parametrize("options", ["-v 5", "-v 9", "-v 10", "-v 10 -A milli", "-v 10 -A nano", "-v 10 -P tcp"])
def test_softflowd_exports_a_capture(job, options):
    expected = write_capture(Path("in.pcap"))
    scheme = "tcp" if "tcp" in options else "udp"
    process = job(select(f"{scheme}://127.0.0.1:0", FLOW + ", (long)start_time, (long)end_time"))
    target = f"127.0.0.1:{port_of(process, scheme)}"
    command = ["/usr/sbin/softflowd", "-d", "-a", "-r", "in.pcap", "-n", target, "-p", "pid", "-c", "none"]
    subprocess.run(command + options.split(), check=True, timeout=PATIENCE_SECONDS)
    result = process.stop()
    assert account(result) == (100, 100, 0)
    found = sorted(rows(result.out), key=lambda flow: ip_address(flow[0]))
    assert [flow[:7] for flow in found] == [list(map(str, flow[:7])) for flow in expected]
    precision = 1000 if options == "-v 9" else 1  # The clock in a v9 header has whole seconds.
    for ours, theirs in zip(found, expected, strict=True):
        assert list(map(int, ours[7:])) == pytest.approx(theirs[7:], abs=precision, rel=0)
    assert figure(result, "sequence gaps") == 0
