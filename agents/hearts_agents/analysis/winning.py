"""The chance of winning a match from its totals, by playing out the score sheet.

Every future is added to the totals until the match ends. The chance is the share that a seat wins.
"""

import numpy as np
from numpy.typing import ArrayLike

from hearts_agents.options import Floats, Ints
from hearts_agents.search.futures import DEALS_IN_A_RUN, Futures, futures
from hearts_env import HeartsError, Rules, variant
from hearts_env.game import MAX_DEALS
from hearts_env.support.checks import whole_number
from hearts_env.tables import check_partners, match_winners

A_FEW = 16
MATCHES_AT_ONCE = 2**18


def winning_chances(
    rules: Rules | str,
    totals: ArrayLike,
    deals_played: int = 0,
    pot: ArrayLike = 0,
    luck: ArrayLike | None = None,
) -> Floats:
    """Return each seat's chance of being among the winners, before a deal between equal players.

    `totals` and the result have shape (..., players), and `pot` and `luck` have shape (...). To
    average over many totals, give a whole number for each as `luck`. It picks a few of the
    simulated futures, which gives a quick and unbiased estimate.

    >>> from hearts_agents.analysis import winning_chances
    >>> from hearts_env import variant
    >>> winning_chances(variant("standard"), [40, 95, 62, 77]).round(1).tolist()
    [1.0, 0.2, 0.9, 0.8]
    """
    rules, given = variant(rules), np.asarray(totals)
    if given.shape[-1:] != (rules.players,) or given.dtype.kind not in "iu" or not given.size:
        raise HeartsError(f"totals must be whole numbers, in the shape (..., {rules.players}).")
    check_partners(rules, given)
    longest = min(rules.deals or MAX_DEALS, MAX_DEALS)
    deals_left = max(longest - whole_number("deals_played", deals_played, 0, MAX_DEALS), 0)
    sheets, shape = given.reshape(-1, rules.players).astype(np.int64), (*given.shape[:-1], 1)
    pots = np.broadcast_to(np.asarray(pot)[..., None], shape).reshape(-1, 1)
    lasting = _long_enough_futures(rules, sheets, deals_left)
    count = len(lasting.sums)
    if luck is None:
        chosen = np.broadcast_to(np.arange(count), (len(sheets), count))
    else:
        first = np.broadcast_to(np.asarray(luck)[..., None], shape).reshape(-1, 1) * A_FEW
        chosen = (first + np.arange(A_FEW)) % count

    chances, at_once = np.zeros(sheets.shape), MATCHES_AT_ONCE // chosen.shape[1]
    for part in (slice(start, start + at_once) for start in range(0, len(sheets), at_once)):
        deals = _deals_to_target(rules, lasting, sheets[part], chosen[part]).clip(max=deals_left)
        final = sheets[part, None] + lasting.sums[chosen[part], deals]
        if pots.any():
            waiting = (pots[part] * (deals > 0))[:, :, None]
            final -= (waiting * lasting.pot_shares[chosen[part]]).astype(np.int64)
        chances[part] = match_winners(rules, final).mean(1)
    return chances.reshape(given.shape)


def _long_enough_futures(rules: Rules, totals: Ints, deals_left: int) -> Futures:
    """Long enough for every match to end."""
    deals, needed = DEALS_IN_A_RUN, (rules.target or np.inf) - totals.min(initial=0)
    while deals < deals_left and futures(rules, deals).peaks[:, :, -1].max(0).min() < needed:
        deals *= 2
    return futures(rules, deals)


def _deals_to_target(rules: Rules, lasting: Futures, totals: Ints, chosen: Ints) -> Ints:
    """Like `chosen`, (sheets, futures): how many deals are played until a seat is at the target."""
    _, count, steps = lasting.peaks.shape
    deals = np.full(chosen.shape, steps - 1)
    for seat, peaks in enumerate(lasting.peaks if rules.target else ()):
        needs, need_of = np.unique((rules.target or 0) - totals[:, seat], return_inverse=True)
        # Each step of a future falls short of the needs from some place on. Count those steps.
        places = needs.searchsorted(peaks, "right") * count + np.arange(count)[:, None]
        short = np.bincount(places.reshape(-1), minlength=(len(needs) + 1) * count)
        deals = np.minimum(deals, short.reshape(-1, count).cumsum(0)[need_of[:, None], chosen])
    return deals
