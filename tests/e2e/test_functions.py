"""Functions at their edges. Each function's own example is run by the C++ tests."""

import random
import statistics
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest

from harness import ROOT, rows, run, ticks, trough


def evaluate(expression, *cells):
    """The expression's value for each cell, which is the chararray x."""
    script = f"a = LOAD 'stdin:' AS (x:chararray); DUMP (FOREACH a GENERATE {expression});"
    return [line[1:-1] for line in run(script, stdin="\n".join(cells) + "\n").out.splitlines()]


@pytest.mark.parametrize(
    ("text", "pattern", "expected"),
    [
        ("20210704102030", "yyyyMMddHHmmss", "2021-07-04T10:20:30.000Z"),
        ("Sun Jul 04 10:20:30 +0200 2021", "EEE MMM dd HH:mm:ss Z yyyy", "2021-07-04T08:20:30.000Z"),
        ("7/4/21 12:05 am", "M/d/yy h:mm a", "2021-07-04T00:05:00.000Z"),
        ("2021-07-04T10:20:30.123456", r"yyyy-MM-dd\'T\'HH:mm:ss.SSSSSS", "2021-07-04T10:20:30.123Z"),
        ("2020-W53-7", r"xxxx-\'W\'ww-e", "2021-01-03T00:00:00.000Z"),
        ("2020.366", "yyyy.DDD", "2020-12-31T00:00:00.000Z"),
        ("2021-02-30", "yyyy-MM-dd", ""),
        ("2021-02-03 and more", "yyyy-MM-dd", ""),
    ],
)
def test_time_patterns(text, pattern, expected):
    assert evaluate(f"ToDate(x, '{pattern}')", text) == [expected]


def test_a_named_zone_follows_daylight_saving():
    assert evaluate("ToDate(x, 'yyyy-MM', 'America/New_York')", "2021-01", "2021-07") == [
        "2021-01-01T00:00:00.000-05:00",
        "2021-07-01T00:00:00.000-04:00",
    ]


@pytest.mark.parametrize(
    "call",
    [
        "ToDate(x, 'yyyy-MM-ddTHH')",
        "ToDate(x, 'yyyy', 'Europe/Atlantis')",
        "ToDate(x, 'yyyy', '/etc/passwd')",
        "AddDuration(ToDate(x), '3 days')",
        "InSubnet(x, '10.0.0.0/33')",
        "Country(x, 'missing.mmdb')",
        "REPLACE(x, '(', '')",
    ],
)
def test_a_wrong_constant_is_a_script_error(call):
    assert "error:" in run(f"a = LOAD 'stdin:' AS (x:chararray); DUMP (FOREACH a GENERATE {call});", status=2).err


def test_a_pattern_may_differ_by_row_and_a_wrong_one_gives_null():
    assert evaluate("REGEX_EXTRACT('abc', x, 0)", "b.", "(", "b.", "^a") == ["bc", "", "bc", "a"]


def test_time_format_gives_event_time():
    script = """a = LOAD 'stdin:' USING HStream(',', '{"batchMsec":60000,"timeField":"t","timeFormat":"d/M/yyyy H:m"}')
        AS (t, x); STORE (FOREACH a GENERATE x) INTO 'stdout:';"""
    result = run(script, stdin="4/7/2021 9:05,a\n4/7/2021 9:05,b\n2021-07-04,bad\n4/7/2021 9:06,c\n")
    assert ticks(result.out) == [[["a"], ["b"]], [["c"]]]
    assert "3 used + 1 rejected" in result.err


def test_subnets():
    addresses = ["10.1.2.3", "::ffff:10.9.9.9", "11.0.0.0", "2001:db8:1:2::1", "host.example"]
    assert evaluate("InSubnet(x, '10.0.0.0/8,2001:db8::/32'), Subnet(x, 15, 48)", *addresses) == [
        "true,10.0.0.0/15",
        "true,10.8.0.0/15",
        "false,11.0.0.0/15",
        "true,2001:db8:1::/48",
        ",",
    ]


