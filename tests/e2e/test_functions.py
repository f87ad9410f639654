"""Functions at their edges. Each function's own example is run by the C++ tests."""

import subprocess
from pathlib import Path

import pytest

from harness import run, ticks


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
