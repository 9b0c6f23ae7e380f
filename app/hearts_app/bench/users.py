"""The work that users wait for, through the calls that the manual shows."""

import tempfile
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import gymnasium
import numpy as np

from hearts_env import Tables, make_agent

# Works for about the given seconds, and returns how much it did per second of counted time.
Round = Callable[[float], float]

# Even a short round covers a whole deal, so that each phase counts in its true proportion.
LEARNER_STEPS_IN_A_DEAL = 17
TRAINING_UPDATES = 40  # for each second of a round


def repeated(work: Callable[[], tuple[float, float]]) -> Round:
    """A round of `work`, which returns its amount and its counted seconds."""

    def one_round(seconds: float) -> float:
        amount, spent = work()
        while spent < seconds:
            more, longer = work()
            amount, spent = amount + more, spent + longer
        return amount / spent

    return one_round


def single_steps(opponents: str) -> Round:
    """A learner's steps, with the opponents' moves and resets."""
    env, rng = gymnasium.make("Hearts-v0", opponents=opponents), np.random.default_rng(0)
    env.reset(seed=0)

    def work() -> tuple[float, float]:
        started = perf_counter()
        (observation, _), steps, ended, choosing = env.reset(), 0, False, 0.0
        while not ended:
            paused = perf_counter()
            action = rng.choice(observation["action_mask"].nonzero()[0])
            choosing, steps = choosing + perf_counter() - paused, steps + 1
            observation, _, ended, _, _ = env.step(action)
        return steps, perf_counter() - started - choosing

    return repeated(work)


def vector_steps(size: int, opponents: str, mode: str = "vector_entry_point") -> Round:
    """The same in `size` environments. `mode` is as for `make_vec`."""
    envs = gymnasium.make_vec("Hearts-v0", size, mode, opponents=opponents)
    rng, latest = np.random.default_rng(0), [envs.reset(seed=0)[0]]

    def work() -> tuple[float, float]:
        spent = 0.0
        for _ in range(LEARNER_STEPS_IN_A_DEAL):
            mask = latest[0]["action_mask"]
            actions = (mask * (1 + rng.random(mask.shape))).argmax(1)
            started = perf_counter()
            latest[0] = envs.step(actions)[0]
            spent += perf_counter() - started
        return LEARNER_STEPS_IN_A_DEAL * size, spent

    return repeated(work)


def agent_moves(spec: str, tables: int) -> Round:
    """An agent's `act` through whole deals, which `heuristic` plays so that all meet the same."""
    agent, guide, rng = make_agent(spec), make_agent("heuristic"), np.random.default_rng(0)
    games = Tables("openspiel", tables, seed=0, autoreset=False)

    def work() -> tuple[float, float]:
        games.reset(first_deal=0)
        made, spent = 0, 0.0
        while not games.done.any():
            view, started = games.view(), perf_counter()
            agent.act(view, rng)
            made, spent = made + tables, spent + perf_counter() - started
            games.step(guide.act(view, rng))
        return made, spent

    return repeated(work)


def tournament_moves(spec: str, deals: int = 8) -> Round:
    """An agent's moves in a tournament against `heuristic`, by the tournament's own figure."""
    from hearts_arena import Tournament

    def one_round(seconds: float) -> float:
        tournament = Tournament([spec, "heuristic"], "openspiel", deals=deals, seatings="paired")
        figures = next(each for each in tournament.run().agents if each["name"] == spec)
        return 1000 / float(figures["ms_per_decision"])

    return one_round


def training_deals(threads: int) -> Round:
    """PPO with its default settings."""
    from hearts_training import Settings, train

    def one_round(seconds: float) -> float:
        deals = Settings().tables * max(2, round(TRAINING_UPDATES * seconds))
        with tempfile.TemporaryDirectory() as folder:
            rows = train(Settings(deals=deals, threads=threads, evaluations=0), folder).metrics
        return float(rows[-1]["deals"] / rows[-1]["seconds"])

    return one_round


# Each row's name, unit, cores and set-up.
ROWS: list[tuple[str, str, int, Any]] = [
    ("gymnasium.make, against heuristic", "steps/s", 1, partial(single_steps, "heuristic")),
    ("gymnasium.make, against ppo", "steps/s", 1, partial(single_steps, "ppo")),
    ("make_vec, 16, against heuristic", "steps/s", 1, partial(vector_steps, 16, "heuristic")),
    ("make_vec, 512, against heuristic", "steps/s", 1, partial(vector_steps, 512, "heuristic")),
    ("ppo, 4,096 tables", "decisions/s", 1, partial(agent_moves, "ppo", 4096)),
    ("mc, in a tournament", "moves/s", 1, partial(tournament_moves, "mc")),
    ("ppo-search, a lone table", "moves/s", 1, partial(agent_moves, "ppo-search", 1)),
    ("hearts train, two cores", "deals/s", 2, partial(training_deals, 2)),
]
