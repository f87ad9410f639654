"""gzip, zstd and bzip2 files, made and checked by the usual tools."""

import fcntl
import gzip
import os
import random
import subprocess
import termios
from pathlib import Path

import pytest

from harness import eventually, run

TOOLS = {"gz": "gzip", "zst": "zstd", "bz2": "bzip2"}
each_codec = pytest.mark.parametrize("ending", TOOLS)
COPY = "a = LOAD '{}' USING TextLoader(); STORE a INTO '{}' USING PigStorage();"


def tool(ending, data, *flags):
    return subprocess.run([TOOLS[ending], "-c", *flags], input=data, capture_output=True, check=True).stdout


def lines(count):
    source = random.Random(count)
    return "".join(f"{number}\t{source.getrandbits(64):x}\n" for number in range(count)).encode()


def read(path, status=0):
    return run(COPY.format(path, "stdout:"), status=status)


@each_codec
def test_members_are_read_as_one_stream(ending):
    data = lines(30_000) + b"same\n" * 200_000
    cuts = [0, 3, 3, 100, 400_001, len(data)]
    Path(f"in.{ending}").write_bytes(b"".join(tool(ending, data[a:b]) for a, b in zip(cuts, cuts[1:], strict=False)))
    assert read(f"in.{ending}").out == data.decode()


def test_a_folder_may_mix_codecs_under_any_loader():
    Path("in").mkdir()
    Path("in/plain").write_text('{"n":1}')
    for ending in TOOLS:
        Path(f"in/packed.{ending}").write_bytes(tool(ending, b'\xef\xbb\xbf{"n":10}\n{"n":100}'))
    script = "a = LOAD 'in' USING HStreamJson() AS (n:int); g = GROUP a ALL; s = FOREACH g GENERATE SUM(a.n); DUMP s;"
    assert run(script).out == "(331)\n"


@each_codec
@pytest.mark.parametrize("kept", [0, 1, 12, 5000, -5, -1])
def test_a_truncated_file_fails_the_job(ending, kept):
    Path(f"in.{ending}").write_bytes(tool(ending, lines(2000))[:kept])
    assert f"'in.{ending}' is not valid {TOOLS[ending]} data: it is cut short" in read(f"in.{ending}", status=1).err


@each_codec
@pytest.mark.parametrize("damage", ["flipped bit", "not compressed", "text after the end"])
def test_a_damaged_file_fails_the_job_and_leaves_no_output(ending, damage):
    packed = bytearray(tool(ending, lines(2000)))
    if damage == "flipped bit":
        packed[len(packed) // 2] ^= 4
    else:
        packed = (packed if damage == "text after the end" else b"") + lines(10)
    Path(f"in.{ending}").write_bytes(packed)
    assert f"is not valid {TOOLS[ending]} data" in run(COPY.format(f"in.{ending}", "out"), status=1).err
    assert not Path("out").exists()


def test_gzip_may_arrive_a_byte_at_a_time(job):
    plain = gzip.compress(lines(5))
    extra_name_and_comment = plain[:3] + b"\x1c" + plain[4:10] + b"\x03\x00abc" + b"name\0" + b"comment\0" + plain[10:]
    os.mkfifo("pipe.gz")
    process = job(COPY.format("pipe.gz", "stdout:"))
    with Path("pipe.gz").open("wb", buffering=0) as pipe:
        for byte in extra_name_and_comment * 2:
            pipe.write(bytes([byte]))
            eventually(lambda: fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)) == bytes(4))
    assert process.wait().out == lines(5).decode() * 2


@each_codec
@pytest.mark.parametrize("count", [0, 3, 400_000])
def test_store_compresses_by_the_folders_ending(ending, count):
    data = lines(count)
    Path("in").write_bytes(data)
    run(COPY.format("in", f"out.{ending}"))
    assert sorted(path.name for path in Path(f"out.{ending}").iterdir()) == ["_SUCCESS", f"part-r-00000.{ending}"]
    assert tool(ending, Path(f"out.{ending}/part-r-00000.{ending}").read_bytes(), "-d") == data
    assert read(f"out.{ending}").out == data.decode()


def test_each_tick_is_a_compressed_part():
    run("""a = LOAD 'stdin:' USING TextLoader('{"batchCount":2}'); STORE a INTO 'out.gz';""", stdin="a\nb\nc\n")
    assert [gzip.decompress(path.read_bytes()) for path in sorted(Path("out.gz").glob("part*"))] == [b"a\nb\n", b"c\n"]
