"""Builds packets and capture files, byte by byte."""

import ipaddress
import struct

ETHERNET, LOOPBACK, RAW, OPENBSD_LOOPBACK, COOKED, COOKED_V2 = 1, 0, 101, 108, 113, 276
UDP, TCP = 17, 6


def udp(payload, port=514):
    return struct.pack("!4H", 40000, port, 8 + len(payload), 0) + payload


def ipv4(body, sender="192.0.2.1", protocol=UDP, fragment=None, options=b""):
    """`fragment` is (id, offset, whether more follow)."""
    identity, offset, more = fragment or (0, 0, False)
    size = 20 + len(options)
    place = more << 13 | offset // 8
    header = struct.pack("!BBHHHBBH", 0x40 | size // 4, 0, size + len(body), identity, place, 64, protocol, 0)
    return header + ipaddress.ip_address(sender).packed + bytes([192, 0, 2, 99]) + options + body


def ipv6(body, sender="2001:db8::1", protocol=UDP, fragment=None, options=b""):
    if fragment:
        identity, offset, more = fragment
        body, protocol = struct.pack("!BBHI", protocol, 0, offset | more, identity) + body, 44
    if options:
        body, protocol = bytes([protocol, (len(options) + 4) // 8 - 1, 0, 0]) + options + body, 0
    header = struct.pack("!IHBB", 6 << 28, len(body), protocol, 64)
    return header + ipaddress.ip_address(sender).packed + ipaddress.ip_address("2001:db8::99").packed + body


def fragments(body, identity, size=1480, ip=ipv4, **fields):
    starts = range(0, len(body), size)
    return [ip(body[at : at + size], fragment=(identity, at, at + size < len(body)), **fields) for at in starts]


def frame(packet, link=ETHERNET, vlans=()):
    six = packet[0] >> 4 == 6
    kinds = b"".join(struct.pack("!HH", kind, 7) for kind in vlans) + (b"\x86\xdd" if six else b"\x08\x00")
    return {
        ETHERNET: (bytes(12) + kinds + packet).ljust(60, b"\0"),
        COOKED: bytes(14) + kinds + packet,
        COOKED_V2: kinds[:2] + bytes(18) + kinds[2:] + packet,
        LOOPBACK: struct.pack("<I", 30 if six else 2) + packet,
        OPENBSD_LOOPBACK: struct.pack(">I", 24 if six else 2) + packet,
        RAW: packet,
    }[link]


def pcap(frames, link=RAW, times=None, snap=262144, order="<", nanoseconds=False):
    magic, per_second = (0xA1B23C4D, 10**9) if nanoseconds else (0xA1B2C3D4, 10**6)
    parts = [struct.pack(order + "IHHiIII", magic, 2, 4, 0, 0, snap, link)]
    for data, time in zip(frames, times or [0] * len(frames), strict=True):
        seconds, fraction = divmod(round(time * per_second), per_second)
        parts += [struct.pack(order + "4I", seconds, fraction, len(data[:snap]), len(data)), data[:snap]]
    return b"".join(parts)


def pcapng(frames, link=RAW):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)

    section = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
    interface = block(1, struct.pack("<HHI", link, 0, 262144))
    packets = [block(6, struct.pack("<5I", 0, 0, 0, len(data), len(data)) + data) for data in frames]
    return b"".join([section, interface, *packets])
