"""Builds NetFlow and IPFIX messages, and collects them with the binary."""

import json
import re
import socket
import struct
from ipaddress import ip_address

from harness import rows

NOW = 1_700_000_000  # 2023-11-14T22:13:20Z
VARIABLE = 65535


def address(text):
    return ip_address(text).packed


def number(value, width=4):
    return value.to_bytes(width, "big")


def v5_record(source="192.0.2.1", size=100, first=0, last=0):
    addresses = address(source) + address("198.51.100.2") + address("203.0.113.3")
    return addresses + struct.pack(
        ">HHIIIIHHxBBBHHBBxx", 7, 8, 3, size, first, last, 50000, 443, 27, 6, 32, 64496, 64497, 24, 16
    )


def v5(*records, sequence=0, uptime=0, nanos=0, sampling=0, engine=0):
    return struct.pack(">HHIIIIHH", 5, len(records), uptime, NOW, nanos, sequence, engine, sampling) + b"".join(records)


def v9(*sets, sequence=0, domain=0, uptime=0):
    return struct.pack(">HHIIII", 9, len(sets), uptime, NOW, sequence, domain) + b"".join(sets)


def ipfix(*sets, sequence=0, domain=0):
    body = b"".join(sets)
    return struct.pack(">HHIII", 10, 16 + len(body), NOW, sequence, domain) + body


def a_set(set_id, *parts):
    body = b"".join(parts)
    return struct.pack(">HH", set_id, 4 + len(body)) + body


def specifiers(fields):
    """A field is (element, length) or (element, length, enterprise)."""
    return b"".join(
        struct.pack(">HHI", element | 0x8000, length, *enterprise)
        if enterprise
        else struct.pack(">HH", element, length)
        for element, length, *enterprise in fields
    )


def template(version, template_id, *fields):
    return a_set(0 if version is v9 else 2, struct.pack(">HH", template_id, len(fields)), specifiers(fields))


def options_template(version, template_id, scope, *fields):
    sizes = (4, 4 * len(fields)) if version is v9 else (1 + len(fields), 1)
    return a_set(1 if version is v9 else 3, struct.pack(">HHH", template_id, *sizes), specifiers([scope, *fields]))


def select(location, fields, **options):
    return (
        f"flows = LOAD '{location}' USING Netflow('{json.dumps(options)}');"
        f"picked = FOREACH flows GENERATE {fields}; STORE picked INTO 'stdout:';"
    )


def figure(result, name):
    found = re.search(rf"{name}: (\d+)", result.err)
    return int(found[1]) if found else 0


def account(result):
    """The records that were received, used and rejected, by the summary."""
    return tuple(map(int, re.search(r"(\d+) received = (\d+) used \+ (\d+) rejected", result.err).groups()))


def port_of(process, scheme="udp"):
    return int(process.url(scheme).rsplit(":", 1)[1])


def send(process, datagrams):
    """A datagram is its bytes, or (source address, bytes)."""
    target = ("127.0.0.1", port_of(process))
    for datagram in datagrams:
        source, payload = datagram if isinstance(datagram, tuple) else ("127.0.0.1", datagram)
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.bind((source, 0))
            sender.sendto(payload, target)


def collect(job, fields, datagrams, *options):
    """The rows that the datagrams give, and the result of the job."""
    process = job(select("udp://127.0.0.1:0", fields), *options)
    send(process, datagrams)
    result = process.stop()
    assert figure(result, "kernel drops") == 0
    return rows(result.out), result
