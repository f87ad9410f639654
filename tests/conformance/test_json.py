"""HStreamJson against the documents that JSONTestSuite says every parser must accept."""

import json

from harness import run


def test_every_valid_document_has_pythons_value(conformance):
    files = sorted((conformance / "json" / "accept").iterdir())
    assert len(files) == 95
    for path in files:
        document = path.read_bytes()
        line = document.replace(b"\n", b" ")  # A record is a line, and in valid JSON a line break is only white space.
        result = run("a = LOAD 'stdin:' USING HStreamJson(); STORE a INTO 'stdout:' USING HStreamJson();", stdin=line)
        expected = json.loads(document)
        assert json.loads(result.out) == (expected if isinstance(expected, dict) else {"value": expected}), path.name
