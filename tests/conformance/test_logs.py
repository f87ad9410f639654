"""The log loaders against the answers of awk, GoAccess and rsyslog."""

import json
import socket
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import pytest

from harness import Process, rows, run

PRINT = "STORE r INTO 'stdout:' USING HStreamJson();"


def objects(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.split("\n") if line]


def check_messages(out: str, answers: Path) -> None:
    for got, want in zip(objects(out), objects(answers.read_text()), strict=True):
        stamp = want.pop("timestamp")
        if stamp is None:
            assert got["time"] is None
        elif stamp[0].isalpha():
            assert f"{datetime.fromisoformat(got['time']):%b %e %H:%M:%S}" == stamp
        else:
            time = datetime.fromisoformat(stamp).isoformat(timespec="milliseconds")
            assert got["time"] == time.replace("+00:00", "Z")
        elements = [
            f"[{name}" + "".join(f' {key}="{escaped(value)}"' for key, value in parameters.items()) + "]"
            for name, parameters in (got["data"] or {}).items()
        ]
        assert ("".join(elements) or None) == want.pop("structured_data", None)
        assert {key: got[key] for key in want} == want


def escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace('"', '\\"').replace("]", "\\]")


@pytest.mark.parametrize("name", ["syslog-3164.log", "syslog-5424.log", "syslog-5424-octet-counted.bin"])
def test_every_syslog_field(conformance: Path, name: str) -> None:
    path = conformance / "logs" / name
    check_messages(run(f"r = LOAD '{path}' USING Syslog(); {PRINT}").out, path.with_suffix(".expected.jsonl"))


def test_counted_stream_sent_a_byte_at_a_time(conformance: Path, job: Callable[..., Process]) -> None:
    path = conformance / "logs" / "syslog-5424-octet-counted.bin"
    process = job(f"r = LOAD 'tcp://127.0.0.1:0' USING Syslog(); {PRINT}")
    with socket.create_connection(("127.0.0.1", int(process.url("tcp").rsplit(":")[-1]))) as sender:
        sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in path.read_bytes():
            sender.sendall(bytes([byte]))
    check_messages(process.stop().out, path.with_suffix(".expected.jsonl"))


def test_dialects_lose_no_text(conformance: Path) -> None:
    path = conformance / "logs" / "syslog-vendor-dialects.log"
    out = run(f"r = LOAD '{path}' USING Syslog(); {PRINT}").out
    for got, line in zip(objects(out), path.read_text().splitlines(), strict=True):
        assert got["message"]
        assert line.endswith(got["message"])
        if got["time"] is None:
            assert got["message"] == line.split(">", 1)[1]


@pytest.mark.parametrize("name", ["apache-combined", "apache-common"])
def test_access_log_totals(conformance: Path, name: str) -> None:
    path = conformance / "logs" / f"{name}.log"
    hits = objects(run(f"r = LOAD '{path}' USING ApacheLog(); {PRINT}").out)
    times = [datetime.fromisoformat(hit["time"]).timestamp() for hit in hits]
    newest = times[0]
    lateness = [(newest := max(newest, time)) - time for time in times]
    answers = rows(path.with_suffix(".expected.tsv").read_text())
    assert {key: int(value) for kind, key, value in answers if kind == "total"} == {
        "bytes": sum(hit["bytes"] or 0 for hit in hits),
        "bytes_dash_lines": sum(hit["bytes"] is None for hit in hits),
        "distinct_hosts": len({hit["host"] for hit in hits}),
        "lines": len(hits),
        "lines_older_than_an_earlier_line": sum(late > 0 for late in lateness),
        "max_lateness_seconds": max(lateness),
    }
