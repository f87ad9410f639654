"""Files, folders, pipes and the standard streams."""

import os
import random
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE_SECONDS, TROUGH, rows, run

BLOCK = 128 << 10
BY_COUNT = """USING HStream('{"batchCount":2}')"""


def make_files(*names):
    """Each file holds its own name."""
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)


def contents(folder):
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("d", "d/a1 d/a2 d/b1 d/sub/c"),
        ("d/*", "d/a1 d/a2 d/b1 d/sub/c"),
        ("d/?1", "d/a1 d/b1"),
        ("d/a[2-9]", "d/a2"),
        ("d/{b1,a*,a1}", "d/a1 d/a2 d/b1"),
        ("d/b1, d/{a1,a2},file:d/sub", "d/b1 d/a1 d/a2 d/sub/c"),
        ("d/_meta", "d/_meta"),
        ("at-12:00[1]", "at-12:00[1]"),
    ],
)
def test_files_are_read_in_order(location, expected):
    make_files("d/b1", "d/a2", "d/a1", "d/sub/c", "d/_meta", "d/.hidden", "d/_logs/x", "at-12:00[1]")
    assert run(f"a = LOAD '{location}'; STORE a INTO 'stdout:';").out.split() == expected.split()


def test_rows_are_tagged_with_their_file():
    make_files("d/a")
    assert run("a = LOAD 'd' USING PigStorage(',', '-tagFile'); DUMP a;").out == "(a,d/a)\n"
    assert run("a = LOAD 'd' USING PigStorage(',', '-tagPath'); DUMP a;").out == f"(file:{Path.cwd()}/d/a,d/a)\n"


@pytest.mark.parametrize(
    ("location", "message"),
    [("nothing", "'nothing' does not exist"), ("no*", "no file matches 'no*'"), ("in,nothing", "'nothing' does not")],
)
def test_a_missing_input_fails_and_leaves_no_output(location, message):
    make_files("in")
    assert message in run(f"a = LOAD '{location}'; STORE a INTO 'out';", status=1).err
    assert not Path("out").exists()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("threads", [1, 3])
def test_each_line_of_a_large_file_is_read_once(ending, threads):
    generator = random.Random(3)
    sizes = [BLOCK - 4, BLOCK - 1, BLOCK - 2, BLOCK, 0, 0, 3 * BLOCK]
    sizes += generator.choices([0, 1, 40, BLOCK - 1, BLOCK + 9000], k=120)
    lines = [chr(ord("a") + index % 26) * size for index, size in enumerate(sizes)] + ["last"]
    Path("in").write_bytes(("\ufeff" + ending.join(lines)).encode())
    run("a = LOAD 'in,in' USING TextLoader(); STORE a INTO 'out';", "--threads", threads)
    assert Path("out/part-r-00000").read_bytes().decode().split("\n") == [*lines, *lines, ""]


def test_a_reject_deep_in_a_file_has_its_line_number():
    Path("in").write_text('{"k":"some text to fill the line"}\n\n' * 150_000 + "oops\n")
    assert "in:300001: rejected" in run("a = LOAD 'in' USING HStreamJson(); STORE a INTO 'out';").err


def test_a_named_pipe_is_read_as_it_is_written(job):
    os.mkfifo("pipe")
    running = job(f"a = LOAD 'pipe' {BY_COUNT}; STORE a INTO 'stdout:';")
    with open(os.open("pipe", os.O_RDWR), "wb", buffering=0) as pipe:
        pipe.write(b"a\nb\nc\nd")
        running.wait_until(lambda: "b\n" in running.out)
        pipe.write(b"e")
    assert rows(running.wait().out) == [["a"], ["b"], ["c"], ["de"]]


def test_a_job_that_waits_for_input_stops_cleanly(job):
    running = job(f"a = LOAD 'stdin:' {BY_COUNT}; STORE a INTO 'stdout:';")
    running.process.stdin.write(b"a\nb\nc\nhalf a li")
    running.wait_until(lambda: "b\n" in running.out)
    result = running.stop()
    assert rows(result.out) == [["a"], ["b"], ["c"]]
    assert "cut short" in result.err


def test_standard_input_has_one_reader():
    assert "only one LOAD" in run("a = LOAD 'stdin:,stdin:'; DUMP a;", status=1).err


def test_a_static_relation_is_one_part():
    run("a = LOAD 'stdin:'; STORE a INTO 'new/out/' USING PigStorage(',');", stdin="a\t1\nb\n")
    assert contents("new/out") == {"part-r-00000": "a,1\nb\n", "_SUCCESS": ""}


def test_each_tick_of_a_stream_is_a_part():
    run(f"a = LOAD 'stdin:' {BY_COUNT}; STORE a INTO 'out' USING HStream();", stdin="a\nb\nc\n")
    assert contents("out") == {"part-0000000001": "a\nb\n", "part-0000000002": "c\n", "_SUCCESS": ""}


@pytest.mark.parametrize("existing", ["out", "out/old"])
def test_an_output_is_never_overwritten(existing):
    make_files("in", existing)
    assert "'out' already exists" in run("a = LOAD 'in'; STORE a INTO 'out';", status=1).err
    assert Path(existing).read_text() == existing


def dump_into(output):
    make_files("in")
    command = [TROUGH, "run", "-e", "a = LOAD 'in'; DUMP a;"]
    done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, timeout=PATIENCE_SECONDS, check=False)
    return done.returncode, done.stderr.decode()


def test_a_full_disk_fails_the_job():
    with Path("/dev/full").open("wb") as full:
        status, said = dump_into(full)
    assert status == 1
    assert "No space left on device" in said


def test_a_closed_pipe_fails_the_job():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        status, said = dump_into(closed)
    assert status == 1
    assert "Broken pipe" in said
