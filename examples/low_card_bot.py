"""An outside bot that passes its highest card and plays its lowest. It needs only Python.

hearts tournament "exec:python examples/low_card_bot.py" random
"""

import json
import sys

RANKS = "23456789TJQKA"


def choose(phase: str, legal: list[str]) -> str:
    if phase not in ("pass", "discard", "play"):
        return legal[0]
    by_rank = sorted(legal, key=lambda card: RANKS.index(card[0]))
    return by_rank[0] if phase == "play" else by_rank[-1]


def main() -> None:
    if json.loads(sys.stdin.readline())["protocol"] != 1:
        sys.exit("This bot speaks protocol 1.")
    print(json.dumps({"name": "low-card"}), flush=True)
    for line in sys.stdin:
        actions = [choose(view["phase"], view["legal"]) for view in json.loads(line)["views"]]
        print(json.dumps({"actions": actions}), flush=True)


if __name__ == "__main__":
    main()
