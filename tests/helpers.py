"""Setting up positions in card notation, and other things that several tests need."""

import gzip
import json
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from hearts_env import RulesError, Tables, variant, variant_names
from hearts_env.cards import CARD_NAMES, card_names
from hearts_env.engine.state import FIELDS
from hearts_env.game.variants import find_variant

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parent.parent
HEARTS = [sys.executable, "-m", "hearts_app"]

CASES = [
    json.loads(line)
    for line in gzip.decompress((DATA / "matches.jsonl.gz").read_bytes()).splitlines()
]
EVERY_SEATING = [(name, seats) for name in variant_names() for seats in find_variant(name).seats]
ONE_OF_EACH_MECHANISM = [
    "standard",
    "heartsette",
    "domino",
    "two-player",
    "cancellation",
    "auction",
]


class Game:
    """One table, dealt the given hands. Cards that are not named are taken out of the deck."""

    def __init__(self, name, *hands, spare="", episode="deal", deal=0, settings=None, **options):
        self.deck = " ".join([*hands, spare])
        removed = [card for card in CARD_NAMES if card not in self.deck.split()]
        size = {"removed_cards": removed, "hand_size": len(hands[0].split())}
        rules = variant(name, players=len(hands), **{"passing": "none", **size, **options})
        self.tables = Tables(
            rules, seed=0, episode=episode, autoreset=False, backend="numpy", **settings or {}
        )
        self.tables.reset(decks=[self.deck] * 10, first_deal=deal)
        self.rewards = np.zeros(len(hands))

    def play(self, actions):
        """Take actions, separated by spaces, or by commas if their names have spaces."""
        for action in actions.split(",") if "," in actions else actions.split():
            if action.strip():
                self.result = self.tables.step([action])
                self.rewards += self.result.rewards[0]
        return self

    def finish(self):
        """Take the first legal action until the deal ends."""
        self.play(f"{self.legal[0]},")
        return self if self.result.deal_ended[0] else self.finish()

    def view(self, seat=None):
        return self.tables.view(seat)

    def hand(self, seat):
        view = self.view(seat)
        return " ".join(card_names(view.hand[0], view.hand_twice[0]))

    def observed(self, part, seat=None):
        return self.tables.observe(seat)[0, self.tables.encoding.slices(self.tables.rules)[part]]

    @property
    def seat(self):
        return self.tables.seat[0]

    @property
    def legal(self):
        return [
            self.tables.rules.action_names[a] for a in np.flatnonzero(self.tables.action_mask())
        ]

    @property
    def scores(self):
        assert self.result.deal_ended[0]
        return self.result.scores[0].tolist()


def suit(letter, ranks="23456789TJQKA"):
    return " ".join(rank + letter for rank in ranks)


def random_actions(tables, rng):
    mask = tables.action_mask()
    return (mask * (1 + rng.random(mask.shape))).argmax(1)


def tables_by_seed(rules, n, **settings):
    """Table i has the seed i, and so the cards of `jax.random.key(i)`."""
    tables = Tables(rules, n, streams=0, threads=1, **settings)
    for seed in range(n):
        tables.reset(where=np.arange(n) == seed, seed=seed)
    return tables


def whole_state(tables_or_view):
    """Every field of the engine's state. Events past the count mean nothing, and are zeroed."""
    batch = tables_or_view._batch
    state = {name: batch[name].tolist() for name in FIELDS}
    counted = np.arange(batch["events"].shape[1]) < batch["event_count"][:, None]
    return state | {"events": (batch["events"] * counted).tolist()}


def random_rules(seed):
    """A variant with a few options changed at random, drawn again until they do not clash."""
    rng = random.Random(seed)
    names = variant_names()
    name = names[seed % len(names)]
    choices = {
        "passing": ["cycle", "left", "right", "across", "none"],
        "first_lead": ["lowest_club", "any_club", "eldest"],
        "points_on_first_trick": [False, True],
        "must_break_hearts": [False, True],
        "queen_breaks_hearts": [False, True],
        "hearts_instead_of_queen": [False, True],
        "card_points": [{"2C": 3}, {"JD": -10, "KS": 50}, {"QS": 200}, {"5H": 0}],
        "no_tricks_bonus": [0, -5],
        "moon": ["add", "subtract", "choose", "none"],
        "moon_cards": [["QS"], ["AH", "KH"]],
        "moon_value": [7],
        "cancel": ["rank", "identical"],
        "winner": ["survivors", "lowest"],
        "max_bid": [1, 52],
        "teams": [2, 3],
    }
    while True:
        options = {key: rng.choice(choices[key]) for key in rng.sample(sorted(choices), 4)}
        players = rng.choice(list(find_variant(name).seats))
        try:
            return variant(name, players=players, deals=2, **options)
        except RulesError:
            continue


def run_hearts(*arguments, **settings):
    """The real command, in a process of its own."""
    command = [*HEARTS, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **settings)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def without_timings(results):
    """A tournament's results as JSON, without the one figure that may differ between runs."""
    found = json.loads(json.dumps(results if isinstance(results, dict) else results.to_dict()))
    for agent in found["agents"]:
        del agent["ms_per_decision"]
    return found
