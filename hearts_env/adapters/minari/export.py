"""A `Dataset` as Minari's episodes, with the environment that they come from."""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import gymnasium
import numpy as np

from hearts_env.adapters.minari.storage import check_new_id, write_dataset
from hearts_env.cards import CARD_NAMES
from hearts_env.engine.spec import longest_deal
from hearts_env.game.rules import CARDS_PASSED, MAX_DEALS
from hearts_env.game.variants import BUILT_IN, changed_options, describe, variant
from hearts_env.records import Dataset, Record, Transitions
from hearts_env.support.checks import flag
from hearts_env.support.errors import HeartsError
from hearts_env.support.extras import require
from hearts_env.tables.encodings import find_encoding


def to_minari(dataset: Dataset, dataset_id: str, *, flat: bool = False, **metadata: Any) -> Any:
    """Write a local Minari dataset, with an episode for each seat of each game, and return it.

    Args:
        dataset: The games, with the reward and the encoding to use.
        dataset_id: The dataset's name, which ends in a version.
        flat: Whether an observation is a plain array, with the action mask in the infos.
        metadata: Arguments of `minari.create_dataset_from_buffers`, such as `author`.

    >>> from hearts_arena import record_games
    >>> from hearts_env import to_minari
    >>> from hearts_env.records import Dataset
    >>> to_minari(Dataset(record_games("duck", deals=2)), "hearts/duck-v0").total_episodes
    8
    """
    require("minari", "minari", "h5py", "PIL")
    check_new_id(dataset_id)
    flat, windows = flag("flat", flat), dataset._windows()
    first = next(windows)
    game = _earliest(first[0])
    episodes = (
        each for window in chain([first], windows) for each in _episodes(game, flat, *window)
    )
    described = {"description": f"Hearts: {describe(game.rules)}"} | metadata
    return write_dataset(dataset_id, episodes, _environment(dataset, game, flat) | described)


def _environment(dataset: Dataset, game: Record, flat: bool) -> dict[str, Any]:
    """The spaces of `Hearts-v0`, and how to make it again if JSON can say that."""
    rules = game.rules
    settings: dict[str, Any] = {
        "episode": game.episode,
        "reward": dataset.reward,
        "pay": dataset.pay,
        "flat": flat,
    }
    made = gymnasium.make(
        "Hearts-v0", variant=rules, encoding=dataset.encoding, opponents="random", **settings
    )
    with closing(made):
        found: dict[str, Any] = {
            "observation_space": made.observation_space,
            "action_space": made.action_space,
        }
    with suppress(HeartsError):
        options = json.loads(json.dumps(changed_options(rules), default=dict))
        same_encoding = type(find_encoding(dataset.encoding.name)) is type(dataset.encoding)
        if rules.name in BUILT_IN and variant(rules.name, **options) == rules and same_encoding:
            named = {"variant": rules.name, "encoding": dataset.encoding.name}
            found["env"] = replace(
                gymnasium.spec("Hearts-v0"),
                kwargs=named | options | settings,
                # d3rlpy needs a limit. It brings a wrapper that hides `action_masks`.
                max_episode_steps=_limit_above_longest_episode(game) if flat else None,
            )
    return found


def _limit_above_longest_episode(game: Record) -> int:
    """More than one seat can take: it makes only some of the moves that a whole table does."""
    in_a_deal = longest_deal(game.rules) + CARDS_PASSED * game.rules.players
    return in_a_deal * (MAX_DEALS if game.episode == "match" else 1)


def _episodes(
    first: Record, flat: bool, records: dict[int, Record], part: Transitions
) -> Iterator[Any]:
    from minari.data_collector import EpisodeBuffer

    alike = _earliest(records)
    if (alike.rules, alike.episode) != (first.rules, first.episode):
        raise HeartsError(
            f"{alike.origin}: a Minari dataset is of one environment, and this game has other "
            "rules than the first, or another kind of episode. Export them apart."
        )
    order = np.lexsort((part.seats, part.games))
    ends = np.flatnonzero((part.terminated | part.truncated)[order]) + 1
    for own in map(part.take, np.split(order, ends[:-1])):
        seen = np.concatenate([own.observations, own.next_observations[-1:]]).astype(np.float32)
        mask = {"action_mask": np.concatenate([own.masks, own.next_masks[-1:]]).astype(np.int8)}
        # Minari's infos go with the observations, so the last has no action.
        infos = {"probabilities": np.insert(own.probabilities, len(own.actions), 0, axis=0)}
        game, seat = int(own.games[0]), int(own.seats[0])
        yield EpisodeBuffer(
            observations=seen if flat else {"observation": seen} | mask,
            actions=own.actions,
            rewards=own.rewards,
            terminations=own.terminated,
            truncations=own.truncated,
            infos=infos | mask if flat else infos,
            options={"agent": own.agents[0], "game": game} | _reset_options(records[game], seat),
        )


def _earliest(records: dict[int, Record]) -> Record:
    return records[min(records)]


def _reset_options(record: Record, seat: int) -> dict[str, Any]:
    """What makes `Hearts-v0` deal this game again, with the learner in this seat."""
    decks = [" ".join([CARD_NAMES[card] for card in deal.deck]) for deal in record.deals]
    return {"seat": seat, "first_deal": record.deals[0].number, "decks": decks}
