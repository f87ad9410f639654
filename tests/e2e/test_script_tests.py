"""`trough test`, and the project's own tests that are written for it."""

import re
import socket
from pathlib import Path

import pytest

from harness import ROOT, Result, trough

ECHO = "script\n  a = LOAD 'udp://localhost:10000' AS (x);\n  DUMP a;\n"


def check(text: str, status: int = 0) -> Result:
    Path("my.test").write_text(text)
    return trough("test", "my.test", status=status)


@pytest.mark.parametrize("options", [[], ["--no-optimize"]], ids=["fast", "general"])
@pytest.mark.parametrize("file", sorted((ROOT / "tests" / "scripts").glob("*.test")), ids=lambda file: file.stem)
def test_own_scripts(file: Path, options: list[str]) -> None:
    assert trough("test", *options, file).out.endswith(" passed\n")


def test_the_manuals_example() -> None:
    script, test = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / "testing.md").read_text(), re.DOTALL)[:2]
    Path("words.pig").write_text(script)
    assert check(test).out.endswith("2 passed\n")


def test_a_failure_shows_the_tick_and_the_rows() -> None:
    result = check(ECHO + "batch\nbatch\ninput a\n  p\n  q\nexpect a\n  (q)\n  (r)\n", status=1)
    assert "  my.test:9: tick 2 of a differs\n    missing    (r)\n    unexpected (p)\n" in result.out
    assert "1 of 1 tests failed" in result.err


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        ("batch\ninput a\n  p\n  q\nexpect a in order\n  (q)\n  (p)\n", "row 1 is (p), not (q)"),
        ("batch\ninput a\n  p\n  p\nexpect a\n  (p)\n", "unexpected (p)"),
        ("batch\ninput a\n  p\nexpect a\n", "unexpected (p)"),
        ("batch\ninput a\n  p\nbatch\nexpect a\n", "unexpected (p)"),
        ("batch\nexpect a\n  (p)\n", "missing    (p)"),
        ("expect a\n", "a has no tick here"),
    ],
)
def test_differences(steps: str, complaint: str) -> None:
    assert complaint in check(ECHO + steps, status=1).out


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (ECHO + "expct a\n", "did you mean 'expect'?"),
        (ECHO + "batch\n", "expects nothing"),
        (ECHO + "batch 0\n", "my.test:4: 'batch' takes a count"),
        (ECHO + "expect b\n", "my.test:4: no STORE or DUMP"),
        (ECHO + "end\nbatch\n", "already ended"),
        (ECHO + "input a\nbatch\ninput a\nexpect a\n", "already has its whole input"),
        ("expect a\n", "no script"),
        ("\nscript\n  a = LOAD 'x';\n  DUMP b;\nexpect b\n", "my.test:4:"),
        ("script\n  a = LOAD 'stdin:';\n  DUMP a;\nexpect a\n", "gives a no input"),
    ],
)
def test_wrong_files(text: str, complaint: str) -> None:
    assert complaint in check(text, status=2).err


def test_files_are_read_but_nothing_is_bound_or_written() -> None:
    Path("names.tsv").write_text("k\tv\n")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        check(
            f"script\n  a = LOAD 'tcp://localhost:{port}' AS (k);\n  b = LOAD 'names.tsv' AS (k, v);\n"
            "  c = JOIN a BY k, b BY k;\n  STORE c INTO 'out';\nbatch\ninput a\n  k\nexpect c\n  (k,k,v)\n"
        )
    assert not Path("out").exists()


def test_a_failed_job_fails_its_test_alone() -> None:
    result = check(
        "test lost\nscript\n  a = LOAD 'absent';\n  DUMP a;\nexpect a\ntest fine\n" + ECHO + "batch\nexpect a\n",
        status=1,
    )
    assert "input 'absent' does not exist" in result.out
    assert "ok    my.test:6: fine" in result.out