def test_country_and_autonomous_system():
    subprocess.run(["perl", Path(__file__).with_name("write_mmdb.pl"), "geo.mmdb"], check=True)
    calls = "Country(x, 'geo.mmdb'), AsNumber(x, 'geo.mmdb'), AsName(x, 'geo.mmdb')"
    assert evaluate(calls, "192.0.2.7", "2001:db8::1", "198.51.100.1") == ["PT,64500,Example Net", "FI,,", ",,"]


@pytest.mark.parametrize(
    ("expression", "text", "expected"),
    [
        ("SIZE(x), INDEXOF(x, 'b'), LAST_INDEX_OF(x, 'a'), INDEXOF(x, 'a', 1)", "a😀éba", "6,4,5,5"),
        ("SUBSTRING(x, 1, 3), SUBSTRING(x, 0, 2), SUBSTRING(x, 2, 4), SUBSTRING(x, 2, 2)", "a😀é", "😀,a?,?é,"),
        ("SIZE(SUBSTRING(x, 3, 9)), SIZE(SUBSTRING(x, 4, 9)), SIZE(SUBSTRING(x, -1, 2))", "abc", "0,,"),
        ("INDEXOF(x, '', 9), INDEXOF(x, 'a', -3), LAST_INDEX_OF(x, '')", "abc", "3,0,3"),
        ("UCFIRST(x), EqualsIgnoreCase(x, 'SSA')", "ßa", "ßa,false"),
        (r"SIZE(LTRIM(CONCAT(' \t', x))), SIZE(TRIM(CONCAT(' \t', x)))", "a", "2,1"),
        ("CONCAT(x, 'a'), SIZE(x), STARTSWITH(x, 'a'), STRSPLIT(x), SPRINTF('%s', x)", "", ",,,,"),
        ("STRSPLIT(x, ':'), STRSPLIT(x, ':', -1), STRSPLIT(x, '[:]', 1)", ":a::", "(,a),(,a,,),(:a::)"),
        ("STRSPLIT(x, ''), STRSPLIT(x, '', -1), STRSPLITTOBAG(x, '.')", "aéc", "(a,é,c),(a,é,c,),{}"),
        ("SIZE(STRSPLIT(TRIM(x), ':')), SIZE(STRSPLIT(x, ' '))", " ", "1,0"),
        ("REGEX_EXTRACT_ALL(x, '(a)|(b)'), REGEX_SEARCH(x, '(z)'), REGEX_SEARCH(x, '.')", "b", "(,b),,{(b)}"),
        ("ROUND((double)x), ROUND(1e30), ROUND(-1e30f)", "0.49999999999999994", "0,9223372036854775807,-2147483648"),
        ("ABS((int)x), ABS((long)x)", "-2147483648", "-2147483648,2147483648"),
        (
            "ROUND_TO((double)x, 1), ROUND_TO((double)x, -30, 0), ROUND_TO((double)x, 400)",
            "-0.001",
            "0.0,-1.0E30,-0.001",
        ),
        ("BagToString(TOBAG(1, (int)x, 2)), DIFF(x, 'a'), DIFF(x, x)", "z", "1_null_2,{(z),(a)},{}"),
        ("SUBTRACT({(1), (1), (2)}, TOBAG((int)x)), DIFF({(1), (1)}, TOBAG((int)x))", "2", "{(1)},{(1),(2)}"),
        ("TOP((int)x, 0, {(3), (null), (9)}), TOMAP({('a', 1), ('a', 2)})", "2", "{(9),(3)},[a#2]"),
        ("CubeDimensions(x, 1)", "", "{(unknown,1),(unknown,),(,1),(,)}"),
        ("StringSize(x), IntSum({(1), (2)}), org.apache.pig.builtin.DoubleAbs(-1.5)", "ab", "2,3,1.5"),
    ],
)
def test_edges(expression, text, expected):
    assert evaluate(expression, text) == [expected]


