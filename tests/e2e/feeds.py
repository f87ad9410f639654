"""Scripted servers on loopback, for trough to read from."""

import contextlib
import socket
import ssl
import struct
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path

from harness import PATIENCE_SECONDS

Step = bytes | Callable[[socket.socket], object]

CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


def reply(body: bytes = b"", status: int = 200, headers: str = "") -> bytes:
    return f"HTTP/1.1 {status} Status\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


def chunks(*parts: bytes) -> bytes:
    """An empty part is the end of the body."""
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in parts)


def then_silence(data: bytes) -> Step:
    """Sends, and keeps the connection open until the client closes it."""
    return lambda connection: (connection.sendall(data), connection.recv(1))


def byte_by_byte(data: bytes) -> Step:
    def send(connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for index in range(len(data)):
            connection.sendall(data[index : index + 1])
            time.sleep(0.001)

    return send


def reset(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def certify(name: str) -> ssl.SSLContext:
    """Makes a certificate that signs itself, as cert.pem in the working folder."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    subprocess.run(
        [*command.split(), "-subj", "/CN=test", "-addext", f"subjectAltName={name}"], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(Path("cert.pem"), Path("key.pem"))
    return context


class Feed:
    """Takes one step for each connection, and then closes it. It keeps the header of each HTTP request."""

    def __init__(self, *steps: Step, port: int = 0, tls: ssl.SSLContext | None = None, http: bool = True) -> None:
        self.requests: list[str] = []
        self._tls, self._http = tls, http
        self._listener = socket.create_server(("127.0.0.1", port))
        self._listener.settimeout(PATIENCE_SECONDS)
        self.port: int = self._listener.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://localhost:{self.port}/feed"
        threading.Thread(target=self._run, args=(steps,), daemon=True).start()

    def _run(self, steps: tuple[Step, ...]) -> None:
        with self._listener:
            for step in steps:
                with contextlib.suppress(OSError):
                    self._serve(self._listener.accept()[0], step)

    def _serve(self, connection: socket.socket, step: Step) -> None:
        connection.settimeout(PATIENCE_SECONDS)
        if self._tls:
            connection = self._tls.wrap_socket(connection, server_side=True)
        with connection:
            if self._http:
                header = b""
                while b"\r\n\r\n" not in header and (piece := connection.recv(4096)):
                    header += piece
                self.requests.append(header.decode())
            if isinstance(step, bytes):
                connection.sendall(step)
            else:
                step(connection)
