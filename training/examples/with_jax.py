"""Self-play PPO in one file, wholly inside `jit`. It needs the extra `jax`, and optax.

python training/examples/with_jax.py
hearts tournament training/examples/with_jax.py:Player duck random
"""

import argparse
import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

import hearts_env
from hearts_arena import Tournament
from hearts_env.cards import N_CARDS, N_RANKS, QUEEN_OF_SPADES
from hearts_env.jax import State, make

SAVED = "runs/jax.safetensors"
TABLES = 256  # each plays one deal for an update
STEPS = 64  # in the longest deal: 12 cards passed and 52 played
MINIBATCHES, EPOCHS, WIDTH = 16, 1, 32
LEARNING_RATE, LAMBDA, CLIP, ENTROPY_BONUS = 4e-3, 0.8, 0.2, 0.01
REWARD_SCALE = 0.1

ENV = make("standard", pay="trick")
PARTS = ENV.encoding.slices(ENV.rules)
SUIT, RANK = np.divmod(np.arange(N_CARDS), N_RANKS)
POINTS = np.array(ENV.rules.points, np.float32)
# Entry [a, b] is 1 if card a is of the suit of card b, and lower.
LOWER = ((SUIT[:, None] == SUIT) & (RANK[:, None] < RANK)).astype(np.float32)

Weights = dict[str, Array]


class Inputs(NamedTuple):
    """What the network reads. There is a slot for each card that a hand can hold."""

    table: Array
    slots: Array
    cards: Array
    held: Array
    legal: Array


class Decision(NamedTuple):
    inputs: Inputs
    slot: Array
    log_probability: Array
    value: Array
    target: Array


def inputs_of(observation: Array, mask: Array) -> Inputs:
    part = {name: observation[where].astype(jnp.float32) for name, where in PARTS.items()}
    hand, trick = part["hand"], part["trick"].reshape(-1, N_CARDS).sum(0)
    unseen = 1 - hand - part["played"].reshape(-1, N_CARDS).sum(0)
    unseen_below, unseen_above = unseen @ LOWER, unseen @ LOWER.T
    follows, beaten = part["led_suit"][SUIT], trick @ LOWER.T > 0
    by_card = [
        *np.eye(4)[:, SUIT], RANK / 6, POINTS > 0, POINTS > 1, LOWER[QUEEN_OF_SPADES],
        unseen_below / 4, unseen_above / 4, unseen_below == 0, unseen_above == 0,
        hand @ LOWER / 3, hand @ LOWER.T / 3, follows * beaten, follows * ~beaten,
    ]  # fmt: skip
    queen = [each[QUEEN_OF_SPADES] for each in (hand, unseen, trick)]
    counts = [trick @ POINTS / 4, unseen @ POINTS / 13, hand.sum() / 6, *queen]
    flags = [part[name] for name in ("phase", "leader", "led_suit", "voids", "took_moon_card")]
    cards = jnp.nonzero(hand, size=N_RANKS)[0]
    held = jnp.arange(N_RANKS) < hand.sum()
    table = jnp.concatenate([jnp.stack(counts), *flags])
    return Inputs(table, jnp.stack(by_card, 1)[cards], cards, held, mask[cards] & held)


def initial_weights(key: Array) -> Weights:
    state = jax.eval_shape(ENV.init, key)
    inputs = jax.eval_shape(inputs_of, state.observation, state.legal_action_mask)
    shapes = {"table": (inputs.table.size, WIDTH), "card": (inputs.slots.shape[1], WIDTH)}
    shapes |= dict.fromkeys(("hand", "context", "mix"), (WIDTH, WIDTH))
    weights = {
        name: jax.random.normal(own, shape) / shape[0] ** 0.5
        for (name, shape), own in zip(shapes.items(), jax.random.split(key, 5), strict=True)
    }
    return weights | {name: jnp.zeros(WIDTH) for name in ("logit", "value")}


def network(weights: Weights, inputs: Inputs) -> tuple[Array, Array]:
    """The log-probability of each slot, and the value. Every card goes through the same layers."""
    table = inputs.table @ weights["table"]
    cards = jax.nn.relu(inputs.slots @ weights["card"] + table) * inputs.held[..., None]
    whole = jax.nn.relu(cards.mean(-2) @ weights["hand"] + table)
    cards = jax.nn.relu(cards @ weights["mix"] + whole @ weights["context"])
    logits = jnp.where(inputs.legal, cards @ weights["logit"], -1e9)
    return jax.nn.log_softmax(logits), whole @ weights["value"]


