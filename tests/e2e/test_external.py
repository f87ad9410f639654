"""STREAM THROUGH and Python UDFs."""

import os
import signal
from pathlib import Path

import pytest

from harness import run, trough

PEOPLE = "ann\t1\nbob\t\n\t3\n"
LOAD = "r = LOAD 'stdin:' AS (name:chararray, n:int);"
MANY = 300_000


def load_many() -> str:
    Path("many.tsv").write_text("".join(f"{n}\n" for n in range(MANY)))
    return "r = LOAD 'many.tsv' AS (n:int);"


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("s = STREAM r THROUGH `cat`;", "(ann,1)\n(bob,)\n(,3)\n"),
        ("s = STREAM r THROUGH `tr '\\t' ,` AS (line:chararray, more);", "(ann,1,)\n(bob,,)\n(,3,)\n"),
        ("s = FOREACH (STREAM r THROUGH `cut -f2` AS n:int) GENERATE n + 1;", "(2)\n()\n(4)\n"),
        ("s = STREAM r THROUGH `printf 'a\\r\\n\\nb'`;", "(a)\n()\n(b)\n"),
        ("s = STREAM r THROUGH `true`;", ""),
        ("e = FILTER r BY n > 9; s = STREAM e THROUGH `echo ran`;", ""),
        ("g = GROUP r ALL; s = STREAM g THROUGH `cut -f1`;", "(all)\n"),
        (
            "DEFINE c `tr , :` INPUT(stdin USING PigStreaming(',')) OUTPUT(stdout USING PigStorage(':')) CACHE('a#b');"
            "s = STREAM r THROUGH c AS (name);",
            "(ann)\n(bob)\n()\n",
        ),
    ],
)
def test_stream(statements, expected):
    assert run(f"{LOAD} {statements} DUMP s;", stdin=PEOPLE).out == expected


def test_a_shipped_program_is_found_by_its_name():
    Path("tools").mkdir()
    Path("tools/count").write_text("#!/bin/sh\nwc -l\n")
    Path("tools/count").chmod(0o700)
    script = f"DEFINE c `count` SHIP('tools/count'); {LOAD} s = STREAM r THROUGH c; DUMP s;"
    assert run(script, stdin=PEOPLE).out == "(3)\n"


@pytest.mark.parametrize(("command", "count"), [("cat", MANY), ("head -2", 2), ("exec >&-; cat >/dev/null", 0)])
def test_large_input_keeps_its_order(command, count):
    out = run(f"{load_many()} s = STREAM r THROUGH `{command}` AS (n:int); DUMP s;", "--threads", 4).out
    assert out.split() == [f"({n})" for n in range(count)]


def test_each_tick_has_a_process():
    script = """r = LOAD 'stdin:' USING HStream('\\n', '{"batchCount": 2}'); s = STREAM r THROUGH `wc -l`; DUMP s;"""
    assert run(script, stdin="a\nb\nc\nd\ne\n").out.split() == ["(2)", "(2)", "(1)"]


def test_a_command_inherits_no_signal_state_or_descriptor():
    command = "grep -E 'Sig(Blk|Ign)' /proc/self/status | cut -f2; ls /proc/self/fd"
    *masks, zero, one, two, listing = run(f"{LOAD} s = STREAM r THROUGH `{command}`; DUMP s;", stdin=PEOPLE).out.split()
    assert [int(mask.strip("()"), 16) % 2**31 for mask in masks] == [0, 0]
    assert (zero, one, two, listing) == ("(0)", "(1)", "(2)", "(3)")


def test_a_failed_command_is_named():
    result = run(f"{LOAD} s = STREAM r THROUGH `cat; echo oops >&2; exit 3`; DUMP s;", stdin=PEOPLE, status=1)
    assert result.out == ""
    assert result.err.startswith("oops\n")
    assert "`cat; echo oops >&2; exit 3` ended with exit status 3" in result.err


def test_a_stop_ends_a_command_that_hangs(start):
    Path("in.tsv").write_text(PEOPLE)
    job = start("run", "-e", "r = LOAD 'in.tsv'; s = STREAM r THROUGH `echo pid $$ >&2; exec sleep 99`; DUMP s;")
    child = int(job.wait_for(r"pid (\d+)\n")[1])
    job.process.send_signal(signal.SIGINT)
    job.wait(status=1)
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


