"""`Node`: one history of a lone deal, which never changes, so that states may share it."""

from collections.abc import Iterable
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from hearts_env.cards import CARD_NAMES, card_names
from hearts_env.game.rules import Rules
from hearts_env.records.chance_nodes import Shuffle
from hearts_env.rendering.scene import scene_of
from hearts_env.rendering.text import as_text
from hearts_env.support.errors import HeartsError, IllegalActionError
from hearts_env.tables.tables import Tables
from hearts_env.tables.view import View

CHANCE, TERMINAL = -1, -4  # as OpenSpiel numbers them
# Algorithms walk a small tree many times, so a game of so few cards keeps the nodes that it meets.
FEW_CARDS, MOST_KEPT = 12, 50_000


class Move(NamedTuple):
    seat: int
    action: int
    secret: bool  # a pass or a discard


class Tree:
    """What the nodes of one game share."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.shuffle = rules, Shuffle(rules)
        self.room = MOST_KEPT * (len(rules.deck) <= FEW_CARDS)
        self.root = Node(self, (), (), None)

    def __reduce__(self) -> Any:
        return Tree, (self.rules,)

    def node(self, history: Iterable[int]) -> "Node":
        return reduce(Node.child, history, self.root)

    def dealt(self, outcomes: Iterable[int]) -> "Node":
        """The node after a whole shuffle, which is known to be possible."""
        outcomes = tuple(outcomes)
        number, deck = self.shuffle.deal_of(outcomes)
        tables = self._blank.copy()
        tables.reset(decks=[np.array(deck)], first_deal=number)
        return Node(self, outcomes, (), tables)

    @cached_property
    def _blank(self) -> Tables:
        return Tables(self.rules, seed=0, autoreset=False, threads=1)


class Node:
    """`tables` is None until the cards are dealt."""

    def __init__(
        self, tree: Tree, outcomes: tuple[int, ...], moves: tuple[Move, ...], tables: Tables | None
    ) -> None:
        self.tree, self.outcomes, self.moves, self.tables = tree, outcomes, moves, tables
        self.player = CHANCE if tables is None else int(tables.seat[0])
        self.returns = [0.0] * tree.rules.players
        self._children: dict[int, Node] = {}
        self._memories: dict[int, str] = {}

    def __deepcopy__(self, memo: object) -> "Node":
        return self

    def __reduce__(self) -> Any:
        return self.tree.node, (self.history,)

    @property
    def history(self) -> list[int]:
        return [*self.outcomes, *(move.action for move in self.moves)]

    @cached_property
    def chances(self) -> list[tuple[int, float]]:
        return self.tree.shuffle.outcomes(self.outcomes) if self.tables is None else []

    @cached_property
    def legal(self) -> list[int]:
        if self.tables is None:
            return [outcome for outcome, _ in self.chances]
        return np.flatnonzero(self.tables.action_mask()).tolist()

    @cached_property
    def text(self) -> str:
        if self.tables is None:
            return " ".join(["dealing:", *map(self.tree.shuffle.name, self.outcomes)])
        return as_text(scene_of(self.tables, 0))

    def child(self, action: int) -> "Node":
        if (child := self._children.get(action)) is None:
            child = self._dealing(action) if self.tables is None else self._moving(action)
            if self.tree.room:
                self.tree.room -= 1
                self._children[action] = child
        return child

    def view(self, seat: int | None = None) -> View:
        if self.tables is None:
            raise HeartsError("There is no view until the cards are dealt. Take a chance outcome.")
        return self.tables.view(seat)

    def put_aside(self, seat: int) -> list[int]:
        """The seat's passes and discards, in order."""
        return [move.action for move in self.moves if move.secret and move.seat == seat]

    def drawn(self, seat: int) -> list[int]:
        """The cards that the seat has drawn, in order."""
        if self.tree.rules.stock == "none":
            return []
        return [self.deck[place] for place in stock_places(self.view(seat))]

    @cached_property
    def deck(self) -> list[int]:
        return self.tree.shuffle.deal_of(self.outcomes)[1]

    def memory(self, seat: int) -> str:
        """All that a seat has seen and done, in order. Nobody looks at cards during the deal."""
        if seat not in self._memories:
            lines = self._remembered(seat) if self.tables else {"dealing": [len(self.outcomes)]}
            said = (
                f"{name}: {' '.join(map(str, words))}" for name, words in lines.items() if words
            )
            self._memories[seat] = "\n".join([f"seat {seat}", *said])
        return self._memories[seat]

    def _remembered(self, seat: int) -> dict[str, list[Any]]:
        rules, view = self.tree.rules, self.view(seat)
        names, size = rules.action_names, rules.piles[0]
        events = zip(*(each[0].tolist() for each in view.events[:3]), strict=True)
        return {
            "deal": [view.deal[0]],
            "moves": [len(self.moves)],
            "dealt": [CARD_NAMES[card] for card in sorted(self.deck[seat * size :][:size])],
            "put aside": [names[card] for card in self.put_aside(seat)],
            "received": card_names(view.received[0], view.received_twice[0]),
            "widow": card_names(view.widow[0], view.widow_twice[0]),
            "drawn": [names[card] for card in self.drawn(seat)],
            "play": [
                f"{who}:{f'drew {draws}' if draws else names[action]}"
                for who, action, draws in events
                if who >= 0
            ],
        }

    def _dealing(self, outcome: int) -> "Node":
        if outcome not in self.legal:
            raise IllegalActionError(f"{outcome} is not among this state's chance_outcomes().")
        outcomes = (*self.outcomes, outcome)
        if len(outcomes) == self.tree.shuffle.length:
            return self.tree.dealt(outcomes)
        return Node(self.tree, outcomes, (), None)

    def _moving(self, action: int) -> "Node":
        if self.tables is None or self.player == TERMINAL:
            raise IllegalActionError("The deal is over, so no action is legal.")
        tables, secret = self.tables.copy(), self._in_secret
        result = tables.step(np.array([action]))
        child = Node(
            self.tree, self.outcomes, (*self.moves, Move(self.player, action, secret)), tables
        )
        if result.deal_ended[0]:
            # Rewards are float32, and are whole points shared among the other sides.
            others = len(self.tree.rules.sides) - 1
            child.returns = ((result.rewards[0] * others).round().astype(float) / others).tolist()
            child.player = TERMINAL
        return child

    @cached_property
    def _in_secret(self) -> bool:
        rules = self.tree.rules
        possible = rules.passing != "none" or rules.widow == "exchange"
        return possible and bool(self.view().in_phase("pass", "discard")[0])


def stock_places(view: View) -> list[int]:
    """For a view of one row: the places in the deck that its seat has drawn from."""
    drawers = view.events.seats[0].repeat(view.events.draws[0])
    return (view.rules.cards_dealt + np.flatnonzero(drawers == view.seat[0])).tolist()