@pytest.mark.parametrize(
    ("mode", "name"), list(enumerate(["UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN"]))
)
def test_round_to_agrees_with_decimal_arithmetic(mode, name):
    chance = random.Random(mode)
    numbers = [f"{chance.randint(-99999, 99999)}e{chance.randint(-5, 0)}" for _ in range(500)]
    expected = [float(Decimal(number).quantize(Decimal("0.01"), "ROUND_" + name)) for number in numbers]
    assert [float(cell) for cell in evaluate(f"ROUND_TO((double)x, 2, {mode})", *numbers)] == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("'%e|%.1E|%.0e', 12345.678, 9.99, 0.0", "1.234568e+04|1.0E+01|0e+00"),
        ("'%g|%g|%.2g|%g', 0.00001234, 123.456, 99.9, 0.0", "1.23400e-05|123.456|1.0e+02|0.00000"),
        ("'%(d|%+d|%05d|%,d', -5, 5, -42, -1234567L", "(5)|+5|-0042|-1,234,567"),
        ("'%o|%X|%#06x|%c', 8, -1, 255L, 233", "10|FFFFFFFF|0x00ff|é"),
        ("'%,.2f|%08.2f|%.1f|%.10f', 1234567.891, -1.5, -0.01, 1.1f", "1,234,567.89|-0001.50|-0.0|1.1000000238"),
        ("'%.2f|%.3f|%5f', 1e20, 1e-300, SQRT(-1)", "100000000000000000000.00|0.000|  NaN"),
        ("'%S|%<.1s|%3s|%b', 'ab', 'é', 0", "AB|a|  é|true"),
        ("'%tF %<tT.%<tL', 86400001L", "1970-01-02 00:00:00.001"),
    ],
)
def test_sprintf(arguments, expected):
    assert evaluate(f"SPRINTF({arguments})", "x") == [expected]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("SPRINTF('%d', x)", "'%d' cannot format a value of type chararray"),
        ("SPRINTF('%s %s', x)", "has no value for"),
        ("SPRINTF('100%')", "ends within"),
        ("SPRINTF('%99999999999s', x)", "10000 at most"),
        ("CONCAT(x, 1)", "CONCAT cannot take (chararray, int)"),
        ("TOP(1, 1, {(1)})", "position of TOP"),
        ("KEYSET(x)", "needs a map"),
        ("TOMAP(x)", "one bag of (key, value) pairs"),
        ("PluckTuple(x)", "needs a prefix"),
        ("VAR({('a')})", "cannot take values of type chararray"),
        ("ApproxPercentile({(1)}, 95)", "from 0 to 1"),
    ],
)
def test_a_wrong_call_says_why(call, message):
    assert message in run(f"a = LOAD 'stdin:' AS (x:chararray); DUMP (FOREACH a GENERATE {call});", status=2).err


@pytest.mark.parametrize(
    ("definition", "call", "expected"),
    [
        ("PluckTuple('b::')", "f(*)", "(2)"),
        ("PluckTuple('b.*x', 'false')", "f(*)", "(1)"),
        ("REGEX_EXTRACT('true')", "f('ab', '(a)', 1), REGEX_EXTRACT('ab', '(a)', 1)", ",a"),
        ("REGEX_EXTRACT_ALL('false')", "f('ab', '(b)')", "(b)"),
        ("TOP('ASC')", "f(1, 0, {(2), (1)})", "{(1)}"),
        ("RANDOM('42')", "f()", "0.7275636800328681"),
        ("RollupDimensions('all')", "f('a')", "{(a),(all)}"),
        ("COV('p', 'q')", "f({(1), (3)}, {(2), (8)})", "{(p,q,3.0)}"),
    ],
)
def test_constructor_arguments(definition, call, expected):
    script = f"""DEFINE f {definition}; one = LOAD 'stdin:' AS (x:int);
        a = FOREACH one GENERATE x; b = FOREACH one GENERATE x + 1 AS x; DUMP (FOREACH (CROSS a, b) GENERATE {call});"""
    assert run(script, stdin="1\n").out == f"({expected})\n"


def test_a_range_of_unknown_fields_gives_an_argument_for_each():
    script = "DUMP (FOREACH (LOAD 'stdin:') GENERATE TOBAG($1..), TOTUPLE($1..), ARITY(*));"
    assert run(script, stdin="a\t1\t2\nb\t3\n").out == "({(1),(2)},(1,2),3)\n({(3)},(3),2)\n"


def test_changing_values_change_by_row():
    cells = [line.split(",") for line in evaluate("UniqueID(), RANDOM(), RANDOM()", *["x"] * 1000)]
    assert len({cell for row in cells for cell in row}) == 3000
    assert all(0 <= float(row[1]) < 1 for row in cells)


