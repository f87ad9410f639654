"""The inputs of bench/loaders, all made from what `trough streamgen` generates."""

import csv
import json
import struct
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PACKERS = {".gz": "gzip", ".zst": "zstd", ".bz2": "bzip2"}
SAMPLE_RECORDS = 3000
PCAP_HEADER = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 262144, 101)  # Its link type is raw IP.


@dataclass(frozen=True)
class Data:
    path: Path
    records: int
    size: int  # Before compression.


def split_export(stream: bytes) -> Iterator[bytes]:
    """The packets of NetFlow v5, v9 or IPFIX that have been written end to end."""
    begin = 0
    while begin < len(stream):
        version, count = struct.unpack_from("!HH", stream, begin)
        end = begin + {5: 24 + 48 * count, 9: 20, 10: count}[version]
        # Version 9 gives no length, but none of its sets has the id 9, with which the next packet starts.
        while version == 9 and stream[end : end + 2] not in (b"", b"\0\x09"):
            end += int.from_bytes(stream[end + 2 : end + 4])
        yield stream[begin:end]
        begin = end


def captured(payload: bytes) -> bytes:
    """A pcap record of the payload in UDP and IPv4."""
    size = 28 + len(payload)
    ip = struct.pack("!BxH4xBB2x8B", 0x45, size, 64, 17, 192, 0, 2, 1, 192, 0, 2, 2)
    return struct.pack("<4I", 0, 0, size, size) + ip + struct.pack("!4H", 40000, 2055, size - 20, 0) + payload


class Inputs:
    """Makes each file when it is first asked for, of about `size` bytes."""

    def __init__(self, trough: Path, folder: Path, size: int) -> None:
        self.trough = trough
        self.folder = folder
        self.size = size
        self.made: dict[str, Data] = {}

    def get(self, name: str) -> Data:
        """`name` is KIND.log, FORMAT.pcap, posts.tsv or posts.csv, and may end in that of a compression too."""
        if name not in self.made:
            path = self.folder / name
            self.made[name] = self.pack(path) if path.suffix in PACKERS else self.generate(path)
        return self.made[name]

    def pack(self, path: Path) -> Data:
        plain = self.get(path.stem)
        subprocess.run([PACKERS[path.suffix], "--keep", "--quiet", plain.path], check=True)
        return Data(path, plain.records, plain.size)

    def generate(self, path: Path) -> Data:
        write = {".log": self.write_lines, ".pcap": self.write_capture}.get(path.suffix, self.write_table)
        write(path, SAMPLE_RECORDS)
        records = max(1, SAMPLE_RECORDS * self.size // path.stat().st_size)
        write(path, records)
        return Data(path, records, path.stat().st_size)

    def streamgen(self, kind: str, records: int, *options: str) -> bytes:
        command = [str(self.trough), "streamgen", kind, "stdout:", f"--count={records}", *options]
        return subprocess.run(command, capture_output=True, check=True).stdout

    def write_lines(self, path: Path, records: int) -> None:
        path.write_bytes(self.streamgen(path.stem, records))

    def write_capture(self, path: Path, records: int) -> None:
        packets = split_export(self.streamgen("netflow", records, f"--format={path.stem}"))
        path.write_bytes(PCAP_HEADER + b"".join(map(captured, packets)))

    def write_table(self, path: Path, records: int) -> None:
        """In CSV there is a header, and the posts that have two sentences need quotes for the comma between them."""
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t", lineterminator="\n")
            if path.suffix == ".csv":
                table.writerow(["id", "ts", "lang", "country", "user", "followers", "text"])
            for post in map(json.loads, self.streamgen("tweets", records).splitlines()):
                user, text = post["user"], post["text"].replace("\n", ", ")
                head = [post[key] for key in ("id", "ts", "lang", "country")]
                table.writerow([*head, user["screen_name"], user["followers_count"], text])
