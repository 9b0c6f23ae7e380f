"""Measuring a run's policy against its baselines while it trains."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hearts_agents.neural import Checkpoint
from hearts_arena import Tournament
from hearts_env import Agent, variant
from hearts_env.support.seeds import derive_seed
from hearts_training.settings import Settings

FIGURES = ("margin", "ci95", "moon_rate", "moons_conceded")
DEALS_FOR_A_MATCH = 8


def evaluate(
    checkpoint: Checkpoint, baselines: Mapping[str, Agent], settings: Settings, on_matches: bool
) -> dict[str, dict[str, Any]]:
    """The greedy policy's margins, on the same deals each time, none of them trained on."""
    rules = checkpoint.rules
    games: dict[str, Any] = {"matches": max(settings.evaluation_deals // DEALS_FOR_A_MATCH, 2)}
    if not on_matches:
        # A tournament of lone deals would mention the rules of matches at every evaluation.
        games, own = {"deals": settings.evaluation_deals}, variant(settings.variant)
        rules = replace(rules, target=own.target, deals=own.deals, winner=own.winner)
    learner = replace(checkpoint, rules=rules).player()
    seed, margins = derive_seed(settings.seed, "evaluation"), {}
    for spec, baseline in baselines.items():
        agents = {"learner": learner, "baseline": baseline}
        results = Tournament(agents, rules, seatings="paired", seed=seed, **games).run()
        figures = results.agents[0] | results.pairs[0]
        margins[spec] = {name: figures[name] for name in FIGURES}
    return margins