def one_deal(weights: Weights, key: Array) -> Decision:
    """The decisions of all four seats. After a deal without a pass, the last have no legal card."""

    def decide(state: State, key: Array) -> tuple[State, Any]:
        inputs = inputs_of(state.observation, state.legal_action_mask)
        log_policy, value = network(weights, inputs)
        slot = jax.random.categorical(key, log_policy)
        after = ENV.step(state, inputs.cards[slot])
        return after, (inputs, slot, log_policy[slot], value, state.current_player, after.rewards)

    def look_back(returns: Array, step: Any) -> tuple[Array, Array]:
        """Each seat's λ-return. Rewards come in other seats' turns too."""
        seat, rewards, value, running = step
        returns = returns + REWARD_SCALE * rewards
        blended = LAMBDA * returns[seat] + (1 - LAMBDA) * value * running
        return returns.at[seat].set(blended), returns[seat]

    keys = jax.random.split(key, STEPS + 1)
    _, (inputs, slots, logs, values, seats, rewards) = jax.lax.scan(
        decide, ENV.init(keys[0]), keys[1:]
    )
    steps = (seats, rewards, values, inputs.legal.any(1))
    _, targets = jax.lax.scan(look_back, jnp.zeros(ENV.num_players), steps, reverse=True)
    return Decision(inputs, slots, logs, values, targets)


def loss(weights: Weights, made: Decision) -> Array:
    log_policy, value = jax.vmap(partial(network, weights))(made.inputs)
    chosen = (log_policy * jax.nn.one_hot(made.slot, N_RANKS)).sum(1)
    ratio, advantage = jnp.exp(chosen - made.log_probability), made.target - made.value
    advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
    gain = jnp.minimum(ratio * advantage, ratio.clip(1 - CLIP, 1 + CLIP) * advantage)
    entropy = -(jnp.exp(log_policy) * log_policy).sum(1)
    losses = (value - made.target) ** 2 - gain - ENTROPY_BONUS * entropy
    return losses.mean(where=made.inputs.legal.any(1))


@partial(jax.jit, static_argnums=1)
def train(key: Array, updates: int) -> Weights:
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * EPOCHS * MINIBATCHES)
    optimizer = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(rate))

    def descend(learner: Any, minibatch: Decision) -> tuple[Any, None]:
        weights, moments = learner
        change, moments = optimizer.update(jax.grad(loss)(weights, minibatch), moments)
        return (optax.apply_updates(weights, change), moments), None

    def update(learner: Any, key: Array) -> tuple[Any, None]:
        made = jax.vmap(partial(one_deal, learner[0]))(jax.random.split(key, TABLES))
        # Deals are independent of each other, so they need no shuffling.
        minibatches = jax.tree.map(lambda x: x.reshape(MINIBATCHES, -1, *x.shape[2:]), made)
        for _ in range(EPOCHS):
            learner, _ = jax.lax.scan(descend, learner, minibatches)
        return learner, None

    keys = jax.random.split(key, updates + 1)
    weights = initial_weights(keys[0])
    return jax.lax.scan(update, (weights, optimizer.init(weights)), keys[1:])[0][0]


@jax.jit
@partial(jax.vmap, in_axes=(None, 0, 0))
def best_card(weights: Weights, observation: Array, mask: Array) -> Array:
    inputs = inputs_of(observation, mask)
    return inputs.cards[network(weights, inputs)[0].argmax()]


class Player(hearts_env.Agent):
    """The trained policy, for tournaments and as an opponent."""

    ROWS = 64  # Each new size of batch would be compiled anew.

    def __init__(self, path: str = SAVED) -> None:
        self.weights = load_file(path)

    def prepare(self, rules: hearts_env.Rules) -> None:
        if ENV.encoding.slices(rules) != PARTS or len(rules.action_names) != ENV.num_actions:
            raise hearts_env.AgentError("This network needs the standard game's observations.")

    def act(self, view: hearts_env.View, rng: np.random.Generator) -> NDArray[np.int64]:
        observations, masks = view.observe(), view.action_mask()
        rows = np.resize(np.arange(len(view)), (-(-len(view) // self.ROWS), self.ROWS))
        cards = [best_card(self.weights, observations[each], masks[each]) for each in rows]
        return np.array(cards, np.int64).reshape(-1)[: len(view)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--deals", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments, started = parser.parse_args(), time.perf_counter()
    updates = max(arguments.deals // TABLES, 1)
    Path(SAVED).parent.mkdir(exist_ok=True)
    print(f"Compiling, and then training for {updates * TABLES:,} deals.", flush=True)
    save_file(jax.device_get(train(jax.random.key(arguments.seed), updates)), SAVED)
    print(f"Saved {SAVED} after {time.perf_counter() - started:.0f} s.")
    print(Tournament([Player(), "duck"], deals=500).run())
