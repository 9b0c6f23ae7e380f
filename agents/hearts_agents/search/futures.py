"""Score sheets of matches: rows of deals that `heuristic` has played against itself."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hearts_agents.options import Floats, Ints
from hearts_agents.scripted.heuristic import HeuristicAgent
from hearts_env import Rules, Seating, Tables

FUTURES = 2048
# Deals are played, and later drawn, in runs, so that an unwon pot passes from one to the next.
RUNS, DEALS_IN_A_RUN = 512, 8


class Futures(NamedTuple):
    sums: Ints  # (futures, deals + 1, players): the scores so far, from none
    peaks: Ints  # (players, futures, deals + 1): the highest that each sum has been
    pot_shares: Floats  # (futures, players): the first deal's best seats take a waiting pot


@lru_cache(maxsize=16)
def futures(rules: Rules, deals: int) -> Futures:
    """Each comes once for every turn of the table, so that no seat is luckier than another."""
    runs, shape = _runs(rules), (deals // DEALS_IN_A_RUN, FUTURES // rules.players)
    # The runs are drawn in the same order however many are needed, so longer futures only go on.
    chosen = np.random.default_rng(0).integers(RUNS, size=shape).T
    chosen[:, 0] = np.arange(len(chosen)) % RUNS
    drawn = runs[chosen].reshape(len(chosen), deals, rules.players)
    turned = [np.roll(drawn, turn, 2) for turn in range(rules.players)]
    scores = np.stack(turned, 1).reshape(-1, deals, rules.players)
    sums = np.pad(scores, ((0, 0), (1, 0), (0, 0))).cumsum(1)
    best = scores[:, 0] == scores[:, 0].min(1, keepdims=True)
    peaks = np.maximum.accumulate(sums, 1).transpose(2, 0, 1).copy()
    return Futures(sums, peaks, best / best.sum(1, keepdims=True))


@lru_cache(maxsize=64)
def _runs(rules: Rules) -> Ints:
    """(runs, deals, players): scores."""
    rules = replace(rules, target=None, deals=DEALS_IN_A_RUN)
    tables = Tables(rules, RUNS, seed=0, episode="match", autoreset=False, threads=1)
    seating = Seating(tables, [HeuristicAgent()], np.zeros(rules.players, np.int64))
    scores = np.zeros((RUNS, DEALS_IN_A_RUN, rules.players), np.int64)
    done = np.zeros(RUNS, np.int64)
    for result in seating.play(np.random.default_rng(0)):
        ended = np.flatnonzero(result.deal_ended)
        scores[ended, done[ended]] = result.scores[ended]
        done[ended] += 1
    return scores
