"""JsonLoader, JsonStorage, and piggybank's loaders that go by a pattern."""

from pathlib import Path

import pytest

from harness import Result, run


def load(clause: str, *lines: str, status: int = 0) -> Result:
    return run(f"a = LOAD 'stdin:' USING {clause}; DUMP a;", stdin="\n".join(lines), status=status)


@pytest.mark.parametrize(
    ("schema", "line", "row"),
    [
        ("a:int, b:chararray", '{"b":"x", "a":1}', "(1,x)"),
        ("a:int, b:chararray", '{"p":1, "q":"x"}', "(1,x)"),
        ("a:int, b:chararray", '{"b":"x"}', "(,x)"),
        ("(a:int, b:chararray)", '{"a":1, "b":"x", "c":2}', "(1,x)"),
        ("t:(x:int, y:int), b:{(n:int)}", '{"t":{"p":1,"q":2}, "b":[{"n":3},{"m":4}]}', "((1,2),{(3),(4)})"),
        ("b:{(n:int)}, m:map[]", '{"b":[1,2], "m":{"k":"v"}}', "({(1),(2)},[k#v])"),
        (
            "d:bigdecimal, s:chararray, i:biginteger",
            r'{"d":1.10, "s":"\"2", "i":-123456789012345678901}',
            '(1.10,"2,-123456789012345678901)',
        ),
    ],
)
def test_json_fields(schema: str, line: str, row: str) -> None:
    assert load(f"org.apache.pig.builtin.JsonLoader('{schema}')", line).out == row + "\n"


def test_malformed_json_is_a_counted_row_of_nulls() -> None:
    result = load("JsonLoader('a:int, b:int')", '{"a":1,', "[1]", '{"a":1,"b":2}')
    assert result.out == "(,)\n(,)\n(1,2)\n"
    assert "converted to the type asked for: 2" in result.err


def test_json_needs_a_sound_schema() -> None:
    assert load("JsonLoader() AS (a:int)", '{"a":1}').out == "(1)\n"
    assert "needs a schema" in load("JsonLoader()", status=2).err
    assert "there is no type 'itn'" in load("JsonLoader('a:itn')", status=2).err


def test_json_storage_leaves_its_schema_for_json_loader() -> None:
    run(
        "a = LOAD 'stdin:' AS (n:int, d:bigdecimal, m:map[int], b:{t:(x:long)});"
        "b = FOREACH a GENERATE *, n * 0.5; STORE b INTO 'out' USING JsonStorage();",
        stdin="1\t2.50\t[k#3]\t{(4)}\n",
    )
    assert Path("out/part-r-00000").read_text() == '{"n":1,"d":2.50,"m":{"k":"3"},"b":[{"x":4}],"val_4":0.5}\n'
    assert run("a = LOAD 'out' USING JsonLoader(); DESCRIBE a; DUMP a;").out.splitlines() == [
        "a: {n: int,d: bigdecimal,m: map[int],b: {t: (x: long)},double}",
        "(1,2.50,[k#3],{(4)},0.5)",
    ]
    Path("out/.pig_schema").write_text('{"fields":[1]}')
    assert "holds no schema" in run("a = LOAD 'out' USING JsonLoader(); DUMP a;", status=2).err


def test_a_pattern_is_searched_for_and_other_lines_are_rejected() -> None:
    result = load(r"MyRegExLoader('(\\w+)=(\\d+)(!)?') AS (k, n:int, mark, beyond)", "say a=07 now", "none", "b=2!")
    assert result.out == "(a,7,,)\n(b,2,!,)\n"
    assert "line does not match" in result.err
    assert "a group for each field" in load("MyRegExLoader('x')", status=2).err


def test_access_logs() -> None:
    common = '192.0.2.1 - ada [03/Mar/2021:09:15:02 +0000] "GET /a HTTP/1.1" 200 -'
    combined = common + ' "-" "Otter/9 (X11)"'
    fields = "192.0.2.1,-,ada,03/Mar/2021:09:15:02 +0000,GET,/a,HTTP/1.1,200,-"
    assert load("CommonLogLoader()", common, combined).out == f"({fields})\n"
    assert load("CombinedLogLoader()", common, combined).out == f"({fields},-,Otter/9 (X11))\n"
