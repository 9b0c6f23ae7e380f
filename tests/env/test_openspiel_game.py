"""Our variants as OpenSpiel games, and its algorithms on them."""

import pickle
import subprocess
import sys
from collections import Counter
from math import comb

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import (
    exploitability,
    external_sampling_mccfr,
    generate_playthrough,
)
from open_spiel.python.policy import UniformRandomPolicy

import hearts_arena
from hearts_env import AgentError, HeartsError, IllegalActionError, Tables, variant_names
from hearts_env.game import preset_names
from hearts_env.openspiel import AgentBot, PolicyAgent
from hearts_env.records import read_records, verify
from helpers import ONE_OF_EACH_MECHANISM


def load(name, **parameters):
    return pyspiel.load_game("python_hearts_env", {"variant": name, **parameters})


def random_states(game, rng):
    """Each state of one random deal in which a seat is to act."""
    state = game.new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            outcomes, chances = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(rng.choice(outcomes, p=chances))
        else:
            yield state.clone()
            state.apply_action(rng.choice(state.legal_actions()))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*variant_names(), *preset_names()])
def test_openspiels_own_checks_pass(name):
    serialize = name in ("domino", "tiny")
    pyspiel.random_sim_test(load(name), num_sims=1, serialize=serialize, verbose=False)


@pytest.mark.slow
def test_every_deal_is_one_history_and_as_likely_as_any_other(tiny):
    def deals(state, chance):
        if not state.is_chance_node():
            yield str(state), chance
        for outcome, then in state.chance_outcomes():
            yield from deals(state.child(outcome), chance * then)

    texts, chances = zip(*deals(tiny.new_initial_state(), 1), strict=True)
    assert len(set(texts)) == len(texts) == 2 * comb(7, 2) * comb(5, 2)
    assert chances == pytest.approx([1 / 420] * 420)


@pytest.mark.slow
def test_information_states_are_what_a_seat_can_tell_apart(tiny):
    def after(state):
        if not state.is_chance_node() and not state.is_terminal():
            yield state
        for action in state.legal_actions():
            yield from after(state.child(action))

    states = after(tiny.new_initial_state().child(tiny.new_initial_state().legal_actions()[0]))
    seen = set()
    for state in states:
        seat, (number, *dealt) = state.current_player(), state.history()[:5]
        own, plays = dealt[2 * seat :][:2], state.history()[5:]
        widow = {*tiny.rules.deck} - {*dealt} if state.view().widow_seat[0] == seat else ()
        truth = seat, number, *own, "plays", *plays, "widow", *sorted(widow)
        seen.add((truth, state.information_state_string(), (*state.information_state_tensor(),)))
    assert [len(set(column)) for column in zip(*seen, strict=True)] == [len(seen)] * 3


def test_a_seat_remembers_the_order_of_its_pass_and_others_do_not_see_it(rng):
    start = next(random_states(load("greek"), rng))
    low, high = start.legal_actions()[:2]
    first, second = start.child(low).child(high), start.child(high).child(low)
    for read in ("information_state_string", "information_state_tensor"):
        assert getattr(first, read)(0) != getattr(second, read)(0)
        assert getattr(first, read)(1) == getattr(second, read)(1)


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_a_resampled_state_looks_the_same_to_the_seat(name, rng):
    game, others = load(name), 0
    states = list(random_states(game, rng))
    for state in states[1:20:3] + states[20::15]:
        seat = int(rng.integers(game.num_players()))
        twin = state.resample_from_infostate(seat, rng.random)
        assert twin.information_state_string(seat) == state.information_state_string(seat)
        assert twin.information_state_tensor(seat) == state.information_state_tensor(seat)
        others += twin.history() != state.history()
    assert others > 5


def test_resampling_draws_each_hidden_hand(tiny, rng):
    state = next(random_states(tiny, rng))
    twins = Counter(str(state.resample_from_infostate(0, rng.random)) for _ in range(80))
    assert len(twins) == comb(5, 2)


def test_returns_are_the_engines_rewards(rng):
    *_, last = random_states(load("partnership"), rng)
    final = last.child(last.legal_actions()[0])
    points = final.view(0).points[0]
    assert final.returns() == [(points[1::2].sum() - points[::2].sum()) * s for s in (1, -1) * 2]


def test_games_and_states_survive_pickling(rng):
    game = load("domino", players=5)
    state = list(random_states(game, rng))[9]
    assert pickle.loads(pickle.dumps(game)).rules == game.rules
    assert str(pickle.loads(pickle.dumps(state))) == str(state)


