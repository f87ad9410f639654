"""Csv against csv-spectrum, and against SQLite's summary of a stock's prices."""

import json

import pytest

from harness import rows, run


def test_csv_spectrum(conformance):
    files = sorted((conformance / "csv").glob("*.csv"))
    assert len(files) == 11
    for path in files:
        expected = json.loads(path.with_suffix(".json").read_text())
        result = run(f"a = LOAD '{path}' USING Csv(); STORE a INTO 'stdout:' USING HStreamJson();")
        found = [json.loads(line) for line in result.out.split("\n") if line]
        as_text = [{name: "" if value is None else str(value) for name, value in row.items()} for row in found]
        assert as_text == expected, path.name


def test_stock_by_year(conformance):
    result = run(f"""
        days  = LOAD '{conformance}/stock/aapl.csv' USING Csv();
        years = GROUP days BY GetYear(ToDate((chararray)Date));
        stats = FOREACH years GENERATE group AS year, COUNT(days), MIN(days.Low), MAX(days.High), SUM(days.Volume),
                                       AVG(days.Close);
        stats = ORDER stats BY year;
        STORE stats INTO 'stdout:';""")
    expected = rows((conformance / "stock" / "by-year.expected.tsv").read_text())
    assert [list(map(float, row)) for row in rows(result.out)] == [
        pytest.approx(list(map(float, row)), rel=0, abs=1e-6) for row in expected
    ]
