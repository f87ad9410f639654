"""tail: follows files as they grow, appear and are rotated."""

import gzip
import itertools
import os
from pathlib import Path

import pytest

from harness import rows, run

ROTATIONS = 20
LOG = Path("app.log")


@pytest.fixture
def tail(job):
    def start(pattern="app.log", loader="TextLoader", options="", schema=""):
        load = f"""LOAD 'tail:{pattern}' USING {loader}('{{"batchMsec":10{options}}}') {schema}"""
        process = job(f"a = {load}; STORE a INTO 'stdout:';")
        process.wait_for("(following|waiting for) tail:")
        return process

    return start


def append(path, text):
    with Path(path).open("a") as file:
        file.write(text)


def seen(process):
    return [" ".join(row) for row in rows(process.out[: process.out.rfind("\n") + 1])]


def expect(process, *lines):
    process.wait_until(lambda: len(seen(process)) >= len(lines))
    assert seen(process) == list(lines)


class Numbers:
    """Writes numbered lines, and checks that each is seen once."""

    def __init__(self, process):
        self.process, self.count = process, 0

    def text(self, count):
        self.count += count
        return "".join(f"{number}\n" for number in range(self.count - count, self.count))

    def catch_up(self):
        self.process.wait_until(lambda: len(seen(self.process)) >= self.count)

    def check(self):
        self.catch_up()
        assert "rejected" not in self.process.stop().err.replace("0 rejected", "")
        assert sorted(map(int, seen(self.process))) == list(range(self.count))


def shift_numbered(_):
    for number in reversed(range(1, ROTATIONS + 1)):
        if Path(f"app.log.{number}").exists():
            Path(f"app.log.{number}").rename(f"app.log.{number + 1}")
    LOG.rename("app.log.1")


@pytest.mark.parametrize("pattern", ["app.log", "app.log*", "*.log"])
@pytest.mark.parametrize("rotate", [shift_numbered, lambda turn: LOG.rename(f"app.log-{turn}")], ids=["shift", "date"])
def test_rename_loses_nothing_though_the_writer_never_pauses(tail, pattern, rotate):
    LOG.touch()
    numbers = Numbers(tail(pattern))
    for turn in range(ROTATIONS):
        with LOG.open("a", buffering=1) as old:
            old.write(numbers.text(500))
            rotate(turn)
            append(LOG, numbers.text(3))
            old.write(numbers.text(5))
    numbers.check()


def test_a_renamed_file_is_followed_beside_its_successor(tail):
    with LOG.open("w", buffering=1) as old:
        process = tail()
        Path("old").mkdir()
        LOG.rename("old/app.log")
        append(LOG, "new\n")
        expect(process, "new")
        old.write("late\n")
        expect(process, "new", "late")


@pytest.mark.parametrize("mode", ["a", "w"], ids=["appending writer", "writer that keeps its offset"])
def test_copytruncate(tail, mode):
    with LOG.open(mode, buffering=1) as log:
        numbers = Numbers(tail())
        for count in itertools.islice(itertools.cycle([100, 100, 700, 3]), ROTATIONS):
            log.write(numbers.text(count))
            numbers.catch_up()
            os.truncate(LOG, 0)
    numbers.check()


def test_delete_and_create_which_may_reuse_the_inode(tail):
    numbers = Numbers(tail())
    for _ in range(ROTATIONS):
        LOG.write_text(numbers.text(100))
        numbers.catch_up()
        LOG.unlink()
    numbers.check()


def test_a_half_written_line_waits(tail):
    LOG.write_text("one\ntw")
    process = tail()
    expect(process, "one")
    append(LOG, "o\nthr")
    expect(process, "one", "two")
    assert "cut short" in process.stop().err


def test_from_the_end_skips_only_the_whole_lines_that_were_there(tail):
    LOG.write_text("old\n" * 100_000 + "ha")
    process = tail("*.log", options=',"from":"end"')
    append(LOG, "lf\n")
    expect(process, "half")
    append("new.log", "first\n")
    expect(process, "half", "first")


def test_a_missing_folder_is_waited_for_and_compressed_copies_are_left_alone(tail):
    process = tail("logs/*")
    Path("logs").mkdir()
    Path("logs/a.gz").write_bytes(gzip.compress(b"copy\n"))
    append("logs/b", "line\n")
    expect(process, "line")
    assert rows(process.stop().out) == [["line"]]


def test_csv_keeps_its_header_from_the_end_and_through_rotation(tail):
    LOG.write_text("a;b\n1;2\n")
    process = tail(loader="Csv", options=',"from":"end"')
    append(LOG, "3;4\n")
    expect(process, "3 4")
    LOG.rename("app.log.1")
    append(LOG, "b,a\n6,5\n")
    expect(process, "3 4", "5 6")


@pytest.mark.parametrize(("location", "message"), [("tail:", "needs a path"), ("tail:a.gz", "cannot be followed")])
def test_wrong_locations(location, message):
    assert message in run(f"a = LOAD '{location}'; DUMP a;", status=2).err