UDFS = """
import os
from datetime import datetime
from pig_util import outputSchema
print("loading")

@outputSchema("loud:chararray")
def shout(text):
    print("heard", text)
    os.system("echo from a child; cat")
    return text and text.upper()

@outputSchema("words:{t:(word:chararray)}")
def split(text):
    return text.split("o") if text else None

@outputSchema("a:int, b:double")
def pair(n):
    return n, n

@outputSchemaFunction("same_schema")
def same(value):
    return value

@schemaFunction("same_schema")
def schema_of(arguments):
    return arguments

@outputSchema("text:chararray")
def show(value):
    return ascii(value)

def count(*values):
    return len(values)

def others():
    return datetime(1970, 1, 2), {1: [2]}, 2**70

def process():
    return os.getpid()

def fail(n):
    return 1 // (n - 1)

def die():
    os._exit(7)

def strange():
    return object()
"""


def with_udfs(statements, *options, stdin=PEOPLE, status=0):
    Path("udfs.py").write_text(UDFS)
    return run(f"REGISTER 'udfs.py' USING jython AS f; {statements}", *options, stdin=stdin, status=status)


def test_results_take_the_declared_schema_and_prints_go_to_standard_error():
    result = with_udfs(f"{LOAD} s = FOREACH r GENERATE f.shout(name), f.split(name), f.pair(n); DESCRIBE s; DUMP s;")
    assert result.out.splitlines() == [
        "s: {loud: chararray,words: {t: (word: chararray)},(a: int,b: double)}",
        "(ANN,{(ann)},(1,1.0))",
        "(BOB,{(b),(b)},(,))",
        "(,,(3,3.0))",
    ]
    assert "heard bob\nfrom a child\n" in result.err


@pytest.mark.parametrize(
    ("kind", "text", "seen"),
    [
        ("boolean", "true", "True"),
        ("int", "-7", "-7"),
        ("long", "-9223372036854775808", "-9223372036854775808"),
        ("float", "1.5", "1.5"),
        ("double", "-1.0E-4", "-0.0001"),
        ("chararray", "é", r"'\xe9'"),
        ("bytearray", "raw", "b'raw'"),
        ("chararray", "", "None"),
        ("datetime", "1969-07-20T20:17:40.123+02:00", "datetime.datetime(1969, 7, 20, 20, 17, 40, 123000, tzinfo="),
        ("(a:int, b:chararray)", "(1,x)", "(1, 'x')"),
        ("{(a:int)}", "{(1),(2)}", "[(1,), (2,)]"),
        ("map[int]", "[k#1]", "{'k': 1}"),
    ],
)
def test_each_type_goes_both_ways(kind, text, seen):
    script = f"r = LOAD 'stdin:' AS (v:{kind}); s = FOREACH r GENERATE f.same(v), f.show(v); DUMP s;"
    assert with_udfs(script, stdin=text + "\n").out.startswith(f"({text},{seen}")


def test_text_that_is_not_utf8_survives():
    script = "r = LOAD 'stdin:' AS (v:chararray); s = FOREACH r GENERATE (f.same(v) == v ? 1 : 0); DUMP s;"
    assert with_udfs(script, stdin=b"a\xffb\n").out == "(1)\n"


def test_results_without_a_schema():
    out = with_udfs(f"{LOAD} s = FOREACH r GENERATE f.others(); DUMP s;", stdin="a\n").out
    assert out == f"((1970-01-02T00:00:00.000Z,[1#{{(2)}}],{2**70}))\n"


def test_a_star_without_a_schema_gives_an_argument_for_each_field():
    script = "r = LOAD 'stdin:'; s = FOREACH r GENERATE f.count(*), f.count(0, *); DUMP s;"
    assert with_udfs(script, stdin="a\nb\tc\n").out == "(1,2)\n(2,3)\n"


