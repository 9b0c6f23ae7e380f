"""Recorded games as transitions, and in Minari."""

import importlib.util
import json
from dataclasses import replace

import numpy as np
import pytest

import hearts_env
from hearts_arena import record_games
from hearts_env import FileError, HeartsError, Rules, to_minari, variant
from hearts_env.records import Dataset, read_records, write_records
from helpers import DATA

SAMPLE = DATA / "v2" / "games-with-probabilities.jsonl"


def games(rules="standard", **length):
    return list(record_games({"dice": "random", "more": "random"}, rules, **length))


def as_pettingzoo_tells_it(record, forced, **settings):
    """Each seat's rows of (observation, mask, action, reward, next observation, next mask)."""
    env = hearts_env.env(record.rules, episode=record.episode, **settings)
    env.reset(
        options={"decks": [d.deck for d in record.deals], "first_deal": record.deals[0].number}
    )
    actions = iter([action for deal in record.deals for action in deal.actions])
    rows, unpaid = ({agent: empty() for agent in env.agents} for empty in (list, float))
    for agent in env.agent_iter():
        seen, reward, ended, _, _ = env.last()
        seen = [seen["observation"].tolist(), seen["action_mask"].astype(bool).tolist()]
        action, unpaid[agent] = None if ended else next(actions), unpaid[agent] + reward
        if ended or forced or sum(seen[1]) > 1:
            if rows[agent]:
                rows[agent][-1] += [pytest.approx(unpaid[agent], abs=1e-4), *seen]
                unpaid[agent] = 0
            rows[agent] += [] if ended else [[*seen, action]]
        env.step(action)
    return list(rows.values())


@pytest.mark.parametrize(
    ("rules", "length", "settings"),
    [
        ("standard", {"deals": 3}, {"forced": True}),
        ("standard", {"deals": 3}, {"forced": False, "pay": "trick", "encoding": "history"}),
        ("domino", {"deals": 2}, {"forced": False, "pay": "trick", "reward": "points"}),
        (variant("auction", deals=2), {"matches": 2}, {"forced": True}),
        (variant(deals=2), {"matches": 2}, {"forced": False, "reward": "outcome"}),
    ],
)
def test_transitions_are_what_each_seat_meets_in_the_environment(rules, length, settings):
    records = games(rules, **length)
    data = Dataset(records, window=2, **settings).load()
    for game, record in enumerate(records):
        for seat, expected in enumerate(as_pettingzoo_tells_it(record, **settings)):
            own = data.take((data.games == game) & (data.seats == seat))
            assert [*map(list, zip(*(part.tolist() for part in own[:6]), strict=True))] == expected
            assert own.terminated.tolist() == [False] * (len(expected) - 1) + [True]
            assert set(own.agents) == {record.agents[seat]}
    assert not data.truncated.any()


def test_an_unfinished_game_is_truncated_where_it_stands():
    (record,) = games(deals=1)
    (deal,) = record.deals
    cut = replace(deal, actions=deal.actions[:30], scores=None, shooter=None, probabilities=None)
    data = Dataset([replace(record, deals=[cut], winners=None, agents=None)]).load()
    whole = Dataset([record]).load().take(30)
    ends = data.take(data.truncated & (data.seats == whole.seats))
    assert (data.truncated.sum(), data.terminated.sum(), set(data.agents)) == (4, 0, {""})
    assert ends.next_observations.tolist() == [whole.observations.tolist()]
    assert ends.next_masks.tolist() == [whole.masks.tolist()]
    assert np.isnan(data.probabilities).all()


def test_batches_hold_each_row_once_and_read_only_as_far_as_they_need(rng):
    records, read = games(deals=7), []
    whole = Dataset(records, agents="dice").load()
    stream = Dataset((read.append(r) or r for r in records), agents="dice", window=2)
    batches = stream.batches(50, rng)
    found = [next(batches)]
    assert len(read) == 2
    found += batches

    def rows(parts):
        return [row for p in parts for row in zip(p.games, p.actions, p.rewards, strict=True)]

    assert [len(each.actions) for each in found[:-1]] == [50] * (len(whole.actions) // 50)
    assert rows(found) != rows([whole]) == rows(Dataset(records, agents="dice").batches(9))
    assert sorted(rows(found)) == sorted(rows([whole]))
    assert set(whole.agents) == {"dice"}


def test_stored_probabilities_open_and_are_written_back_as_they_were(tmp_path):
    data = Dataset(SAMPLE, forced=False).load()
    dice, duck = (data.take(data.agents == name) for name in ("random", "duck"))
    assert dice.probabilities == pytest.approx(dice.masks / dice.masks.sum(1)[:, None], abs=1e-5)
    assert duck.probabilities.tolist() == np.eye(52)[duck.actions].tolist()
    assert np.isnan(data.probabilities[data.agents == "mc:worlds=2"]).any()
    write_records(tmp_path / "again", read_records(SAMPLE))
    assert (tmp_path / "again").read_text() == SAMPLE.read_text()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ([], "an entry for each"),
        *(([bad], "must be 1, null") for bad in (0.5, {}, {"2C": "1"}, {"2C": 2, "3C": -1})),
        ([{"2C": float("nan")}], "must be 1, null"),
        ([{"joker": 1}], "joker"),
        ([{"2C": 1}], "a chance to an illegal action"),
    ],
)
def test_wrong_probabilities_are_refused_with_their_line(entry, message, tmp_path):
    found = json.loads(SAMPLE.read_text().splitlines()[0])
    found["deals"][0]["probabilities"][-1:] = entry
    (tmp_path / "games").write_text(json.dumps(found))
    with pytest.raises(FileError, match=f"line 1: .*{message}"):
        Dataset(tmp_path / "games").load()


