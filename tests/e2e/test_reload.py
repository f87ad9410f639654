"""A static side of a stream's join is read again when its file changes."""

import socket
from pathlib import Path

from harness import free_port, rows


def test_a_changed_file_is_used_and_a_bad_one_is_not(job):
    table = Path("names.tsv")
    table.write_text("en\tEnglish\t1\n")
    port = free_port(socket.SOCK_DGRAM)
    joiner = job(f"""codes = LOAD 'udp://127.0.0.1:{port}' USING HStream('{{"batchCount":1}}') AS (code:chararray);
        names = LOAD 'names.tsv' AS (code:chararray, name:chararray, rank:int);
        STORE (FOREACH (JOIN codes BY code, names BY code) GENERATE name, rank) INTO 'stdout:';""")
    joiner.wait_for_port(port)

    def look_up():
        before = len(rows(joiner.out))
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(b"en\n", ("127.0.0.1", port))
        return joiner.wait_until(lambda: rows(joiner.out)[before:])[0][0]

    assert look_up() == "English"
    table.write_text("en\tAnglais\t1\n")
    joiner.wait_for("read names again")
    assert look_up() == "Anglais"
    for spoil, cause in [
        (lambda: table.write_text(""), "is empty"),
        (lambda: table.write_text("en\tBroken\tfirst\n"), "wrong type"),
        (table.unlink, "stay in use: (?!.*(empty|wrong type))"),
    ]:
        spoil()
        joiner.wait_for(cause)
        assert look_up() == "Anglais"
