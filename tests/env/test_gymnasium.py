"""One learner's seat: alone, as a vector, and for Stable-Baselines3."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import hearts_env
from hearts_env import AgentError, HeartsError, IllegalActionError, MalformedActionError
from helpers import ONE_OF_EACH_MECHANISM, suit

pytestmark = pytest.mark.filterwarnings("ignore:.*replaced by legal ones")

A_SUIT_EACH = {"first_deal": 3, "decks": [" ".join(map(suit, "CDHS"))]}
MODES = list(AutoresetMode)


def make(**settings):
    return gymnasium.make("Hearts-v0", **{"opponents": "duck"} | settings)


def make_vec(num_envs, **settings):
    return gymnasium.make_vec("Hearts-v0", num_envs, **{"opponents": "duck"} | settings)


def any_legal(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(-1)


def play_episode(env):
    """Each step's reward, and the last info."""
    rewards, ended = [], False
    while not ended:
        _, reward, terminated, truncated, info = env.step(env.action_masks().argmax())
        rewards.append(reward)
        ended = terminated or truncated
    return rewards, info


@pytest.mark.parametrize(
    "settings",
    [{"variant": name} for name in ONE_OF_EACH_MECHANISM]
    + [{"flat": True}, {"opponents": "heuristic", "episode": "match", "render_mode": "ansi"}],
    ids=str,
)
def test_gymnasiums_checker_passes(settings):
    env = make(**{"opponents": "random", "on_illegal": "substitute"} | settings)
    check_env(env, skip_render_check="render_mode" not in settings)
    assert env.observation_space.contains(env.reset()[0])


def test_the_defaults_are_a_relative_deal_against_heuristics_from_any_seat():
    plain, spelt = gymnasium.make("Hearts-v0"), make(opponents="heuristic", reward="relative")
    for env in (plain, spelt):
        env.reset(seed=4)
    rewards, info = play_episode(plain)
    assert (rewards, info) == play_episode(spelt)
    assert len(rewards) in (13, 16)
    seats = make_vec(400).reset(seed=0)[1]["seat"]
    assert np.bincount(seats) == pytest.approx([100] * 4, abs=30)


def test_a_random_learner_among_random_opponents_averages_nothing(rng):
    envs, returns = make_vec(2000, opponents="random", autoreset_mode="same_step"), []
    envs.reset(seed=0)
    for _ in range(64):
        _, rewards, terminated, _, _ = envs.step(any_legal(envs.action_masks(), rng))
        returns += rewards[terminated].tolist()
    assert len(returns) >= 8000
    assert abs(np.mean(returns)) < 3 * np.std(returns) / len(returns) ** 0.5 < 0.4


@pytest.mark.parametrize("pay", ["deal", "trick"])
@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_an_episodes_rewards_add_up_to_its_scores(name, pay, rng):
    envs = make_vec(16, variant=name, episode="match", deals=2, reward="points", pay=pay)
    envs.reset(seed=1)
    paid, episodes = np.zeros(16), 0
    while episodes < 24:
        _, rewards, terminated, _, infos = envs.step(any_legal(envs.action_masks(), rng))
        paid += rewards
        assert paid[terminated].tolist() == (-infos["total"][terminated]).tolist()
        paid[terminated], episodes = 0, episodes + terminated.sum()


@pytest.mark.parametrize(("seat", "reward", "moons"), [(0, 26, 1), (1, -26 / 3, 0)])
def test_a_deal_that_ends_on_an_opponents_move_is_paid(seat, reward, moons):
    env = make(seat=seat)
    env.reset(options=A_SUIT_EACH)
    rewards, info = play_episode(env)
    assert rewards == [0] * 12 + [pytest.approx(reward)]
    assert (info["seat"], info["moons"], info["won"]) == (seat, moons, moons)


def test_each_opponent_sits_where_it_is_listed():
    class Watched(hearts_env.SimpleAgent):
        def __init__(self):
            self.seats = set()

        def choose(self, turn, rng):
            self.seats.add(turn.seat)
            return turn.legal[0]

    left, right = Watched(), Watched()
    env = make(opponents=[left, "duck", right], seat=2)
    env.reset()
    play_episode(env)
    assert (left.seats, right.seats) == ({3}, {1})


