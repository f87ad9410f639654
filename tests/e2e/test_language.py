"""The language beyond Pig's own cases: errors, parameters, JSON's types, plans and the order of rows."""

import pytest

from harness import run, trough

WORDS = "a = LOAD 'udp://localhost:9' USING HStream() AS (word:chararray, n:int);\n"
POSTS = "a = LOAD 'stdin:' USING HStreamJson();\n"


@pytest.mark.parametrize(
    ("second_line", "culprit", "hint"),
    [
        ("b = FOREACH a GENERAGE word;", "GENERAGE", "'GENERATE'"),
        ("b = FILTR a BY n > 1;", "FILTR", "'FILTER'"),
        ("b = GROUP a BY word WINDW 3;", "WINDW", "'WINDOW'"),
        ("DUPM a;", "DUPM", "'DUMP'"),
        ("DUMP A;", "A;", "'a'"),
        ("b = GROUP a BY wrod;", "wrod", "'word'"),
        ("b = FOREACH (GROUP a ALL) GENERATE SUM(n);", "n);", "'a.n'"),
        ("b = FOREACH a GENERATE TOKENISE(word);", "TOKENISE", "'TOKENIZE'"),
        ("b = FOREACH a GENERATE lower(word);", "lower", "'LOWER'"),
        ("b = FOREACH a GENERATE (chararay)n;", "chararay", "'chararray'"),
        ("b = FOREACH a GENERATE $0:'lang';", ":", "$0#'lang'"),
        ("b = FILTER a BY n = 1;", "= 1", "'=='"),
        ("b = FILTER a BY n > $least;", "$least", "-p least="),
        ("b = FILTER a BY n > 3000000000;", "3000000000", "3000000000L"),
        (r"b = FILTER a BY word MATCHES '\d';", "\\", "double the backslash"),
        ("b = FILTER a BY n > 1 WINDOW 3;", "WINDOW", "belongs on GROUP"),
        ("b = LOAD 'x' USING HStreamJsn();", "HStreamJsn", "'HStreamJson'"),
        ("""b = LOAD 'x' USING HStream('{"batchMsc":5}');""", "batchMsc", "'batchMsec'"),
        ("b = GROUP (DISTINCT a WINDOW 2) BY n WINDOW 3;", "WINDOW 3", "aggregate the rows"),
    ],
)
def test_a_mistake_gets_its_place_and_a_hint(second_line, culprit, hint):
    err = run(WORDS + second_line + "\nDUMP a;", status=2).err
    assert f":2:{second_line.index(culprit) + 1}: error:" in err
    assert second_line in err
    assert hint in err.split("hint:")[1]
    assert "listening" not in err


def test_an_error_shows_the_line_as_written_and_no_secret():
    script = "a = LOAD 'http://ann:$pass@localhost/$path' USING HStream(); b = LOAD 'ws://bo:hunter2@h/' USNG X;"
    err = run(script, "-p", "pass=s3cret", "-p", "path=a/much/longer/path", status=2).err
    assert f":1:{script.index('USNG') + 1}:" in err
    assert "s3cret" not in err
    assert "hunter2" not in err


def test_an_error_masks_options_that_are_secret():
    options = '{"token":"hunter2","headers":["X-Api-Key: hunter3"],"batchMsc":1}'
    assert "hunter" not in run(f"a = LOAD 'http://localhost/' USING HStream('{options}');", status=2).err


def test_parameters_and_strings_that_span_lines():
    script = """%default sep '-'
        %default who 'nobody'
        a = load 'stdin:'; -- $unset is not looked at here
        b = foreach a generate $0, '$who${sep}x \\$5', 'one \\
two', 'three
four';
        dump b;"""
    assert run(script, "-p", "who=ann", stdin="r\n").out == "(r,ann-x $5,one two,three\nfour)\n"


def test_deep_nesting_is_refused():
    assert "nested more than" in run(WORDS + "b = FILTER a BY " + "(" * 50_000 + "n", status=2).err


