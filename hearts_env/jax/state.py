"""`State`: one table, as a pytree."""

from typing import NamedTuple

from jax import Array

from hearts_env.engine.backends.jax.storage import Stored


class State(NamedTuple):
    """One table, and what the last step did there. Under `vmap`, each array has one more axis.

    `scores`, `totals`, `moons` and `queens` are filled where `deal_ended`, and `winners` by the
    step that ends an episode. They are zero otherwise, as in a `StepResult`.
    """

    current_player: Array
    """The seat to act, or with `opponents` the learner's seat."""
    observation: Array
    """What that seat sees."""
    legal_action_mask: Array
    """Which actions it may take. None is legal once the game is over."""
    rewards: Array
    """What the last step paid each seat, in shape (players,)."""
    terminated: Array
    """Whether the episode has ended by its rules."""
    truncated: Array
    """Whether the match was cut off at the limit of 1,000 deals."""
    illegal: Array
    """Whether the last action was refused, which left the game as it was."""
    deal_ended: Array
    """Whether the last step scored a deal."""
    scores: Array
    """Each seat's score for that deal."""
    totals: Array
    """Each seat's total after that deal."""
    moons: Array
    """Whether each seat shot the moon."""
    queens: Array
    """The number of queens of spades that each seat took."""
    winners: Array
    """Whether each seat won the episode."""
    table: Stored
    """The engine's own state. It holds every hidden card, so never give it to an agent."""
