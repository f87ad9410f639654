import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from harness import PATIENCE_SECONDS, TROUGH, free_port, http_get, rows, run, trough

GREET = """names = LOAD 'names.txt' AS (name:chararray);
lines = FOREACH names GENERATE '$greeting', name;
STORE lines INTO 'stdout:' USING HStream();
"""
COUNT_INPUT = """lines = LOAD 'stdin:' USING HStream('\\n', '{"batchCount":1000}');
all_lines = GROUP lines ALL;
total = FOREACH all_lines GENERATE COUNT(lines);
STORE total INTO 'stdout:' USING HStream();
"""
COMMANDS = ["run", "check", "explain", "streamgen", "demo"]


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    Path("names.txt").write_text("Ada\n")
    Path("greet.pig").write_text(GREET)
    Path("greet.params").write_text("# A comment\n\ngreeting = 'hello'\r\n")


def test_version():
    assert re.fullmatch(r"trough \d+\.\d+\.\d+\n", trough("--version").out)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_of_each_command(command):
    assert f"\n  trough {command} " in trough("--help").out
    assert f"Example:\n  trough {command} " in trough(command, "--help").out
    assert trough("help", command).out == trough(command, "--help").out


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "greet.pig", "-p", "greeting=hello"],
        ["run", "-p", "greeting=hello", "greet.pig"],
        ["run", "-p", "greeting=hello", "--threads", "3", "--no-optimize", "-e", GREET],
        ["run", "-p", "greeting=hello", "-e", "-- a comment\n" + GREET],
        ["greet.pig", "-p", "greeting=hello"],
        ["-x", "local", "-param", "greeting='hello'", "-f", "greet.pig"],
        ["-x", "local", "-param_file", "greet.params", "greet.pig"],
        ["-param", "greeting=bye", "-param", "greeting=hello", "-file", "greet.pig"],
    ],
)
def test_spellings_of_run(arguments):
    result = trough(*arguments)
    assert rows(result.out) == [["hello", "Ada"]]
    assert result.err == ""


def test_a_parameter_overrides_a_file_and_may_hold_anything():
    result = trough("-param", "greeting=a=b, [c]", "-param_file", "greet.params", "greet.pig")
    assert rows(result.out) == [["a=b, [c]", "Ada"]]


@pytest.mark.parametrize("command", ["check", "-check", "explain", "-dryrun"])
def test_looking_at_a_script_opens_nothing(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        trough(command, "-e", f"a = LOAD 'tcp://localhost:{port}' USING HStream(); STORE a INTO 'out';")
    assert not Path("out").exists()


def test_explain_names_the_input():
    assert "names.txt" in trough("explain", "-p", "greeting=hello", "greet.pig").out


def test_dry_run_fills_in_parameters():
    assert trough("-dryrun", "-param", "greeting=hello", "greet.pig").out == GREET.replace("$greeting", "hello")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "a command or a script is needed"),
        (["rnu", "greet.pig"], "did you mean 'run'?"),
        (["explian", "greet.pig"], "did you mean 'explain'?"),
        (["run"], "a script is needed"),
        (["missing.pig"], "cannot read missing.pig: No such file"),
        (["run", "."], "cannot read .: Is a directory"),
        (["run", "/dev/zero"], "larger than 16 MiB"),
        (["run", "greet.pig", "other.pig"], "'other.pig' is one argument too many"),
        (["run", "greet.pig", "-e", GREET], "not both"),
        (["run", "--thread", "2", "greet.pig"], "did you mean '--threads'?"),
        (["run", "--threads", "0", "greet.pig"], "from 1 to 1024"),
        (["run", "--threads", "-1", "greet.pig"], "from 1 to 1024"),
        (["run", "-p", "greeting", "greet.pig"], "parameter 1 is not of the form NAME=VALUE"),
        (["run", "-param_file", "names.txt", "greet.pig"], "line 1 of names.txt is not of the form"),
        (["-x", "mapreduce", "greet.pig"], "local"),
        (["greet.pig"], "greeting"),
    ],
)
def test_wrong_usage(arguments, message):
    result = trough(*arguments, status=2)
    assert message in result.err
    assert result.out == ""