def test_bad_input_is_named(tiny, rng):
    with pytest.raises(HeartsError, match="Did you mean 'tiny'"):
        load("tinny")
    with pytest.raises(HeartsError, match="players must be 2 in tiny"):
        load("tiny", players=3)
    with pytest.raises(IllegalActionError, match="chance_outcomes"):
        tiny.new_initial_state().apply_action(0)
    with pytest.raises(IllegalActionError, match="2C is illegal"):
        next(random_states(tiny, rng)).apply_action(0)
    with pytest.raises(HeartsError, match="python_hearts_env"):
        AgentBot(pyspiel.load_game("hearts"), "duck")
    with pytest.raises(AgentError, match="is for tiny and cannot play standard"):
        hearts_arena.Tournament([PolicyAgent(tiny, UniformRandomPolicy(tiny)), "duck"]).run()


def test_without_openspiel_the_extra_is_named():
    code = "import sys; sys.modules['pyspiel'] = None; import hearts_env.openspiel"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'hearts-env[openspiel]'" in done.stderr


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_a_policy_is_shown_the_seats_own_view(name, rng):
    class Spy(UniformRandomPolicy):
        def action_probabilities(self, state, player_id=None):
            shown.add(state.view().observe().tobytes())
            return super().action_probabilities(state)

    game, tables, shown = load(name), Tables(name, 4, seed=0, episode="match"), set()
    for step in range(70):
        tables.step(tables.view().random_actions(rng), where=step < np.array([2, 16, 30, 70]))
    view = tables.view(where=tables.action_mask().sum(1) > 1)
    chances, mask = PolicyAgent(game, Spy(game)).probabilities(view), view.action_mask()
    assert chances == pytest.approx(mask / mask.sum(1, keepdims=True))
    first_deal = view[view.deals_played == 0]
    assert len(first_deal)
    assert {row.tobytes() for row in first_deal.observe()} <= shown


def test_a_policy_is_shown_its_pass_in_its_own_order(rng):
    class HighFirst:
        def action_probabilities(self, state):
            shown.append(state.history()[-2:])
            return {state.legal_actions()[-1]: 1.0}

    agent, tables, shown = PolicyAgent(load("greek"), HighFirst()), Tables("greek", seed=0), []
    passed = []
    for _ in range(3):
        passed += agent.act(tables.view(), rng).tolist()
        tables.step(passed[-1:])
    assert shown[-1] == passed[:2] == sorted(passed[:2], reverse=True)


@pytest.mark.slow
def test_mccfr_learns_and_its_policy_is_an_agent(tiny):
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(0)  # noqa: NPY002
    solver = external_sampling_mccfr.ExternalSamplingSolver(tiny)
    for _ in range(500):
        solver.iteration()
    np.random.set_state(state)  # noqa: NPY002
    policy = solver.average_policy()
    ours = hearts_arena.exploitability(PolicyAgent(tiny, policy), "tiny").nash_conv
    assert ours == pytest.approx(exploitability.nash_conv(tiny, policy), abs=1e-6)
    assert ours < hearts_arena.exploitability("random", "tiny").nash_conv / 2


@pytest.mark.slow
def test_a_neural_learner_trains(tiny):
    from open_spiel.python.pytorch.policy_gradient import PolicyGradient

    env = rl_environment.Environment(tiny)
    sizes = env.observation_spec()["info_state"][0], env.action_spec()["num_actions"]
    agents = [PolicyGradient(seat, *sizes, batch_size=4, num_critic_before_pi=2) for seat in (0, 1)]
    for _ in range(20):
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.observations["current_player"]].step(step).action])
        for agent in agents:
            agent.step(step)
    assert all(np.isfinite(loss.item()) for agent in agents for loss in agent.loss)


def test_openspiels_playthrough_tool_runs():
    text = "\n".join(
        generate_playthrough.playthrough_lines("python_hearts_env(variant=tiny)", seed=0)
    )
    assert "InformationStateString(1)" in text
    assert "IsTerminal() = True" in text


@pytest.mark.parametrize(
    ("name", "players"), [("tiny", 0), ("domino", 3), ("auction", 0), ("cancellation", 7)]
)
def test_states_that_openspiel_saved_are_read_as_records(name, players, rng, tmp_path):
    game = load(name, players=players)
    *_, unfinished = random_states(game, rng)
    finished = unfinished.child(unfinished.legal_actions()[0])
    saved = [pyspiel.serialize_game_and_state(game, state) for state in (unfinished, finished)]
    (tmp_path / "states.txt").write_text("".join(saved), newline="\r\n")
    cut, whole = read_records(tmp_path / "states.txt")
    assert (verify([cut, whole]), whole.rules, cut.winners) == (2, game.rules, None)
    assert whole.deals[0].actions == finished.history()[game.max_chance_nodes_in_history() :]
    scores = np.array(whole.totals)
    others = (scores.sum() - scores) / (len(scores) - 1)
    assert others - scores == pytest.approx(finished.returns())
