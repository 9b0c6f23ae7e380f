"""A seat's observation and its information state, as text and as tensors."""

import json
from itertools import accumulate
from typing import Any

import numpy as np

from hearts_env.cards import N_CARDS
from hearts_env.game.rules import CARDS_PASSED, Rules
from hearts_env.openspiel.nodes import CHANCE, Node
from hearts_env.tables.encodings import find_encoding
from hearts_env.tables.turn import turn_fields

_HISTORY_FIELDS = ("tricks", "draws")


class Observer:
    """The `default` encoding or, with perfect recall, `history` and the seat's own secrets."""

    def __init__(self, rules: Rules, perfect_recall: bool) -> None:
        self._recalls = perfect_recall
        self._encoding = find_encoding("history" if self._recalls else "default")
        encoded = self._encoding.parts(rules)
        sizes = {part.name: part.size for part in encoded}
        # OpenSpiel's learners take a tensor as it is, and some diverge on large numbers.
        self._largest = np.repeat([max(-p.low, p.high) for p in encoded], list(sizes.values()))
        sizes |= {"seat": rules.players, "deal": rules.deal_cycle}
        if self._recalls:
            spare = len(rules.deck) - rules.cards_dealt
            passes = CARDS_PASSED * (rules.passing != "none")
            sizes["put_aside_in_order"] = passes + spare * (rules.widow == "exchange")
            sizes["drawn_in_order"] = spare * (rules.stock != "none")
        self.tensor = np.zeros(sum(sizes.values()), np.float32)
        parts = np.split(self.tensor, list(accumulate(sizes.values()))[:-1])
        self.dict = {name: part for name, part in zip(sizes, parts, strict=True) if part.size}

    def set_from(self, state: Any, player: int) -> None:
        node: Node = state.node
        self.tensor.fill(0)
        self.dict["seat"][player] = 1
        if node.player == CHANCE:
            return
        view = node.view(player)
        self.tensor[: len(self._largest)] = view.observe(self._encoding)[0] / self._largest
        self.dict["deal"][view.deal[0]] = 1
        for name, read in ("put_aside_in_order", node.put_aside), ("drawn_in_order", node.drawn):
            if name in self.dict:
                cards = np.array(read(player))
                self.dict[name][: len(cards)] = (1 + cards) / N_CARDS

    def string_from(self, state: Any, player: int) -> str:
        node: Node = state.node
        if self._recalls or node.player == CHANCE:
            return node.memory(player)
        view = node.view(player)
        now = {
            key: value for key, value in turn_fields(view)[0].items() if key not in _HISTORY_FIELDS
        }
        return json.dumps(now | {"played": view.played[0].tolist()})
