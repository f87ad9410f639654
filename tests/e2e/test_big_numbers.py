"""biginteger and bigdecimal. Python's decimal follows the same standard as Java's BigDecimal, and prints as it does."""

import random
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal

import pytest

from harness import rows, run

EXACT = Context(prec=500)


def computed(schema: str, statements: str, lines: list[str]) -> list[list[str]]:
    script = f"a = LOAD 'stdin:' AS ({schema}); {statements}; STORE b INTO 'stdout:';"
    return rows(run(script, stdin="\n".join(lines)).out)


def random_decimals(count: int) -> list[Decimal]:
    chance = random.Random(count)
    digits = (chance.choice([-1, 1]) * chance.randint(1, 10 ** chance.randint(1, 40)) for _ in range(count))
    return [Decimal(f"{unscaled}E{chance.randint(-20, 5)}") for unscaled in digits]


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("99999999999999999999BI + 1", "100000000000000000000"),
        ("-7BI / 2", "-3"),
        ("-7BI % 2", "-1"),
        ("0.10BD + 0.2BD", "0.30"),
        ("1BD / 3BD", "0.333333"),
        ("1BD / 0.0BD", ""),
        ("0.5BD * 0.1", "0.05"),
        ("(bigdecimal)'0.00000012'", "1.2E-7"),
        ("(bigdecimal)'1e3'", "1E+3"),
        ("(bigdecimal)'1e999999999'", ""),
        ("(bigdecimal)'12abc'", ""),
        ("(biginteger)-3.99BD", "-3"),
        ("(long)18446744073709551615BI", "-1"),
        ("(double)2.50BD", "2.5"),
        ("(1.0BD == 1.00BD ? 'same' : 'not')", "same"),
        ("(9007199254740993BI > 9007199254740992L ? 'more' : 'not')", "more"),
    ],
)
def test_expression(expression: str, result: str) -> None:
    assert computed("x", f"b = FOREACH a GENERATE x, {expression}", ["x"]) == [["x", result]]


def test_arithmetic_keeps_pigs_scales() -> None:
    numbers = random_decimals(400)
    pairs = list(zip(numbers[::2], numbers[1::2], strict=True))
    expected = []
    for x, y in pairs:
        scale = max(6, -int(x.as_tuple().exponent) + len(y.as_tuple().digits) + 1)
        quotient = EXACT.divide(x, y).quantize(Decimal(f"1E{-scale}"), ROUND_HALF_UP, EXACT)
        results = (EXACT.add(x, y), EXACT.subtract(x, y), EXACT.multiply(x, y), EXACT.plus(quotient))
        expected.append([str(result) for result in results])
    lines = [f"{x}\t{y}" for x, y in pairs]
    assert (
        computed("x:bigdecimal, y:bigdecimal", "b = FOREACH a GENERATE x + y, x - y, x * y, x / y", lines) == expected
    )


def test_order_tells_apart_what_a_double_cannot() -> None:
    numbers = random_decimals(100) + [Decimal(10**30 + step) for step in (3, 1, 2)]
    assert computed("x:bigdecimal", "b = ORDER a BY x", list(map(str, numbers))) == [[str(x)] for x in sorted(numbers)]


def test_aggregates_under_big_keys() -> None:
    numbers = random_decimals(120)
    groups = {10**25 + key: numbers[key::30] for key in range(30)}
    groups[1] = [Decimal("1.50"), Decimal("2.50")]
    groups[2] = [Decimal(1), Decimal(0), Decimal(0)]
    expected = []
    for key, group in groups.items():
        total = Decimal(0)
        for number in group:
            total = EXACT.add(total, number)
        mean = Context(prec=34, rounding=ROUND_HALF_EVEN).divide(total, len(group))
        expected.append([str(value) for value in (key, total, mean, min(group), max(group))])
    lines = [f"{key}\t{number}" for key, group in groups.items() for number in group]
    statements = "g = GROUP a BY k; b = FOREACH g GENERATE group, SUM(a.x), AVG(a.x), MIN(a.x), MAX(a.x)"
    assert sorted(computed("k:biginteger, x:bigdecimal", statements, lines)) == sorted(expected)


def test_the_limit_on_digits() -> None:
    most = "9" * 1000
    results = computed("x:biginteger", "b = FOREACH a GENERATE x, x + 1", [most, most + "9"])
    assert results == [[most, ""], ["", ""]]


def test_a_biginteger_literal_has_no_fraction() -> None:
    assert "not a valid biginteger" in run("a = LOAD 'x'; b = FOREACH a GENERATE 1.5BI; DUMP b;", status=2).err
