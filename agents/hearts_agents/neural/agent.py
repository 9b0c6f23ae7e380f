"""A network as a player."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from hearts_agents.neural.choices import Choices
from hearts_agents.neural.networks import Network
from hearts_agents.options import Ints, Options, at_temperature
from hearts_env import Agent, AgentError, View
from hearts_env.compiled import Player
from hearts_env.support.checks import number

Flags = NDArray[np.bool_]


class Decision(NamedTuple):
    """An action for each row, and for the rows that had a real choice, how it was made."""

    actions: Ints
    rows: Ints
    choices: Choices | None = None
    chosen: Ints | None = None  # the place of the action among the row's options
    log_probability: NDArray[np.float64] | None = None


class NeuralAgent(Agent):
    """Plays a network's best action, or samples from its policy at a temperature above 0.

    The network computes in its own precision, or in `bfloat16`, under any autocast.
    """

    cost, bfloat16 = 10.0, False

    def __init__(self, network: Network, temperature: float = 0.0, bfloat16: bool = False) -> None:
        self.network, self.bfloat16, self.remembers = network, bfloat16, network.remembers
        self.temperature = number("temperature", temperature, 0, 100, AgentError)

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        return self.decide(view, rng).actions

    def probabilities(self, view: View) -> NDArray[np.float64]:
        """(n, actions): the policy at temperature 1."""
        candidates = self.network.candidates(view)
        choices, probabilities = self.network.choices(view, candidates), np.zeros(candidates.shape)
        log_policy = _log_softmax(self.logits(view, candidates, choices), candidates.sum(1))
        probabilities[candidates] = np.exp(log_policy)
        return probabilities

    def chances(self, view: View) -> NDArray[np.float64]:
        return at_temperature(self.probabilities(view), self.temperature)

    def decide(
        self,
        view: View,
        rng: np.random.Generator,
        choose: Callable[[NDArray[np.float64], np.random.Generator], Ints] | None = None,
    ) -> Decision:
        """Forced moves never reach the network.

        `choose(log_policy, rng)` replaces sampling at the agent's temperature. It is given a row
        for each real decision, padded with -inf, and returns the place of an option in each.
        """
        candidates = self.network.candidates(view)
        actions, sizes = candidates.argmax(1), candidates.view(np.uint8).sum(1, dtype=np.uint8)
        rows = np.flatnonzero(sizes > 1)
        if not len(rows):
            return Decision(actions, rows)
        if len(rows) < len(view):
            view, candidates = view[rows], candidates[rows]
        choices, sizes = self.network.choices(view, candidates), sizes[rows].astype(np.int64)
        log_policy = preference = _log_softmax(self.logits(view, candidates, choices), sizes)
        if self.temperature and not choose:
            preference = log_policy + self.temperature * rng.gumbel(size=len(log_policy))
        padded = np.full((len(rows), sizes.max()), -np.inf)
        padded[np.arange(padded.shape[1]) < sizes[:, None]] = preference
        chosen = np.asarray(choose(padded, rng)) if choose else padded.argmax(1)
        if chosen.shape != sizes.shape or ((chosen < 0) | (chosen >= sizes)).any():
            raise AgentError("choose must give the place of one of each row's options.")
        options = sizes.cumsum() - sizes + chosen
        actions[rows] = Options.of(candidates).action[options]
        return Decision(actions, rows, choices, chosen, log_policy[options])

    @torch.no_grad()
    def logits(self, view: View, candidates: Flags, choices: Choices) -> NDArray[np.float64]:
        """(m,): for each candidate."""
        device = choices.table.device.type
        with torch.autocast(device, torch.bfloat16, self.bfloat16, cache_enabled=False):
            return self.network(choices).cpu().double().numpy()


class CompiledSampler(NeuralAgent):
    """Samples from a network whose logits come from its compiled player."""

    def __init__(self, network: Network, player: Player) -> None:
        super().__init__(network, temperature=1)
        self.player = player

    def logits(self, view: View, candidates: Flags, choices: Choices) -> NDArray[np.float64]:
        return self.player.ratings(view)[candidates]


def _log_softmax(logits: NDArray[np.float64], sizes: Ints) -> NDArray[np.float64]:
    """Within each run of `sizes` logits."""
    sizes = sizes[sizes > 0]
    starts = sizes.cumsum() - sizes
    shifted = logits - np.maximum.reduceat(logits, starts).repeat(sizes)
    return shifted - np.log(np.add.reduceat(np.exp(shifted), starts)).repeat(sizes)