def test_current_time_is_one_instant_for_a_file():
    assert len(set(evaluate("CurrentTime()", *["x" * 50] * 100_000))) == 1


def test_json_values_keep_their_types():
    script = """a = LOAD 'stdin:' USING HStreamJson() AS (text, list, object, number);
        DUMP (FOREACH a GENERATE SIZE(text), SIZE(list), SIZE(object), IsEmpty(list), KEYSET(object), VALUESET(object),
            BagToString(list), ABS(number), SPRINTF('%d %<.1f', number), CONCAT(text, text));"""
    line = '{"text":"é😀","list":[1,"b"],"object":{"k":1,"l":1},"number":-9007199254740993}\n'
    assert run(script, stdin=line).out == (
        "(3,2,2,false,{(k),(l)},{(1)},1_b,9007199254740993,-9007199254740993 -9007199254740992.0,é😀é😀)\n"
    )


def aggregate(calls, numbers, *options, batch_rows=None):
    """The results for all the numbers or, given a batch size, for each window of three batches."""
    load = f"""USING HStream(',', '{{"batchCount":{batch_rows}}}')""" if batch_rows else ""
    script = f"""a = LOAD 'stdin:' {load} AS (x:double); g = GROUP a ALL {"WINDOW 3" if batch_rows else ""};
        STORE (FOREACH g GENERATE {calls}) INTO 'stdout:';"""
    out = run(script, *options, stdin="".join(f"{number}\n" for number in numbers)).out
    return [[float(cell) for cell in row] for row in rows(out)]


def test_variance_survives_a_large_offset_in_a_window():
    chance = random.Random(1)
    numbers = [1e9 + chance.random() for _ in range(800)]
    results = aggregate("VAR(a.x), VAR_POP(a.x), STDDEV(a.x), STDDEV_POP(a.x)", numbers, batch_rows=100)
    for end, result in zip(range(100, 900, 100), results, strict=True):
        window = numbers[max(end - 300, 0) : end]
        measures = (statistics.variance, statistics.pvariance, statistics.stdev, statistics.pstdev)
        assert result == pytest.approx([measure(window) for measure in measures], rel=1e-5)


@pytest.mark.parametrize(("count", "error"), [(1, 0), (500, 0), (501, 0.042), (10_000, 0.042), (200_000, 0.042)])
def test_approx_distinct_keeps_its_error(count, error):
    assert aggregate("ApproxDistinct(a.x)", [*range(count), *range(count), ""]) == [[pytest.approx(count, rel=error)]]


def test_approx_percentile_keeps_its_error():
    chance = random.Random(2)
    numbers = [chance.choice([-1, 1, 1]) * chance.lognormvariate(0, 3) for _ in range(20_000)]
    [result] = aggregate(", ".join(f"ApproxPercentile(a.x, {n / 100})" for n in (0, 1, 7, 50, 99, 100)), numbers)
    numbers.sort()
    assert result == pytest.approx([numbers[rank - 1] for rank in (1, 200, 1400, 10_000, 19_800, 20_000)], rel=0.008)
    assert (result[0], result[-1]) == (numbers[0], numbers[-1])


@pytest.mark.parametrize(("batch_rows", "spread"), [(200, 1), (3000, 60)])
def test_a_sketch_in_a_window_equals_that_of_its_rows_in_any_order(batch_rows, spread):
    chance = random.Random(3)
    numbers = [chance.lognormvariate(0, spread) for _ in range(5 * batch_rows)]
    calls = "ApproxDistinct(a.x), ApproxPercentile(a.x, 0.5), ApproxPercentile(a.x, 0.9)"
    windows = [numbers[max(end - 3, 0) * batch_rows : end * batch_rows] for end in range(1, 6)]
    expected = [aggregate(calls, sorted(window))[0] for window in windows]
    assert aggregate(calls, numbers, "--threads", 4, batch_rows=batch_rows) == expected


def test_the_reference_page_is_up_to_date():
    """To renew it: trough functions > docs/functions.md"""
    assert trough("functions").out == (ROOT / "docs" / "functions.md").read_text()
