import json

from feeds import CHUNKED, Feed, chunks, then_silence
from harness import free_port, http_lines
from test_streamgen import WORD_COUNT


def test_counts_fill_the_window_and_empty_once_the_feed_is_idle(job):
    server = Feed(then_silence(CHUNKED + chunks(b'{"text":"to be\\nor not to be"}\n')))
    values = {"user": "ann", "pass": "secret", "feed": server.port, "port": free_port()}
    counter = job(WORD_COUNT.replace('"1000"', '"50"'), *(f"--param={name}={value}" for name, value in values.items()))

    seen = []
    for line in http_lines(counter.wait_for(r"serving counts on (\S+)\s")[1] + "?format=json"):
        counts = {row["word"]: row["count"] for row in json.loads(line)["rows"]}
        if seen and not counts:
            break
        seen += [counts] if counts else []
    assert 1 <= len(seen) <= 60
    assert all(counts == {"to": 2, "be": 2, "or": 1, "not": 1} for counts in seen)
