"""Scripts with the answers that Apache Pig gave. The first line of each says how to compare."""

import re

import pytest

from harness import ROOT, trough

FOLDER = ROOT / "tests" / "pig"
CLOSERS = {"(": ")", "{": "}", "[": "]"}


def parse(pieces, ordered):
    """Nested lists from Pig's notation, sorted wherever Pig promises no order."""
    items = []
    for piece in pieces:
        if piece in CLOSERS.values():
            break
        if piece in CLOSERS:
            inner = parse(pieces, ordered)
            if piece == "[" or (piece == "{" and not ordered):
                inner = sorted(re.split(r"(?<=.),(?![^()]*\))", "".join(inner)))
            items.append(piece + "".join(inner) + CLOSERS[piece])
        elif re.fullmatch(r"-?\d+\.\d{9,}(E-?\d+)?", piece):
            items.append(f"{float(piece):.8e}")
        else:
            items.append(piece)
    return items


def comparable(text, ordered):
    lines = ["".join(parse(iter(re.findall(r"[(){}\[\],]|[^(){}\[\],]+", line)), ordered)) for line in text.split("\n")]
    return lines if ordered else sorted(lines)


@pytest.mark.parametrize("options", [[], ["--no-optimize"]], ids=["fast", "general"])
@pytest.mark.parametrize("script", sorted(FOLDER.glob("cases/*.pig")), ids=lambda path: path.stem)
def test_gives_pigs_answer(script, options, monkeypatch):
    monkeypatch.chdir(FOLDER)
    mode = script.read_text().split("\n")[0].removeprefix("-- compare:").strip()
    if mode in ("error", "fails"):
        assert trough("run", *options, script, status=2 if mode == "error" else 1).err
        return
    expected = script.with_suffix(".out").read_bytes().decode()
    assert comparable(trough("run", *options, script).out, mode == "ordered") == comparable(expected, mode == "ordered")
