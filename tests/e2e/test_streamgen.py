import base64
import json
import re
import socket
import subprocess
import time
import urllib.error
from collections import Counter
from datetime import datetime
from itertools import islice

import pytest

from harness import PATIENCE_SECONDS, TROUGH, free_port, http_get, http_lines, rows, trough

WORD_COUNT = """
posts  = LOAD 'http://$user:$pass@localhost:$feed/sample.json' USING HStreamJson('{"batchMsec":"1000"}');
words  = FOREACH posts GENERATE FLATTEN(TOKENIZE(REPLACE((chararray)($0#'text'), '\\n', ' '))) AS word;
byword = GROUP words BY word window 60;
counts = FOREACH byword GENERATE COUNT(words) AS count, group AS word;
STORE counts INTO 'http://localhost:$port/' USING HStream();
"""


def generate(count, *options):
    return trough("streamgen", "tweets", "stdout:", "--count", count, *options).out.splitlines()


def timeless(lines):
    return [{**json.loads(line), "ts": None, "created_at": None} for line in lines]


def basic(credentials):
    return {"Authorization": "Basic " + base64.b64encode(credentials.encode()).decode()}


def test_posts_are_well_formed():
    before = time.time()
    posts = [json.loads(line) for line in generate(2000)]
    assert len({post["id"] for post in posts}) == 2000
    for post in posts:
        assert int(before * 1000) <= post["ts"] <= time.time() * 1000
        assert round(datetime.fromisoformat(post["created_at"]).timestamp() * 1000) == post["ts"]
        assert re.findall(r"#(\w+)", post["text"]) == post["hashtags"]
        assert re.fullmatch("[a-z]{2} [A-Z]{2}", f"{post['lang']} {post['country']}")
        assert post["user"]["followers_count"] > 0
    assert any("\n" in post["text"] for post in posts)
    assert any(not post["text"].isascii() for post in posts)


def test_words_follow_zipfs_law_and_trends_drift():
    posts = [json.loads(line) for line in generate(25_000)]
    words = Counter(word for post in posts if post["lang"] == "en" for word in post["text"].split())
    assert words["the"] / words["a"] == pytest.approx(4, rel=0.1)
    early, late = (Counter(tag for post in part for tag in post["hashtags"]) for part in (posts[:5000], posts[-5000:]))
    assert max(early, key=early.get) != max(late, key=late.get)


def test_the_seed_alone_decides_the_records():
    first = timeless(generate(1000, "--seed", 7))
    assert first == timeless(generate(1000, "--seed", 7, "--rate", 20_000))
    assert first != timeless(generate(1000, "--seed", 8))


def test_rate_and_duration_give_the_count():
    assert len(trough("streamgen", "tweets", "stdout:", "--rate", 200, "--duration", 0.25).out.splitlines()) == 50
    assert generate(0) == []


def test_it_ends_quietly_when_its_reader_leaves():
    with subprocess.Popen([TROUGH, "streamgen", "tweets", "stdout:"], stdout=subprocess.PIPE) as generator:
        generator.stdout.readline()
        generator.stdout.close()
        assert generator.wait(PATIENCE_SECONDS) == 0


@pytest.mark.parametrize("target", ["udp://127.0.0.1:{}", "localhost:{}"])
def test_udp_carries_one_post_a_datagram(target):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE_SECONDS)
        trough("streamgen", "tweets", target.format(receiver.getsockname()[1]), "--count", 30, "--rate", 0)
        assert timeless(receiver.recv(65536) for _ in range(30)) == timeless(generate(30))


def test_udp_needs_no_listener():
    target = f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}"
    assert "generated 20 records" in trough("streamgen", "tweets", target, "--count", 20).err


def test_tcp_connects_and_sends(start):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        target = f"tcp://localhost:{listener.getsockname()[1]}"
        generator = start("streamgen", "tweets", target, "--count", 5000, "--rate", 0)
        with listener.accept()[0] as connection:
            assert timeless(connection.makefile("rb")) == timeless(generate(5000))
    generator.wait()
    assert "Connection refused" in trough("streamgen", "tweets", target, status=1).err


def test_the_feed_waits_for_a_reader_and_loses_nothing(start):
    feed = start("streamgen", "tweets", "http://localhost:0/feed", "--count", 20_000, "--rate", 0)
    assert timeless(http_lines(feed.url())) == timeless(generate(20_000))
    feed.wait()


def test_a_feed_without_readers_still_ends_on_time():
    assert "generated 0 records" in trough("streamgen", "tweets", "http://localhost:0", "--duration", 0.1).err


def test_a_stalled_reader_does_not_hold_up_the_feed(start):
    feed = start("streamgen", "tweets", "http://localhost:0/", "--rate", 0)
    stalled = http_lines(feed.url())
    first = json.loads(next(stalled))["id"]
    for _ in http_lines(feed.url()):
        if "too far behind" in feed.err:
            break
    ids = [json.loads(line)["id"] for line in stalled]
    assert ids == list(range(first + 1, first + 1 + len(ids)))
    feed.stop()


def test_the_feed_demands_its_password(start):
    feed = start("streamgen", "tweets", "http://ann:s3cr%40t@localhost:0/feed")
    for headers in ({}, basic("ann:s3cr@T"), basic("bob:s3cr@t"), basic("ann:")):
        with pytest.raises(urllib.error.HTTPError) as refusal:
            http_get(feed.url(), headers)
        assert refusal.value.code == 401
        assert refusal.value.headers["WWW-Authenticate"].startswith("Basic ")
    assert timeless(islice(http_lines(feed.url(), basic("ann:s3cr@t")), 3)) == timeless(generate(3))
    assert "s3cr" not in feed.stop().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["twets", "stdout:"], "did you mean 'tweets'?"),
        (["tweets"], "TARGET is required"),
        (["tweets", "stdout"], "a target is stdout:"),
        (["tweets", "ftp://localhost:1"], "a target is stdout:"),
        (["tweets", "tcp://localhost"], "has no port"),
        (["tweets", "stdout:", "--rate", "nan"], "must be a number"),
        (["tweets", "stdout:", "--count", "-1"], "must be a number"),
    ],
)
def test_wrong_usage(arguments, message):
    assert message in trough("streamgen", *arguments, status=2).err


def test_word_count_over_a_feed_with_a_password(start, job):
    password = "c0rrect-horse"
    feed = start("streamgen", "tweets", f"http://ann:{password}@localhost:0/sample.json", "--count", 1500)
    values = {"user": "ann", "pass": password, "feed": re.search(r":(\d+)/", feed.url())[1], "port": free_port()}
    parameters = [f"--param={name}={value}" for name, value in values.items()]
    counter = job(WORD_COUNT, *parameters)

    counter.wait_for("the script has finished")
    served = http_get(counter.wait_for(r"serving counts on (\S+)\s")[1] + "?once=1")
    expected = Counter(word for line in generate(1500) for word in json.loads(line)["text"].split())
    assert {word: int(count) for count, word in rows(served)} == expected

    results = [counter.stop(), feed.wait()]
    assert "1500 received = 1500 used + 0 rejected" in results[0].err
    results += [trough(command, *parameters, "-e", WORD_COUNT) for command in ("check", "explain", "-dryrun")]
    results.append(trough("run", *parameters, "-e", WORD_COUNT.replace("USING", "USNIG"), status=2))
    for result in results:
        assert password not in result.out + result.err
