"""This project's timed work. Each function sets up, and returns one `Round` to repeat."""

import tempfile
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

import hearts_env
from hearts_app.bench.users import Round, repeated
from hearts_env import Tables
from hearts_env.cards import count, lowest

TABLES = 4096
# Even a short round covers a whole deal, so that dealing counts in its true proportion.
STEPS_IN_A_DEAL = 64


def decisions(
    backend: str,
    threads: int = 1,
    variant: str = "standard",
    tables: int = TABLES,
    how: str = "plain",
) -> Round:
    """Mask, observation and step. `how` is `plain`, `one call` or `packed`."""
    games = Tables(variant, tables, seed=0, backend=backend, threads=threads)
    rng = np.random.default_rng(0)
    mask_out = games.action_mask() if how != "plain" else None
    observe: Callable[..., Any] = games.observe_packed if how == "packed" else games.observe
    observation_out = observe() if how != "plain" else None
    steps = max(STEPS_IN_A_DEAL, len(games.rules.deck))

    def work() -> tuple[float, float]:
        # As in a learner's loop, each observation is kept until the next one has been made.
        spent, latest = 0.0, [games.action_mask(out=mask_out)]
        for _ in range(steps):
            actions, started = _random_legal(games, latest[0], rng), perf_counter()
            if how == "one call":
                games.step(actions, mask=mask_out, observation=observation_out)
            else:
                games.step(actions)
                latest[:] = games.action_mask(out=mask_out), observe(out=observation_out)
            spent += perf_counter() - started
        return steps * tables, spent

    return repeated(work)


def playouts(backend: str) -> Round:
    """Whole deals of random play, with their shuffles."""
    games = Tables("standard", TABLES, seed=0, backend=backend, threads=1)

    def work() -> tuple[float, float]:
        started = perf_counter()
        deals = games.play_out().deal_ended.sum()
        return deals, perf_counter() - started

    return repeated(work)


def pettingzoo(backend: str) -> Round:
    """Whole episodes at one table. The steps that each agent takes after the end cost time only."""
    env, rng = hearts_env.env(backend=backend), np.random.default_rng(0)
    env.reset(seed=0)

    def work() -> tuple[float, float]:
        made, choosing, started = 0, 0.0, perf_counter()
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            action = None
            if not (terminated or truncated):
                paused = perf_counter()
                legal = observation["action_mask"].nonzero()[0]
                action, made = legal[int(rng.random() * len(legal))], made + 1
                choosing += perf_counter() - paused
            env.step(action)
        return made, perf_counter() - started - choosing

    return repeated(work)


def tournament_games(deals: int = 1000) -> Round:
    """A whole tournament between random agents, with its statistics."""
    from hearts_arena import Tournament

    def work() -> tuple[float, float]:
        started = perf_counter()
        results = Tournament(["random", "random"], deals=deals).run().to_dict()
        return results["tournament"]["games"], perf_counter() - started

    return repeated(work)


def engine_share() -> Round:
    """The percentage of PPO on one thread that goes on steps and views."""
    from hearts_training import Settings, train

    def one_round(seconds: float) -> float:
        with tempfile.TemporaryDirectory() as folder:
            settings = Settings(minutes=seconds * 10 / 60, threads=1, evaluations=0)
            rows = train(settings, folder).metrics
        return float(100 * sum(row["engine_seconds"] for row in rows) / rows[-1]["seconds"])

    return one_round


def _random_legal(games: Tables, mask: Any, rng: np.random.Generator) -> Any:
    """From the masks of cards where it can, so that choosing leaves the caches as they were."""
    cards = games.legal_cards
    skipped = (rng.random(len(cards)) * count(cards)).astype(np.int64)
    for place in range(skipped.max()):
        cards &= cards - (place < skipped)
    actions = lowest(cards)
    if (calls := cards == 0).any():
        actions[calls] = (mask[calls] * (1 + rng.random(mask[calls].shape))).argmax(1)
    return actions