def test_a_simple_agent_is_asked_only_when_it_has_a_choice():
    class Counting(hearts_env.SimpleAgent):
        def choose(self, turn, rng):
            choices.append(len(turn.legal))
            return turn.legal[0]

    choices, env = [], make(opponents=["duck", Counting(), "duck"], seat=0)
    env.reset(options=A_SUIT_EACH)
    play_episode(env)
    assert choices == list(range(13, 1, -1))


@pytest.mark.parametrize("mode", MODES)
def test_nothing_of_an_old_deal_survives_a_reset(mode, rng):
    envs, skipping = make_vec(32, autoreset_mode=mode, pay="trick"), make_vec(32)
    assert envs.metadata["autoreset_mode"] is mode
    skipping.reset(seed=3)
    second, second_infos = skipping.reset()
    envs.reset(seed=3)
    ended, checked = np.zeros(32, bool), np.zeros(32, bool)
    while not checked.all():
        fresh = ended
        seen, rewards, ended, _, infos = envs.step(any_legal(envs.action_masks(), rng))
        if mode is AutoresetMode.NEXT_STEP:
            assert not ((rewards != 0) | ended)[fresh].any()
        else:
            fresh = ended
        if mode is AutoresetMode.DISABLED and ended.any():
            seen, infos = envs.reset(options={"reset_mask": ended})
        rows = fresh & ~checked
        for found, wanted in ((seen, second), (infos, second_infos)):
            assert all((found[key][rows] == wanted[key][rows]).all() for key in wanted)
        checked |= fresh


@pytest.mark.parametrize(
    "settings", [{}, {"flat": True}, {"max_episode_steps": 5}, {"max_episode_steps": 16}], ids=str
)
@pytest.mark.parametrize("mode", MODES)
def test_the_native_vector_answers_as_gymnasiums_own_does(mode, settings):
    def plain(value):
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items()}
        if isinstance(value, tuple) or getattr(value, "dtype", None) == np.dtype(object):
            return [plain(each) for each in value]
        return None if value is None else value.tolist()

    native = make_vec(1, autoreset_mode=mode, **settings)
    synced = make_vec(
        1, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **settings
    )
    assert plain(native.reset(seed=5)) == plain(synced.reset(seed=5))
    for _ in range(40):
        actions = native.action_masks().argmax(1)
        step = native.step(actions)
        assert plain(step) == plain(synced.step(actions))
        assert native.observation_space.contains(step[0])
        if mode is AutoresetMode.DISABLED and (ended := step[2] | step[3]).any():
            with pytest.raises(HeartsError, match="reset_mask"):
                native.step(actions)
            resets = [envs.reset(options={"reset_mask": ended}) for envs in (native, synced)]
            assert plain(resets[0]) == plain(resets[1])


def test_a_table_that_is_cut_short_ignores_its_action_while_the_others_go_on():
    envs = make_vec(2, seat=0, max_episode_steps=2)
    envs.reset(options=A_SUIT_EACH)
    envs.step(["2C", "2C"])
    envs.reset(options=A_SUIT_EACH | {"reset_mask": np.array([False, True])})
    assert envs.step(["3C", "2C"])[3].tolist() == [True, False]
    assert envs.step(["AS", "3C"])[3].tolist() == [False, True]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_gymnasiums_statistics_count_each_step_of_an_episode(mode):
    if mode is AutoresetMode.SAME_STEP and gymnasium.__version__.startswith(("1.2.", "1.3.")):
        pytest.skip("Before 1.4, this wrapper takes every environment to be next_step.")
    envs = make_vec(3, autoreset_mode=mode, passing="none")
    counted = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    counted.reset(seed=0)
    for _ in range(28):
        counted.step(envs.action_masks().argmax(1))
    assert list(counted.length_queue) == [13] * 6


def test_a_reset_may_give_the_seats():
    envs = make_vec(3, seat=0)
    assert envs.reset(options={"seat": [3, 1, 2]})[1]["seat"].tolist() == [3, 1, 2]
    assert envs.reset()[1]["seat"].tolist() == [0, 0, 0]
    with pytest.raises(HeartsError, match="seat must be a whole number from 0 to 3"):
        envs.reset(options={"seat": 4})


