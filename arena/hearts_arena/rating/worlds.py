"""Other ways that a deal's hidden cards could have lain, each as likely as it really was.

Take all that the seats with unknown policies have seen up to a move. Given that, the real deck is
an exact draw from the posterior. Metropolis steps keep it one, however few are taken, so a short
chain costs precision and never adds bias. A step exchanges some unseen cards, and is weighed by
the chance that the known policies would have shown those seats the very same things.
"""

from collections.abc import Sequence

import numpy as np

from hearts_arena.rating.deals import Deals, Flags, Floats, Ints
from hearts_arena.rating.policies import Policy
from hearts_env import Tables
from hearts_env.cards import unpack
from hearts_env.game import CARDS_PASSED
from hearts_env.players import stated_chances
from hearts_env.sampling import dealt_again

UNKNOWN = -1


class Evidence:
    """What the unknown seats of some deals saw before each move.

    Args:
        seats: (deals, players): each seat's place among `policies`, or UNKNOWN.
    """

    def __init__(self, deals: Deals, policies: Sequence[Policy], seats: Ints) -> None:
        self.deals, self.policies, self.seats = deals, policies, seats
        unknown = seats == UNKNOWN
        # (deals, most unknown seats). A deal with fewer repeats its own.
        most = unknown.sum(1).max()
        self._watchers = np.array([np.resize(np.flatnonzero(each), most) for each in unknown])
        sights, unseen, rows = [], [], np.arange(len(deals))
        for tables in deals.positions():
            sights.append(self._sight(tables, rows))
            unseen.append(np.bitwise_and.reduce([tables.view(s).unseen for s in self._watchers.T]))
        self._sights, self._unseen = np.array(sights), np.array(unseen)

    def movable(self, rows: Ints, moves: Ints) -> Flags:
        """(n, cards): the places in each deck whose cards no unknown seat has seen by that move."""
        rules, decks = self.deals.start.rules, self.deals.start.decks()[rows]
        movable = np.take_along_axis(unpack(self._unseen[moves, rows]), decks, 1)
        hand_size = rules.cards_dealt // rules.players
        movable[:, : rules.cards_dealt] &= (self.seats[rows] != UNKNOWN).repeat(hand_size, 1)
        return movable

    def likelihood(self, rows: Ints, moves: Ints, decks: Ints, actions: Ints) -> Floats:
        """The chance that each deck shows the unknown seats what they saw before their move.

        A policy that samples is held to `actions`. One that does not makes its own choices, which
        may be other hidden passes, and these are written into `actions`.
        """
        tables, rng = dealt_again(self.deals.start, rows, decks), np.random.default_rng(0)
        chance, live = np.ones(len(rows)), np.arange(len(rows))
        for move in range(moves.max() + 1):
            deal = rows[live]
            chance[live] *= (self._sight(tables, deal) == self._sights[move, deal]).all(1)
            going = (chance[live] > 0) & (move < moves[live])
            if not going.any():
                break
            if not going.all():
                tables, live = tables.copy(np.flatnonzero(going)), live[going]
            movers = self.seats[rows[live], tables.seat]
            for place in np.unique(movers[movers != UNKNOWN]):
                (agent, samples), turn = self.policies[place], movers == place
                view, own = tables.view(where=turn), live[turn]
                if samples:
                    chances = stated_chances(agent, view)
                    assert chances is not None
                    chance[own] *= chances[np.arange(len(own)), actions[own, move]]
                else:
                    actions[own, move] = agent.act(view, rng)
            tables.step(actions[live, move], where=chance[live] > 0)
        return chance

    def _sight(self, tables: Tables, rows: Ints) -> Ints:
        return np.hstack(
            [part for s in self._watchers[rows].T for part in tables.observe_packed(s)]
        )


class Chains:
    """A Markov chain for each of some moves, which starts at the real deck."""

    def __init__(self, evidence: Evidence, rows: Ints, moves: Ints) -> None:
        self._evidence, self._rows, self._moves = evidence, rows, moves
        deals = evidence.deals
        self._decks, self._actions = deals.start.decks()[rows].astype(np.int64), deals.actions[rows]
        self._chance = evidence.likelihood(rows, moves, self._decks, self._actions)
        self._movable = evidence.movable(rows, moves)
        rules = deals.start.rules
        passing = deals.start.view().in_phase("pass")[rows]
        self._still_passing = passing & (moves < CARDS_PASSED * rules.players)
        places = np.arange(len(rules.deck))
        # In the stock, each place is drawn at another time.
        in_a_hand = places // (rules.cards_dealt // rules.players)
        self._holder = np.where(places < rules.cards_dealt, in_a_hand, places)

    def step(self, rng: np.random.Generator) -> None:
        sources = self._proposal(rng)
        tried = np.flatnonzero((self._holder[sources] != self._holder).any(1))
        if not len(tried):
            return
        decks = np.take_along_axis(self._decks[tried], sources[tried], 1)
        actions = self._with_cards_of(decks, tried)
        chance = self._evidence.likelihood(self._rows[tried], self._moves[tried], decks, actions)
        accepted = rng.random(len(tried)) * self._chance[tried] < chance
        moved = tried[accepted]
        self._decks[moved], self._actions[moved] = decks[accepted], actions[accepted]
        self._chance[moved] = chance[accepted]

    def tables(self, chains: Ints) -> Tables:
        """The present world of some chains, just before their moves."""
        tables = dealt_again(self._evidence.deals.start, self._rows[chains], self._decks[chains])
        for move in range(self._moves[chains].max()):
            tables.step(self._actions[chains, move], where=move < self._moves[chains])
        return tables

    def _proposal(self, rng: np.random.Generator) -> Ints:
        """(n, cards): the place from which each place gets its card.

        Two movable places are exchanged, or all are shuffled while the pass hides every move.
        Either way, the way back is just as likely.
        """
        movable, places = self._movable.sum(1, keepdims=True), np.arange(len(self._holder))
        count = np.where(self._still_passing[:, None], movable, movable.clip(max=2))
        order = (rng.random(self._movable.shape) - self._movable).argsort(1)
        shuffled = np.where(places < count, rng.random(order.shape), 1 + places).argsort(1)
        shuffled[(count == 2)[:, 0], :2] = 1, 0
        sources = np.empty_like(order)
        np.put_along_axis(sources, order, np.take_along_axis(order, shuffled, 1), 1)
        return sources

    def _with_cards_of(self, decks: Ints, chains: Ints) -> Ints:
        """The chains' actions, where a hidden pass follows its place in the deck."""
        actions, rules = self._actions[chains], self._evidence.deals.start.rules
        if rules.two_decks:  # A card's name does not say which place it came from.
            return actions
        renamed = np.tile(np.arange(len(rules.action_names)), (len(chains), 1))
        np.put_along_axis(renamed, self._decks[chains], decks, 1)
        return np.take_along_axis(renamed, actions, 1)
