"""Drives the trough binary as a user would. Every wait is bounded, and a failed one shows what was said."""

import os
import re
import signal
import socket
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeVar

ROOT = Path(__file__).resolve().parents[2]
TROUGH = Path(os.environ.get("TROUGH", ROOT / "build" / "trough")).resolve()
PATIENCE_SECONDS = 30

T = TypeVar("T")


def rows(text: str) -> list[list[str]]:
    """The tab-separated rows of HStream text, without the empty lines that end ticks."""
    return [line.split("\t") for line in text.split("\n") if line]


def ticks(text: str) -> list[list[list[str]]]:
    """The rows of each complete tick of HStream text."""
    complete: list[list[list[str]]] = []
    current: list[list[str]] = []
    for line in text.split("\n")[:-1]:
        if line:
            current.append(line.split("\t"))
        else:
            complete.append(current)
            current = []
    return complete


@dataclass
class Result:
    status: int
    out: str
    err: str


def trough(*arguments: object, stdin: str | bytes = b"", status: int = 0) -> Result:
    """Runs a command to its end, and checks its exit status."""
    done = subprocess.run(
        [TROUGH, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    result = Result(done.returncode, decode(done.stdout), decode(done.stderr))
    assert result.status == status, f"exit status {result.status}, not {status}:\n{result.err}"
    return result


def run(script: str, *options: object, stdin: str | bytes = b"", status: int = 0) -> Result:
    """Runs a script to its end, and checks its exit status."""
    return trough("run", *options, "-e", script, stdin=stdin, status=status)


def decode(data: bytes | bytearray) -> str:
    return data.decode(errors="backslashreplace")


def free_port(kind: socket.SocketKind = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def eventually(probe: Callable[[], T | None], explain: Callable[[], str] = str) -> T:
    """Calls `probe` until it gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := probe()):
        assert time.monotonic() < deadline, f"waited in vain:\n{explain()}"
        time.sleep(0.01)
    return found


def http_lines(url: str, headers: dict[str, str] | None = None) -> Iterator[str]:
    """The lines of a reply as they arrive. Never goes through a proxy."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(url, headers=headers or {}), timeout=PATIENCE_SECONDS) as reply:
        yield from map(decode, reply)


def http_get(url: str, headers: dict[str, str] | None = None) -> str:
    return "".join(http_lines(url, headers))


class Process:
    """A command that runs until stopped. Get one from the `start` or `job` fixture, which also ends it."""

    def __init__(self, *arguments: object) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([TROUGH, *map(str, arguments)], stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)
        self._out, self._err = bytearray(), bytearray()
        self._readers = [
            threading.Thread(target=self._collect, args=pair)
            for pair in ((self.process.stdout, self._out), (self.process.stderr, self._err))
        ]
        for reader in self._readers:
            reader.start()

    @staticmethod
    def _collect(pipe: IO[bytes], into: bytearray) -> None:
        while piece := pipe.read(1 << 16):
            into += piece

    @property
    def out(self) -> str:
        return decode(self._out)

    @property
    def err(self) -> str:
        return decode(self._err)

    def wait_until(self, probe: Callable[[], T | None]) -> T:
        """As `eventually`, but gives up as soon as the process has ended."""

        def probe_while_alive() -> T | None:
            ended = not any(reader.is_alive() for reader in self._readers)
            found = probe()
            assert found or not ended, f"ended with status {self.process.wait()}:\n{self.err}"
            return found

        return eventually(probe_while_alive, lambda: self.err)

    def wait_for(self, pattern: str) -> re.Match[str]:
        """Waits until standard error matches the regular expression."""
        return self.wait_until(lambda: re.search(pattern, self.err))

    def wait_for_port(self, port: int) -> None:
        self.wait_for(rf":{port}\b")

    def url(self, scheme: str = "http") -> str:
        """The first URL of that scheme to be announced."""
        return self.wait_for(rf"\b({re.escape(scheme)}://\S+?)[,;]?\s")[1]

    def wait(self, status: int = 0) -> Result:
        """Waits for the end, and checks the exit status."""
        self.process.wait(PATIENCE_SECONDS)
        for reader in self._readers:
            reader.join()
        assert self.process.returncode == status, f"exit status {self.process.returncode}, not {status}:\n{self.err}"
        return Result(status, self.out, self.err)

    def stop(self, signal_number: int = signal.SIGTERM) -> Result:
        """Asks for a clean stop, and checks that it is one."""
        self.process.send_signal(signal_number)
        return self.wait()

    def kill(self) -> None:
        with self.process:
            self.process.kill()
            for reader in self._readers:
                reader.join()
