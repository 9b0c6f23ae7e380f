"""The game and its states. An episode is a lone deal, which pays the `relative` reward."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel

from hearts_env.engine.spec import longest_deal
from hearts_env.game.rules import CARDS_PASSED, MAX_PLAYERS, Rules
from hearts_env.openspiel.nodes import CHANCE, TERMINAL, Node, Tree
from hearts_env.openspiel.observers import Observer
from hearts_env.openspiel.worlds import resampled
from hearts_env.records.openspiel import OUR_GAME, USUAL_PLAYERS, rules_of_our_game
from hearts_env.support.checks import brief
from hearts_env.support.errors import HeartsError
from hearts_env.tables.view import View

PARAMETERS = {"variant": "standard", "players": USUAL_PLAYERS}

GAME_TYPE = pyspiel.GameType(
    short_name=OUR_GAME,
    long_name="Hearts, from hearts-env",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=PARAMETERS,
)


class HeartsGame(pyspiel.Game):
    """Our rules as an OpenSpiel game, whose episode is one deal. `rules` are its `Rules`.

    >>> import pyspiel
    >>> import hearts_env.openspiel
    >>> game = pyspiel.load_game("python_hearts_env", {"variant": "tiny"})
    >>> game.num_players(), game.new_initial_state().is_chance_node()
    (2, True)
    """

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = PARAMETERS | (params or {})
        rules = rules_of_our_game(str(params["variant"]), params["players"])
        tree, spare = Tree(rules), len(rules.deck) - rules.cards_dealt
        info = pyspiel.GameInfo(
            num_distinct_actions=len(rules.action_names),
            max_chance_outcomes=tree.shuffle.distinct_outcomes,
            num_players=rules.players,
            min_utility=-_reward_bound(rules),
            max_utility=_reward_bound(rules),
            utility_sum=0.0,
            max_game_length=longest_deal(rules) + CARDS_PASSED * rules.players + spare,
        )
        super().__init__(GAME_TYPE, info, params)
        self.rules, self.tree = rules, tree

    def __reduce__(self) -> Any:
        return HeartsGame, (self.get_parameters(),)

    def new_initial_state(self) -> "HeartsState":
        return HeartsState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.tree.shuffle.length

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer | None:
        """Return an observer of the table and one seat's cards, or None for any other kind."""
        if params:
            raise HeartsError(f"An observer of Hearts has no parameters, not {brief(params)}.")
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return Observer(self.rules, kind.perfect_recall)
        return None

    def state_at(self, node: Node) -> "HeartsState":
        """Return the state at a node. It is replayed, since OpenSpiel keeps its own history."""
        state = HeartsState(self)
        state.node = _Replay(node)
        for action in node.history:
            state.apply_action(action)
        state.node = node
        return state


class HeartsState(pyspiel.State):
    """A state of `HeartsGame`. Its actions are numbered as in `rules.action_names`."""

    def __init__(self, game: HeartsGame) -> None:
        super().__init__(game)
        self.node: Any = game.tree.root

    def __str__(self) -> str:
        return self.node.text

    def view(self, seat: int | None = None) -> View:
        """Return what a seat knows as a `View`, for our agents. The default is the seat to act."""
        return self.node.view(seat)

    def current_player(self) -> int:
        return self.node.player

    def is_terminal(self) -> bool:
        return self.node.player == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(self.node.chances)

    def returns(self) -> list[float]:
        return list(self.node.returns)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "HeartsState":
        """Return a random state that `player` cannot tell from this one, from `sample_worlds`."""
        rng = np.random.default_rng(int(sampler() * 2**53))
        return self.get_game().state_at(resampled(self.node, player, rng))

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.legal

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        tree = self.node.tree
        return tree.shuffle.name(action) if player == CHANCE else tree.rules.action_names[action]


class _Replay:
    """Stands in for the nodes on the way to one that is already made."""

    def __init__(self, goal: Node) -> None:
        players = [CHANCE] * len(goal.outcomes) + [move.seat for move in goal.moves]
        self._players = iter([*players, goal.player])
        self.player = next(self._players)

    def child(self, action: int) -> "_Replay":
        self.player = next(self._players)
        return self


def _reward_bound(rules: Rules) -> float:
    """No two scores of a deal differ by more."""
    cards = sum(abs(rules.points[card]) for card in rules.deck)
    if rules.pot != "none":
        return 2.0 * (cards + (rules.max_bid or 0))
    return float(cards + abs(rules.moon_value or 0) - rules.no_tricks_bonus * rules.players)


pyspiel.register_game(GAME_TYPE, HeartsGame)
