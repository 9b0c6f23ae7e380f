"""Checkpoints as players. Those of the built-in architectures need no torch."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_agents.features import inputs
from hearts_agents.features.feature_sets import CARD_FEATURES, GENERAL_FEATURES, FeatureSet
from hearts_agents.features.writing import ONE
from hearts_agents.inference.checkpoints import Fitting, Weights
from hearts_agents.inference.layers import Layers
from hearts_agents.options import Ints, at_temperature
from hearts_env import Agent, AgentError, Rules, View
from hearts_env.cards import count
from hearts_env.compiled import Player, add_layer, anywhere, computed_once, each, part, vector
from hearts_env.support.checks import number
from hearts_env.tables import find_encoding

LINEAR, RECTIFIED = -np.inf, 0.0


class Policy(Fitting, Agent):
    """Plays the action with the highest logit."""

    cost = 10.0

    def __init__(self, weights: Weights, name: Path | str) -> None:
        self.trained_on(Rules(**weights.metadata["rules"]), name)
        self.fingerprint, self._layers = weights.fingerprint, dict(Layers.of(weights.content))
        Layers(self._layers).check_sizes(weights.metadata["network"]["settings"])

    @abstractmethod
    def ratings(self, view: View) -> NDArray[np.float64]:
        """(n, actions): logits, and -inf for what the policy does not choose among."""

    def probabilities(self, view: View) -> NDArray[np.float64]:
        """(n, actions): the policy at temperature 1."""
        logits = self.ratings(view)
        odds = np.exp(logits - logits.max(1, keepdims=True, initial=-1e30))
        return odds / odds.sum(1, keepdims=True).clip(1)


def _scoring(features: FeatureSet) -> Callable[[Any, Any, Any], None]:
    write_table, write_option = features.write_table, features.write_option

    def rate(view: Any, ratings: Any, c: Any) -> None:
        options, first = inputs.options_of(view)
        for place in each(options):
            ratings[first + place] = 0
        if not anywhere(count(options) > 1):
            return
        like, width, card_width = view.seat, c.width, len(c.summary_bias)
        table, suits = vector(like, c.table_size, np.int8), vector(like, 4 * c.suit_size, np.int8)
        noted = write_table(view, table, suits, vector(like, c.notes_size, np.int64), c)

        trunk, summary = vector(like, width, np.float32), vector(like, card_width, np.float32)
        add_layer(trunk, table, c.first, part(c.trunk_biases, 0, width), RECTIFIED)
        for layer in range(c.depth):
            matrix = part(c.residual, layer * width * width, width * width)
            add_layer(
                trunk, trunk, matrix, part(c.trunk_biases, (layer + 1) * width, width), RECTIFIED
            )
        add_layer(summary, trunk, c.summary, c.summary_bias, LINEAR)
        gate = vector(like, card_width, np.float32)
        if c.gated:
            add_layer(gate, trunk, c.gate, c.gate_bias, LINEAR)

        for place in each(options * (count(options) > 1)):
            option, score = vector(place, c.option_size, np.int8), vector(place, 1, np.float32)
            hidden = vector(place, card_width, np.float32)
            write_option(view, option, first + place, suits, noted, c)
            add_layer(hidden, option, c.option, summary, RECTIFIED)
            if c.gated:
                for unit in range(card_width):
                    hidden[unit] = hidden[unit] * gate[unit]
            for layer in range(c.card_depth):
                matrix = part(c.mix, layer * card_width * card_width, card_width * card_width)
                biases = part(c.mix_bias, layer * card_width, card_width)
                add_layer(hidden, hidden, matrix, biases, RECTIFIED)
            add_layer(score, hidden, c.score, c.score_bias, LINEAR)
            ratings[first + place] = score[0]

    return rate


class ScorerPolicy(Player, Policy):
    """`card-scorer`, compiled."""

    cost, compiled_cost = 10.0, 5.0
    features = CARD_FEATURES
    rate = staticmethod(_scoring(features))

    def __init__(self, weights: Weights, name: Path | str) -> None:
        super().__init__(weights, name)
        weights.check_encoding(self.features.encoding)
        layers, sizes = Layers(self._layers), self.features.constants(self._trained_on)
        trunk, option = layers.trunk(np.zeros(sizes["table_size"])), np.zeros(sizes["option_size"])
        hidden = layers.apply("summary", trunk) + layers.apply("option", option)
        if layers.gated:
            hidden = hidden * layers.apply("gate", trunk)
        for layer in layers.mixes():
            hidden = hidden + layers.apply(layer, hidden)
        layers.apply("score", hidden).item()

    @computed_once
    def constants(self, rules: Rules) -> dict[str, Any]:
        layers = Layers(self._layers)
        names, mixes = ["table.first", *layers.residuals()], layers.mixes()
        arrays = {
            "first": layers.matrix("table.first") / ONE,
            "residual": np.stack([*map(layers.matrix, names[1:])] or [np.zeros(1)]),
            "trunk_biases": np.stack([*map(layers.bias, names)]),
            "option": layers.matrix("option") / ONE,
            "gate": layers.matrix("gate") if layers.gated else np.zeros(1),
            "gate_bias": layers.bias("gate") + 1 if layers.gated else np.zeros(1),
            "mix": np.stack([*map(layers.matrix, mixes)]),
            "mix_bias": np.stack([*map(layers.bias, mixes)]),
            **{name: layers.matrix(name) for name in ("summary", "score")},
            **{f"{name}_bias": layers.bias(name) for name in ("summary", "score")},
        }
        sizes = {"depth": len(names) - 1, "width": len(layers.bias("table.first"))}
        sizes |= {"card_depth": len(mixes), "gated": layers.gated}
        narrow = {name: np.ascontiguousarray(each, np.float32) for name, each in arrays.items()}
        return self.features.constants(rules) | sizes | narrow


class GeneralPolicy(ScorerPolicy):
    """`rules-scorer`, compiled. It reads the rules, so it plays under any."""

    features = GENERAL_FEATURES
    rate = staticmethod(_scoring(features))

    def prepare(self, rules: Rules) -> None:
        pass


class PerceptronPolicy(Policy):
    """`mlp`. In float32 a logit's last bits would depend on the rest of the batch."""

    def __init__(self, weights: Weights, name: Path | str) -> None:
        super().__init__(weights, name)
        self._layers = {name: each.astype(np.float64) for name, each in self._layers.items()}
        self._encoding = find_encoding(
            weights.metadata["network"]["settings"].get("encoding", "default")
        )
        self.remembers = self._encoding.remembers
        weights.check_encoding({"name": self._encoding.name, "version": self._encoding.version})
        self._logits(np.zeros(self._encoding.size(self._trained_on))).reshape(
            len(self._trained_on.action_names)
        )

    def ratings(self, view: View) -> NDArray[np.float64]:
        return np.where(view.action_mask(), self._logits(view.observe(self._encoding)), -np.inf)

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        return self.ratings(view).argmax(1)

    def _logits(self, observations: NDArray[Any]) -> NDArray[np.float64]:
        layers = Layers(self._layers)
        return layers.apply("score", layers.trunk(np.arcsinh(observations, dtype=np.float64)))


class SampledPolicy(Agent):
    """Samples from a policy at a temperature above 0."""

    def __init__(self, policy: Policy, temperature: float) -> None:
        self.policy, self.temperature = policy, temperature
        self.cost, self.fingerprint = policy.cost, policy.fingerprint
        self.remembers = policy.remembers

    def prepare(self, rules: Rules) -> None:
        self.policy.prepare(rules)

    def probabilities(self, view: View) -> NDArray[np.float64]:
        return self.policy.probabilities(view)

    def chances(self, view: View) -> NDArray[np.float64]:
        return at_temperature(self.probabilities(view), self.temperature)

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        logits = self.policy.ratings(view)
        options = np.isfinite(logits)
        options &= options.sum(1, keepdims=True) > 1
        logits[options] += self.temperature * rng.gumbel(size=np.count_nonzero(options))
        return logits.argmax(1)


BUILT_IN: dict[str, type[Policy]] = {
    "card-scorer": ScorerPolicy,
    "rules-scorer": GeneralPolicy,
    "mlp": PerceptronPolicy,
}


def at_temperature_of(policy: Policy, temperature: float) -> Agent:
    temperature = number("temperature", temperature, 0, 100, AgentError)
    return SampledPolicy(policy, temperature) if temperature else policy
