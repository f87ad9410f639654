"""Scripted servers on loopback, for trough to read from."""

import asyncio
import contextlib
import http.server
import json
import socket
import ssl
import struct
import subprocess
import threading
import time
from collections.abc import Awaitable, Callable
from email.message import Message
from pathlib import Path

import websockets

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


EVENT_STREAM = b"HTTP/1.1 200 OK\r\nContent-Type: Text/Event-Stream; charset=utf-8\r\n\r\n"


class WebSocketFeed:
    """Runs one coroutine, `step(socket)`, for each connection. It keeps the target and headers of each request."""

    def __init__(self, *steps: Callable[..., Awaitable[object]], **settings: object) -> None:
        self.targets: list[str] = []
        self.headers: list[websockets.Headers] = []
        self._steps = iter(steps)
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"{'wss' if 'ssl' in settings else 'ws'}://localhost:{listener.getsockname()[1]}/subscribe"
        threading.Thread(target=asyncio.run, args=(self._run(listener, settings),), daemon=True).start()

    async def _run(self, listener: socket.socket, settings: dict[str, object]) -> None:
        async with websockets.serve(self._serve, sock=listener, **settings):
            await asyncio.sleep(PATIENCE_SECONDS)

    async def _serve(self, connection: websockets.WebSocketServerProtocol) -> None:
        self.targets.append(connection.path)
        self.headers.append(connection.request_headers)
        await next(self._steps, sends(close=False))(connection)


def sends(*messages: object, close: bool = True) -> Callable[..., Awaitable[object]]:
    """A step of a WebSocketFeed. A dict goes as JSON, and a list as the fragments of one message."""

    async def step(connection: websockets.WebSocketServerProtocol) -> None:
        for message in messages:
            await connection.send(json.dumps(message) if isinstance(message, dict) else message)
        if not close:
            await connection.wait_closed()

    return step


class Hook(http.server.HTTPServer):
    """Answers POSTs with the given replies, and then with 200. It keeps the path, headers and body of each."""

    def __init__(self, *replies: bytes, port: int = 0, tls: ssl.SSLContext | None = None) -> None:
        calls: list[tuple[str, Message, str]] = []
        remaining = iter(replies)

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                calls.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])).decode()))
                self.wfile.write(next(remaining, reply()))

        super().__init__(("127.0.0.1", port), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.calls = calls
        self.url = f"{'https' if tls else 'http'}+post://localhost:{self.server_port}/hook"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def rows(self) -> list[list[dict[str, object]]]:
        return [json.loads(body)["rows"] for _, _, body in self.calls]