@pytest.mark.parametrize("stray", [["pass=hunter2"], ["--pass=hunter2"], ["-p", "hunter2"], ["-p", "a b=hunter2"]])
def test_a_misplaced_password_is_not_echoed(stray):
    assert "hunter2" not in trough("run", "greet.pig", *stray, status=2).err


@pytest.mark.parametrize("command", ["run", "check", "explain"])
def test_a_script_error_has_its_place_and_a_hint(command):
    Path("wrong.pig").write_text("a = LOAD 'names.txt';\nb = FOREACH a GENERAGE $0;\n")
    result = trough(command, "wrong.pig", status=2)
    assert result.err.startswith("wrong.pig:2:15: error:")
    assert "GENERATE" in result.err


def test_a_failure_while_running_is_status_1():
    assert "missing.txt" in run("a = LOAD 'missing.txt'; DUMP a;", status=1).err


def test_summary_accounts_for_every_record():
    result = run(
        """a = LOAD 'stdin:' USING HStreamJson('{"batchMsec":1000,"timeField":"ts","maxDelayMsec":0}');
        b = FOREACH a GENERATE (int)($0#'n') / 0; DUMP b;""",
        "--rejects",
        "rejects.txt",
        stdin='{"ts":1700000009000,"n":1}\n{"ts":oops\n{"ts":1700000001000,"n":1}\n',
    )
    assert re.search(r"a \(stdin:\): 3 received = 2 used \+ 1 rejected \(.+: 1\); late: 1\n", result.err)
    assert "division by zero: 2\n" in result.err
    assert "oops" in Path("rejects.txt").read_text()


def test_a_static_source_is_summarized_if_it_had_rejects():
    Path("posts.jsonl").write_text('{"a":1}\n{"a":\n')
    assert "2 received = 1 used + 1 rejected" in run("a = LOAD 'posts.jsonl' USING HStreamJson(); DUMP a;").err


@pytest.mark.parametrize("signals", [[signal.SIGINT], [signal.SIGTERM], [signal.SIGTERM, signal.SIGINT]])
def test_a_signal_makes_a_last_tick(job, signals):
    counter = job(COUNT_INPUT)
    counter.process.stdin.write(b"line\n" * 1003)
    counter.wait_until(lambda: counter.out)
    for number in signals:
        counter.process.send_signal(number)
    result = counter.wait()
    assert rows(result.out) == [["1000"], ["3"]]
    assert "1003 received = 1003 used + 0 rejected" in result.err


def test_a_second_signal_ends_a_process_that_cannot_stop():
    with subprocess.Popen([TROUGH, "streamgen", "tweets", "stdout:", "--rate", "0"], stdout=subprocess.PIPE) as stuck:
        os.read(stuck.stdout.fileno(), 1)  # Its first write is larger than the pipe, and nobody reads on.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while stuck.poll() is None and time.monotonic() < deadline:
            stuck.terminate()
            time.sleep(0.1)
        assert stuck.returncode == 128 + signal.SIGTERM


def test_a_finished_script_keeps_serving(job):
    server = job(f"a = LOAD 'names.txt'; STORE a INTO 'http://localhost:{free_port()}/' USING HStream();")
    server.wait_for("the script has finished")
    assert rows(http_get(server.url() + "?once=1")) == [["Ada"]]
    server.stop()


def test_demo_serves_word_counts(start):
    demo = start("demo", "--port", free_port())
    counts = demo.wait_until(lambda: len(top := rows(http_get(demo.url() + "?once=1"))) == 10 and top)
    assert counts == sorted(counts, key=lambda row: (-int(row[0]), row[1]))
    assert all(len(word) > 4 for _, word in counts)
    assert re.search(r"\b([1-9]\d*) received = \1 used \+ 0 rejected", demo.stop().err)