def test_a_seed_fixes_the_opponents_too_and_a_copy_plays_on_alike():
    env = make(opponents="random", episode="match")
    env.reset(seed=1)
    twin, first = copy.deepcopy(env), play_episode(env)
    env.reset(seed=1)
    assert play_episode(env) == first == play_episode(twin)


def test_the_learner_sees_its_own_seat_and_no_mask_at_the_end():
    env = make(seat=2)
    env.reset(seed=0)
    ended = False
    while not ended:
        seen, _, ended, _, _ = env.step(env.action_masks().argmax())
        assert (seen["observation"] == env.tables.view(2).observe()[0]).all()
        assert seen["action_mask"].any() != ended
    with pytest.raises(HeartsError, match="over"):
        env.step(0)


@pytest.mark.parametrize("kind", ["single", "vector", "sync", "sb3"])
def test_an_illegal_action_raises_by_default_and_the_game_goes_on(kind):
    if kind == "sb3":
        env = hearts_env.sb3_env(1, opponents="duck", seat=0)
        env.set_options(A_SUIT_EACH)
        env.reset()
    else:
        mode = "sync" if kind == "sync" else None
        env = make(seat=0) if kind == "single" else make_vec(1, seat=0, vectorization_mode=mode)
        env.reset(options=A_SUIT_EACH)
    two_of_clubs, three_of_clubs = np.array([[0], [1]])
    with pytest.raises(IllegalActionError, match=r'must be 2C.*mask.*on_illegal="substitute"'):
        env.step(three_of_clubs)
    assert env.step(two_of_clubs)[0]["action_mask"].sum() == 12


def test_on_request_only_illegal_actions_are_substituted():
    envs = make_vec(2, seat=0, on_illegal="substitute")
    envs.reset(options=A_SUIT_EACH)
    with pytest.warns(UserWarning, match="does not hold AS"):
        assert envs.step(["AS", "2C"])[4]["illegal_actions"].tolist() == [1, 0]
    with pytest.raises(MalformedActionError, match="table 1"):
        envs.step([51, 52])
    assert envs.step(["3C", "3C"])[4]["illegal_actions"].tolist() == [1, 0]


def test_an_opponents_bad_move_is_not_blamed_on_the_learner():
    class Stubborn(hearts_env.Agent):
        def act(self, view, rng):
            return np.zeros(len(view), np.int64)

    env = make(opponents=Stubborn(), seat=0)
    env.reset(options=A_SUIT_EACH)
    with pytest.raises(AgentError, match="An opponent made a bad move"):
        env.step("2C")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponents": "dcuk"}, "Did you mean 'duck'"),
        ({"opponents": ["duck"]}, "a list of 3, not 1"),
        ({"seat": 4}, "seat must be a whole number from 0 to 3"),
        ({"max_episode_steps": 0}, "max_episode_steps must be a whole number from 1"),
        ({"autoreset_mode": "never"}, "Unknown autoreset_mode"),
        ({"render_mode": "video"}, "Unknown render_mode"),
        ({"playres": 5}, "Did you mean 'players'"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(HeartsError, match=message):
        make_vec(2, **settings)


def test_stepping_before_reset_says_so():
    with pytest.raises(HeartsError, match="reset"):
        make().step(0)


@pytest.mark.parametrize("flat", [False, True])
def test_the_sb3_environment_plays_the_vector_environments_games(flat, rng):
    def array(observation):
        return observation if flat else observation["observation"]

    from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported

    sb3 = hearts_env.sb3_env(8, opponents="duck", flat=flat)
    vector = make_vec(8, autoreset_mode="same_step", flat=flat)
    sb3.seed(7)
    assert is_masking_supported(sb3)
    assert (array(sb3.reset()) == array(vector.reset(seed=7)[0])).all()
    episodes = 0
    for _ in range(20):
        actions = any_legal(get_action_masks(sb3), rng)
        seen, rewards, dones, infos = sb3.step(actions)
        wanted, paid, ended, _, told = vector.step(actions)
        assert (array(seen) == array(wanted)).all()
        assert (rewards.tolist(), dones.tolist()) == (paid.tolist(), ended.tolist())
        for row in np.flatnonzero(dones):
            assert (
                array(infos[row]["terminal_observation"]) == array(told["final_obs"][row])
            ).all()
            assert infos[row]["score"] == told["final_info"]["score"][row]
            episodes += 1
    assert episodes == 8