def test_what_makes_no_dataset_is_named():
    for data, message in (
        (Dataset([]), "no decisions"),
        (Dataset([SAMPLE]), "a file or a list of records"),
        (Dataset(SAMPLE, agents=["duck", "dukc"]), "called 'dukc'. Choose from: 'duck'"),
        (Dataset(SAMPLE, games("domino", deals=1)), "domino has other observations"),
    ):
        with pytest.raises(HeartsError, match=message):
            data.load()


@pytest.mark.slow
def test_minari_holds_each_seats_episode_and_can_make_the_environment_again(hearts):
    import minari

    rules = variant("omnibus", card_points={"QS": 9})
    write_records("games.jsonl", games(rules, deals=3))
    flags = ["--minari", "hearts/dice-v0", "--agent", "dice", "--reward", "points"]
    assert hearts("export", "games.jsonl", *flags)[1].startswith("Saved 6 episodes")
    stored = minari.load_dataset("hearts/dice-v0")
    data, env = Dataset("games.jsonl", reward="points").load(), stored.recover_environment()
    assert (env.rules, env.tables.reward) == (rules, "points")
    for episode, facts in zip(stored, stored.storage.get_episode_metadata(range(6)), strict=True):
        _, game, seat = (facts["options"][key] for key in ("agent", "game", "seat"))
        own = data.take((data.games == game) & (data.seats == seat))
        seen = episode.observations
        for found, expected in (
            (seen["observation"][:-1], own.observations),
            (seen["observation"][1:], own.next_observations),
            (seen["action_mask"][1:], own.next_masks),
            (episode.actions, own.actions),
            (episode.rewards, own.rewards),
            (episode.terminations, own.terminated),
            (episode.infos["probabilities"][:-1], own.probabilities),
            ([facts["options"]["agent"]], own.agents[:1]),
        ):
            assert np.array_equal(found, expected)
        assert {key: rows[0] for key, rows in seen.items()} in env.observation_space
    assert "already exists" in hearts("export", "games.jsonl", *flags)[2]


@pytest.mark.slow
def test_a_flat_episode_can_be_dealt_and_played_again(tmp_path):
    left_by_a_kill = tmp_path / "minari" / ".ducks-v0.partial" / "ducks-v0" / "data"
    left_by_a_kill.mkdir(parents=True)
    matches = record_games("duck", variant(deals=2), matches=2)
    stored = to_minari(Dataset(matches, window=1), "ducks-v0", flat=True)
    assert [each.name for each in (tmp_path / "minari").iterdir()] == ["ducks-v0"]
    env = stored.recover_environment(opponents="duck")
    assert env.observation_space.dtype == np.float32
    assert env.spec.max_episode_steps is not None
    for episode, facts in zip(stored, stored.storage.get_episode_metadata(range(8)), strict=True):
        first, info = env.reset(options=facts["options"])
        seen, rewards, terminated, truncated, infos = zip(
            *map(env.step, episode.actions), strict=True
        )
        masks = [each["action_mask"] for each in (info, *infos)]
        assert np.array_equal([first, *seen], episode.observations)
        assert np.array_equal(masks, episode.infos["action_mask"])
        assert np.array_equal(rewards, episode.rewards)
        assert (terminated[-1], any(truncated)) == (True, False)


@pytest.mark.slow
def test_rules_that_minari_cannot_name_are_exported_without_an_environment():
    made = to_minari(Dataset(games(Rules(name="homemade", passing="right"), deals=1)), "own-v1")
    assert (made.total_episodes, made.env_spec) == (4, None)


def test_a_failed_export_leaves_nothing(hearts, tmp_path):
    write_records("mixed", [*games(deals=1), *games("omnibus", deals=1)])
    for name, message in (("../up-v0", "ends in a version"), ("mixed-v0", "other")):
        code, _, errors = hearts("export", "mixed", "--minari", name)
        assert (code, message in errors, list(tmp_path.glob("minari/*"))) == (2, True, [])


def test_a_missing_minari_is_named(hearts, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n == "minari" else find(n))
    code, _, errors = hearts("export", SAMPLE, "--minari", "hearts/games-v0")
    assert (code, "pip install 'hearts-env[minari]'" in errors) == (2, True)