def test_big_numbers_keep_their_digits():
    script = "r = LOAD 'stdin:' AS (i:biginteger, d:bigdecimal);"
    script += "s = FOREACH r GENERATE f.same(i), f.same(d), f.show(d);"
    out = with_udfs(script + "DUMP s;", stdin=f"{2**70}\t1.10\n").out
    assert out == f"({2**70},1.10,Decimal('1.10'))\n"


def test_processes_live_long():
    script = "s = FOREACH r GENERATE f.process() AS p:long, f.same(n); g = GROUP s BY p;"
    script += "c = FOREACH g GENERATE SUM(s.n); DUMP c;"
    sums = with_udfs(load_many() + script, "--threads", 2).out.split()
    assert len(sums) <= 2
    assert sum(int(one.strip("()")) for one in sums) == sum(range(MANY))


@pytest.mark.parametrize("engine", ["streaming_python", "org.apache.pig.scripting.jython.JythonScriptEngine"])
def test_bare_names_and_a_file_beside_the_script(engine):
    Path("job").mkdir()
    Path("job/helper.py").write_text("FACTOR = 2")
    Path("job/udfs.py").write_text("import helper\ndef twice(n): return n and n * helper.FACTOR")
    Path("pickle.py").write_text("raise SystemExit('not the standard module')")
    Path("job/a.pig").write_text(f"REGISTER udfs.py USING {engine}; {LOAD} s = FOREACH r GENERATE twice(n); DUMP s;")
    assert trough("job/a.pig", stdin=PEOPLE).out == "(2)\n()\n(6)\n"


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("fail(n)", ["function fail failed", 'File "udfs.py", line', "return 1 // (n - 1)", "ZeroDivisionError"]),
        ("die()", ["python3 ended while it ran udfs.py, with exit status 7"]),
        ("strange()", ["Pig has no type for a result of type object"]),
    ],
)
def test_a_failed_function_fails_the_job(call, said):
    err = with_udfs(f"{LOAD} s = FOREACH r GENERATE f.{call}; DUMP s;", status=1).err
    assert all(words in err for words in said), err


@pytest.mark.parametrize(
    ("statements", "said"),
    [
        ("s = FOREACH r GENERATE f.shuot(name);", "did you mean 'f.shout'?"),
        ("s = FOREACH r GENERATE shout(name);", "did you mean 'f.shout'?"),
        ("s = FOREACH r GENERATE f.shout();", "missing a required argument: 'text'"),
        ("REGISTER 'udf.py' USING jython;", "did you mean 'udfs.py'?"),
        ("REGISTER 'old.py' USING jython;", "Missing parentheses in call to 'print'"),
        ("REGISTER 'typo.py' USING jython; s = FOREACH r GENERATE g();", "did you mean 'chararray'?"),
        ("REGISTER 'udfs.py';", "a Python file needs USING"),
        ("REGISTER 'a.rb' USING jruby AS a;", "UDFs in 'jruby' cannot be run"),
        ("s = FOREACH r GENERATE com.acme.Clean(name);", "Java UDFs cannot be run"),
        ("SET a.b 1; REGISTER lib/my-udfs.jar; s = FOREACH r GENERATE Scrub(name);", "Java UDFs cannot be run"),
        ("rmf out/*\nDUMP r;", "run it from your system's shell"),
        ('sh echo "a" | wc', "run it from your system's shell"),
        ("s = STREAM r THROUGH cat;", "as in `cat`"),
        ("s = STREAM r THROUGH ``;", "this command is empty"),
        ("DEFINE c `cat` INPUT('file');", "only through stdin and stdout"),
        ("DEFINE c `cat` OUTPUT(stdout USING BinStorage());", "cannot be in the format BinStorage"),
        ("DEFINE c `cat` STDERR('logs');", "2>>FILE"),
    ],
)
def test_script_errors(statements, said):
    Path("old.py").write_text("print 'hello'")
    Path("typo.py").write_text("@outputSchema('a:chararay')\ndef g(): pass")
    assert said in with_udfs(f"{LOAD} {statements}", status=2).err


def test_an_alias_may_be_named_like_a_command_of_grunt():
    assert run("cat = LOAD 'stdin:'; DUMP cat;", stdin="a\n").out == "(a)\n"