@pytest.mark.parametrize("options", [[], ["--no-optimize"]])
@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("b = FOREACH (FILTER a BY $0#'m' > 4) GENERATE $0#'m';", "(4.5)(10)"),
        ("b = ORDER (FOREACH a GENERATE $0#'m') BY $0;", "(4)(4.5)(10)"),
        ("b = FOREACH a GENERATE $0#'m' + 1, $0#'u'#'id' + 1;", "(5.5,9007199254740994)(11,)(5,2)"),
        ("b = FOREACH a GENERATE ($0#'m' IS NULL ? 0 : $0#'m');", "(4.5)(10)(4)"),
        ("b = FOREACH a GENERATE $0#'t'#0, $0#'t'#1#'k', COUNT($0#'t');", "(x,1,2)(,,0)(,,)"),
        ("b = FOREACH a GENERATE FLATTEN($0#'t');", "(x)([k#1])()"),
        (
            "v = FOREACH a GENERATE $0#'m' AS m, $0#'u'#'id' AS id;"
            "b = FOREACH (GROUP v ALL) GENERATE SUM(v.m), SUM(v.id), MAX(v.id), MIN(v.m);",
            "(18.5,9007199254740994,9007199254740993,4)",
        ),
    ],
)
def test_json_values_keep_their_type(statements, expected, options):
    posts = '{"m":4.5,"u":{"id":9007199254740993},"t":["x",{"k":1}]}\n{"m":10,"t":[]}\n{"m":4,"u":{"id":1}}\n'
    assert run(POSTS + statements + "DUMP b;", *options, stdin=posts).out.replace("\n", "") == expected


def test_explain_shows_the_fast_path():
    script = """a = LOAD 'udp://localhost:9' USING HStreamJson();
        w = FOREACH a GENERATE FLATTEN(TOKENIZE($0#'text')) AS word, $0#'unused';
        c = FOREACH (GROUP w BY word WINDOW 60) GENERATE COUNT(w) AS n, group;
        DUMP (LIMIT (ORDER c BY n DESC) 10);"""
    plan = trough("explain", "-e", script).out
    for phrase in ("decodes $0#'text'\n", "incremental window of 60", "Top 10"):
        assert phrase in plan
    assert "keeps the rows and recomputes" in trough("explain", "--no-optimize", "-e", script).out


@pytest.mark.parametrize("threads", [1, 4])
def test_rows_keep_their_order_and_ties_break_the_same_way(threads, tmp_path):
    numbers = range(300_000)
    (tmp_path / "in").write_text("".join(f"{n}\t{n % 7}\n" for n in numbers))
    script = f"""a = LOAD '{tmp_path}/in' AS (n:int, k:int);
        DUMP (FOREACH (FILTER a BY k != 3) GENERATE n);
        DESCRIBE a;
        DUMP (FOREACH (ORDER a BY k) GENERATE n);
        DUMP (FOREACH (LIMIT (ORDER a BY k DESC) 500) GENERATE n);
        DUMP (LIMIT (ORDER (FOREACH (GROUP a BY n) GENERATE COUNT(a), group) BY $0) 2);
        DUMP (LIMIT (FOREACH (GROUP a BY k) GENERATE group) 2);
        f = FILTER a BY n % 50000 == 0;
        DUMP (FOREACH (GROUP f ALL) GENERATE f.n);"""
    expected = [f"({n})" for n in numbers if n % 7 != 3] + ["a: {n: int,k: int}"]
    expected += [f"({n})" for n in sorted(numbers, key=lambda n: n % 7)]
    expected += [f"({n})" for n in numbers[6::7][:500]] + ["(1,0)", "(1,1)", "(0)", "(1)"]
    expected += ["({(0),(50000),(100000),(150000),(200000),(250000)})"]
    assert run(script, "--threads", threads).out.splitlines() == expected


def test_limit_stops_reading_an_endless_input():
    assert run("a = LOAD '/dev/urandom' USING TextLoader(); DUMP (FOREACH (LIMIT a 2) GENERATE 1);").out == "(1)\n(1)\n"


def test_values_that_became_null_are_counted():
    result = run("a = LOAD 'stdin:' AS (n:int); DUMP (FOREACH a GENERATE 6 / n);", stdin="2\n0\nmany\n")
    assert result.out == "(3)\n()\n()\n"
    assert "division by zero" in result.err
    assert "could not be converted" in result.err
