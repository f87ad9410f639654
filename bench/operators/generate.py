#!/usr/bin/env python3
"""Writes the inputs of the operator jobs: orders, and the users who made them."""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path

START = 1_700_000_000
WORDS = ["red", "blue", "tall", "small", "glazed", "plain", "mug", "bowl"]
WORDS += ["vase", "plate", "jar", "lid", "gift", "set", "spare", "second"]


def orders(rng: random.Random, count: int, users: int) -> Iterator[str]:
    for number in range(count):
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(START + rng.randrange(30_000_000)))
        item = int(20_000 * rng.random() ** 3)
        url = f"https://shop.example/catalogue/{WORDS[item % 16]}/item-{item}?from={rng.choice(WORDS)}"
        note = " ".join(rng.choices(WORDS, k=3))
        cells = (number, rng.randrange(users), f"shop{rng.randrange(50)}", item, rng.randrange(1, 10))
        yield "\t".join(map(str, (*cells, rng.randrange(100_000), when, url, note))) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="1 is about 0.5 GB")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    rng, users = random.Random(1), int(1_000_000 * options.scale)
    with (options.folder / "orders.tsv").open("w") as out:
        out.writelines(orders(rng, 4 * users, users))
    with (options.folder / "users.tsv").open("w") as out:
        out.writelines(f"{user}\tuser{user}\tregion{rng.randrange(20)}\n" for user in rng.sample(range(users), users))


if __name__ == "__main__":
    main()
