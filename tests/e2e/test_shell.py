"""trough shell, on a pipe and on a pseudo-terminal."""

import os
import pty
import select
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE_SECONDS, TROUGH, eventually, free_port, trough

LOAD = "people = LOAD 'people.tsv' AS (name:chararray, years:int);\n"
PROMPT = "trough> "


@pytest.fixture(autouse=True)
def at_home(in_empty_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TERM", "xterm")
    Path("people.tsv").write_text("ann\t30\nbob\t40\n")


class Terminal:
    def __init__(self):
        self.keyboard, screen = pty.openpty()
        self.process = subprocess.Popen(["setsid", "-c", TROUGH, "shell"], stdin=screen, stdout=screen, stderr=screen)
        self.screen = screen
        self.unread = ""

    def expect(self, *texts):
        """Waits for each text in turn."""
        for text in texts:
            eventually(lambda text=text: text in self.read(), lambda: self.unread)
            self.unread = self.unread.partition(text)[2]

    def read(self):
        while select.select([self.keyboard], [], [], 0)[0]:
            self.unread += os.read(self.keyboard, 4096).decode(errors="replace")
        return self.unread

    def type(self, keys, *texts):
        os.write(self.keyboard, keys.encode())
        self.expect(*texts)

    def wait_until_reading(self):
        """A signal that comes between the prompt and the read interrupts nothing."""
        eventually(lambda: Path(f"/proc/{self.process.pid}/stat").read_text().split()[2] == "S")

    def leave(self):
        self.type("\x04")
        assert self.process.wait(PATIENCE_SECONDS) == 0


@pytest.fixture
def open_terminal():
    opened = []

    def open_one():
        opened.append(Terminal())
        opened[-1].expect(PROMPT)
        return opened[-1]

    yield open_one
    for terminal in opened:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.keyboard)
        os.close(terminal.screen)


def test_statements_over_several_lines():
    script = """-- it's a comment
    %declare mark ';'
    /* and; this
    too */ DEFINE older(r, least) RETURNS o {
      $o = FILTER $r BY years > $least;
    }
    old = older(people, $age); all_ = GROUP old
      ALL;
    top = FOREACH all_ {
      first = LIMIT old 1;
      GENERATE FLATTEN(first.name), '$mark}';
    }
    dump top
    DESCRIBE old"""
    out = trough("shell", "-p", "age=35", stdin=LOAD + script).out
    assert out == "(bob,;})\nold: {name: chararray,years: int}\n"


def test_outputs_run_at_once_and_only_once():
    script = "STORE people INTO 'copy'; again = LOAD 'copy'; DUMP again;\nEXPLAIN again;\nquit\nDUMP people;"
    first, second, plan = trough("shell", stdin=LOAD + script).out.splitlines()
    assert (first, second) == ("(ann,30)", "(bob,40)")
    assert "Load 'copy'" in plan


def test_one_plan_does_not_narrow_the_next():
    script = """b = FOREACH people GENERATE UPPER(name) AS name, years + 1 AS next;
    j = JOIN b BY next - 1, people BY years;
    n = FOREACH j GENERATE next; DUMP n; DUMP j;"""
    out = trough("shell", stdin=LOAD + script).out
    assert sorted(out.split()) == ["(31)", "(41)", "(ANN,31,ann,30)", "(BOB,41,bob,40)"]


def test_errors_leave_the_aliases():
    script = "people = FILTER people BY yaers > 1;\nrmf x\ngone = LOAD 'gone'; DUMP gone;\nDUMP people;\nx = LOAD 'open"
    result = trough("shell", stdin=LOAD + script, status=1)
    assert result.out == "(ann,30)\n(bob,40)\n"
    assert "did you mean 'years'?" in result.err
    assert "statements that failed: 4" in result.err


def test_completion(open_terminal):
    terminal = open_terminal()
    terminal.type(LOAD, PROMPT)
    terminal.type("x = FORE\t peo\t gene\t TOKENI\t(na\t), yea\t;\n", PROMPT)
    terminal.type("DUMP x\n", "({(ann)},30)", PROMPT)
    terminal.type("DES\t\t", "DESC  DESCRIBE")


def test_history_is_private_and_has_no_secret(open_terminal):
    terminal = open_terminal()
    terminal.type("%declare password hunter2\n", PROMPT)
    terminal.type("p = LOAD 'people.tsv';\n", PROMPT)
    terminal.type("DUMP p;\n", "(bob,40)", PROMPT)
    terminal.leave()
    history = Path(".trough_history")
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    assert "hunter2" not in history.read_text()

    terminal = open_terminal()
    terminal.type("\x10\x10\n", PROMPT)
    terminal.type("DUMP p;\n", "(bob,40)")


def test_ctrl_c_drops_a_statement(open_terminal):
    terminal = open_terminal()
    terminal.type("x = LOAD 'never\n", "...> ")
    terminal.wait_until_reading()
    terminal.type("\x03", PROMPT)
    terminal.type(LOAD, PROMPT)
    terminal.type("DUMP people;\n", "(bob,40)", PROMPT)
    terminal.leave()


def test_ctrl_c_ends_a_dump_of_a_stream(open_terminal):
    port = free_port(socket.SOCK_DGRAM)
    terminal = open_terminal()
    loader = """HStream('\\n', '{"batchCount": 1}')"""
    terminal.type(f"s = STREAM (LOAD 'udp://127.0.0.1:{port}' USING {loader}) THROUGH `tr a-z A-Z`;\n", PROMPT)
    for word in ("first", "second"):
        terminal.type("DUMP s;\n", f":{port}")
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(f"{word}\n".encode(), ("127.0.0.1", port))
        terminal.expect(f"({word.upper()})")
        terminal.type("\x03", "1 received", PROMPT)
    terminal.leave()
