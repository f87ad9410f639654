"""Runs one file of UDFs for Trough, which holds this program as text. See python_wire.h for the other side."""

import inspect
import io
import numbers
import os
import pickle
import struct
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

Function = Callable[..., Any]

EPOCH = datetime.fromtimestamp(0, timezone(timedelta()))
MESSAGE_SIZE = struct.Struct("<Q")
sized = struct.Struct("<cI").pack
integer = struct.Struct("<cq").pack
real = struct.Struct("<cd").pack

MAKERS: dict[str, Function] = {
    "biginteger": int,
    "bigdecimal": Decimal,
    "chararray": lambda raw: raw.decode(errors="surrogateescape"),
    "datetime": lambda millis, offset: (EPOCH + timedelta(milliseconds=millis)).astimezone(
        timezone(timedelta(seconds=offset))
    ),
}


class Request(pickle.Unpickler):
    def persistent_load(self, recipe: tuple[str, tuple[object, ...]]) -> object:
        kind, parts = recipe
        return MAKERS[kind](*parts)


def encode_items(tag: bytes, items: Iterable[object]) -> bytes:
    encoded = [encode(item) for item in items]
    return sized(tag, len(encoded)) + b"".join(encoded)


def encode_time(time: date) -> bytes:
    if not isinstance(time, datetime):
        time = datetime(time.year, time.month, time.day, tzinfo=EPOCH.tzinfo)
    offset = time.utcoffset() or timedelta()
    millis = (time.replace(tzinfo=EPOCH.tzinfo) - EPOCH - offset) // timedelta(milliseconds=1)
    return struct.pack("<cqi", b"d", millis, int(offset.total_seconds()))


def encode(value: object) -> bytes:
    if isinstance(value, str):
        raw = value.encode(errors="surrogateescape")
        return sized(b"s", len(raw)) + raw
    if value is None:
        return b"N"
    if isinstance(value, bool):
        return b"?\1" if value else b"?\0"
    if isinstance(value, int):
        return integer(b"i", value) if -(2**63) <= value < 2**63 else encode(str(value))
    if isinstance(value, float):
        return real(b"f", value)
    if isinstance(value, tuple):
        return encode_items(b"(", value)
    return encode_rare(value)


def encode_rare(value: object) -> bytes:
    if isinstance(value, (bytes, bytearray)):
        return sized(b"b", len(value)) + value
    if isinstance(value, date):
        return encode_time(value)
    if isinstance(value, Mapping):
        return encode_items(b"[", (part for key, item in value.items() for part in (str(key), item)))
    if isinstance(value, Iterable):
        return encode_items(b"{", (tuple(item) if isinstance(item, (tuple, list)) else (item,) for item in value))
    if isinstance(value, Decimal):
        return encode(str(value))
    if isinstance(value, numbers.Real):
        return encode(int(value) if isinstance(value, numbers.Integral) else float(value))
    raise TypeError(f"Pig has no type for a result of type {type(value).__name__}")


def marker(attribute: str) -> Callable[[str], Callable[[Function], Function]]:
    """A decorator that notes its argument on the function."""

    def with_text(text: str) -> Callable[[Function], Function]:
        def mark(function: Function) -> Function:
            setattr(function, attribute, text)
            return function

        return mark

    return with_text


class Host:
    """Each public method answers the request of its name."""

    def __init__(self, path: str) -> None:
        decorators = {name: marker(name) for name in ("outputSchema", "outputSchemaFunction", "schemaFunction")}
        for name in ("pig_util", "__lib__"):
            sys.modules[name] = types.ModuleType(name)
            vars(sys.modules[name]).update(decorators)
        self.names = vars(sys.modules["__lib__"])
        self.names["__file__"] = path
        sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
        with open(path, "rb") as source:
            exec(compile(source.read(), path, "exec"), self.names)
        self.decorators = decorators

    def functions(self) -> bytes:
        callables = (name for name, value in self.names.items() if callable(value))
        return encode(tuple(name for name in callables if name not in self.decorators))

    def misfit(self, name: str, count: int) -> bytes:
        """Why the function cannot take so many arguments, if so."""
        function = self.names[name]
        if not inspect.isfunction(function):
            return encode(None)
        signature = inspect.signature(function, follow_wrapped=False)
        try:
            signature.bind(*range(count))
        except TypeError as error:
            return encode(f"this call does not fit {name}{signature}: {error}")
        return encode(None)

    def schema(self, name: str, arguments: str) -> bytes:
        function = self.names[name]
        if wanted := getattr(function, "outputSchemaFunction", None):
            marked = (value for value in self.names.values() if getattr(value, "schemaFunction", None) == wanted)
            return encode(str((next(marked, None) or self.names[wanted])(arguments)))
        return encode(str(getattr(function, "outputSchema", "")))

    def call(self, name: str, rows: list[tuple[object, ...]]) -> bytes:
        # Lazily, so that each result is encoded before the next call can change it.
        return encode_items(b"(", (self.names[name](*row) for row in rows))


def describe(error: BaseException) -> str:
    """The traceback, without this program's frames."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if frame.filename != "<string>"]
    return "".join(trace.format()).strip()


def serve(path: str) -> None:
    # The pipes move out of the UDFs' way: what they print goes to standard error, and they read nothing.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        host = None
        while size := requests.read(MESSAGE_SIZE.size):
            request = requests.read(*MESSAGE_SIZE.unpack(size))
            try:
                host = host or Host(path)
                method, arguments = Request(io.BytesIO(request)).load()
                reply = encode(True) + getattr(host, method)(*arguments)
            except (Exception, SystemExit) as error:
                reply = encode(False) + encode(describe(error))
            replies.write(MESSAGE_SIZE.pack(len(reply)) + reply)
            replies.flush()


serve(sys.argv[1])
