"""A club player. It weighs what a card may cost now against what it would cost to keep."""

from typing import Any, NamedTuple

import numpy as np

from hearts_agents.features.counting import (
    Standing,
    beats,
    follows_later,
    standing,
    worth,
    worth_tables,
    worth_unseen,
)
from hearts_agents.features.partners import on_one_team, partner_takes, team_moon_progress
from hearts_env import Rules
from hearts_env.cards import N_CARDS, N_RANKS, bit, count, highest, lowest, suit_cards
from hearts_env.compiled import (
    DISCARD,
    NAME,
    PLAY,
    Player,
    anywhere,
    as_number,
    computed_once,
    each,
    pick,
    total,
    vector,
)

# The rules of thumb. Costs are in ordinary penalty cards.
LOW_CARD = 0.75  # keeping any card that is not the lowest out
HIGH_CARD = 0.7  # keeping a card that will win a trick
POINTS_AT_LARGE = 0.06  # ... for each point that is still out
PENALTIES_UNDER = 1.0  # ... in a suit whose cards cost points
HEAVY_UNDER = 0.3  # ... above a heavy card that is still out, for each of its points
OWN_HEAVY = 0.3  # keeping a heavy card, for each of its points
GUARDED = 0.7  # the share of a card's risk that is left with one more card below it
VOID = 0.7  # the gain from emptying a suit
GIVE_AWAY = 0.4  # the gain from each point that another seat takes
KEEP_BONUS = 0.7  # how much of a bonus its holder, or a higher card, can hope for
SMOKE_OUT = 0.08  # leading below a heavy card, for each of its points
ON_LEAD = 0.7  # having to lead the next trick
OVERTAKES = 0.12  # the chance that a seat that could duck takes the trick anyway
DUMPS = 1.8  # how readily a void seat throws its points
MOON_ALARM = 0.5  # a shooter's progress at which to start stopping it
STOP_MOON = 7.0  # the gain from stopping one, for each unit of progress
KEEP_STOPPERS = 1.2  # how much of a high card's risk then turns into worth
BID_SHARE = 0.25  # of the risk that naming the suit saves, how much to bid
RISK_STEPS = 1024  # the risks of guarded cards are added in whole steps of this fraction


class Outlook(NamedTuple):
    """What is the same for every card in hand."""

    heavy_out: Any
    light_out: Any
    followers: Any
    void_followers: Any  # four bits for each suit
    holds: Any  # the chance that a seat holds a given unseen card
    lacks: Any  # by number of such cards: the chance that it holds none


def rate_like_a_club_player(view: Any, ratings: Any, c: Any) -> None:
    """How much each card gains by being passed, discarded or played now."""
    lacks, risks = vector(view.seat, N_RANKS, np.float64), vector(view.seat, N_CARDS, np.float64)
    outlook = _outlook(view, lacks, c)
    at_large, steps = outlook.heavy_out + outlook.light_out, vector(view.seat, N_CARDS, np.int64)
    in_led_suit = view.hand & suit_cards(view.led_suit & 3)
    for card in each(pick((view.led_suit >= 0) & (in_led_suit != 0), in_led_suit, view.hand)):
        risks[card] = _risk(standing(view, card, view.penalty_suit), at_large, c)
        steps[card] = as_number(risks[card] * RISK_STEPS)

    progress, shooters_card = team_moon_progress(view) if view.rules.teams else _moon_progress(view)
    partners_share = partner_takes(view) if view.rules.teams else 0.0
    for card in each(view.legal_cards):
        s = standing(view, card, view.penalty_suit)
        guarding = total(steps, view.hand & suit_cards(s.suit) & -(2 << card)) / RISK_STEPS
        relief, value = (
            _risk_shed_with_card(view, s, risks[card], guarding, c),
            worth(c.total, s.costs_like, s.bit),
        )
        rating = pick(view.phase == DISCARD, relief - value, relief)
        if anywhere(view.phase == PLAY):
            wins, points = _trick_outlook(view, s, outlook, c)
            play = relief - wins * (points + value + ON_LEAD) + (1 - wins) * GIVE_AWAY * value
            if view.rules.teams:
                play = play - (1 - wins) * partners_share * (points + (1 + GIVE_AWAY) * value)
            play = play + _worth_of_smoking_out(s, c) * (view.led_suit < 0)
            if anywhere(progress >= MOON_ALARM):
                gain = _against_a_moon(view, s, progress, shooters_card, wins, relief, c)
                play = play + gain * (progress >= MOON_ALARM)
            rating = pick(view.phase == PLAY, play, rating)
        ratings[card] = rating

    if (view.rules.auction or view.rules.moon_choose) and anywhere(view.legal_calls != 0):
        chosen = _bid_or_name(view, c) if view.rules.auction else _choose_moon(view)
        for call in each(view.legal_calls):
            ratings[N_CARDS + call] = -abs(call - chosen)


class HeuristicAgent(Player):
    """A club player: makes voids, counts cards, smokes out the queen and stops moons."""

    cost = 5.0
    rate = staticmethod(rate_like_a_club_player)

    @computed_once
    def constants(self, rules: Rules) -> dict[str, Any]:
        return worth_tables(rules) | {"guarded": GUARDED ** np.arange(N_RANKS)}


def _outlook(view: Any, lacks: Any, c: Any) -> Outlook:
    followers = void_followers = 0
    for seat in range(view.rules.players):
        later, voids = as_number(follows_later(view, seat)), view.voids[seat]
        spread = (voids & 1) | (voids & 2) << 3 | (voids & 4) << 6 | (voids & 8) << 9
        followers, void_followers = followers + later, void_followers + later * spread
    holds = np.minimum(count(view.hand) / np.maximum(count(view.unseen), 1), 0.99)
    lacks[0] = 1
    for cards in range(1, N_RANKS):
        lacks[cards] = lacks[cards - 1] * (1 - holds)
    heavy, light = (
        worth_unseen(view, c.heavy, view.penalty_suit),
        worth_unseen(view, c.light, view.penalty_suit),
    )
    return Outlook(heavy, light, followers, void_followers, holds, lacks)


def _risk(s: Standing, at_large: Any, c: Any) -> Any:
    """What a card will cost if it is kept."""
    out = s.lower + s.higher
    height = s.lower / np.maximum(out, 1)
    penalties = worth(c.light, s.costs_like, s.unseen | s.bit) / (out + 1)
    winning = HIGH_CARD + POINTS_AT_LARGE * at_large + PENALTIES_UNDER * penalties
    risk = height * height * winning + LOW_CARD * np.sqrt(height)
    risk = risk + HEAVY_UNDER * worth(c.heavy, s.costs_like, s.unseen_below)
    return (risk + OWN_HEAVY * worth(c.heavy, s.costs_like, s.bit)) * c.guarded[s.guards]


def _risk_shed_with_card(view: Any, s: Standing, risk: Any, guarding: Any, c: Any) -> Any:
    """The risk that goes with a card, less that of the cards it was guarding."""
    hope = worth(c.bonus, s.costs_like, s.unseen_below) / (4 + 4 * s.higher)
    hope = hope + worth(c.bonus, s.costs_like, s.bit)
    # With a stock to draw from, a void only brings more cards.
    void = ((view.stock_size == 0) & (s.unseen != 0)) * VOID / s.length
    return risk - guarding * (1 / GUARDED - 1) + void + KEEP_BONUS * hope


def _trick_outlook(view: Any, s: Standing, o: Outlook, c: Any) -> tuple[Any, Any]:
    """The chance that a card takes this trick, and the others' points that it would then take."""
    void = (o.void_followers >> 4 * s.suit) & 15
    may_follow, cannot_duck, none_higher = o.followers - void, o.lacks[s.lower], o.lacks[s.higher]
    held = np.minimum(o.holds * may_follow, 1.0)

    overtakes = (1 - none_higher) * (cannot_duck + (1 - cannot_duck) * OVERTAKES)
    wins = beats(view, s.card) * pick((s.lower == 0) & (s.higher > 0), 1 - held, 1.0)
    for follower in range(view.rules.players - 1):
        wins = wins * pick(follower < may_follow, 1 - overtakes, 1.0)

    light_under = worth(c.light, s.costs_like, s.unseen_below) / np.maximum(s.lower, 1)
    under = worth(c.heavy, s.costs_like, s.unseen_below) * held
    under = under + may_follow * (1 - cannot_duck) * light_under
    may_throw = (view.tricks_done > 0) | view.rules.points_on_first_trick
    if view.rules.stock_draw_to_follow:
        may_throw = may_throw & (view.stock_size == 0)
    throwers = (void + may_follow * cannot_duck * none_higher) * may_throw
    heavy = o.holds * (o.heavy_out - worth(c.heavy, s.costs_like, s.unseen))
    light = o.holds * (o.light_out - worth(c.light, s.costs_like, s.unseen))
    return wins, view.stake / c.unit + under + DUMPS * throwers * (heavy + np.minimum(light, 1.0))


def _worth_of_smoking_out(s: Standing, c: Any) -> Any:
    exposed = worth(c.heavy, s.costs_like, (s.unseen & (bit(highest(s.mine)) - 1)) | s.mine) > 0
    return pick(exposed, 0.0, SMOKE_OUT * worth(c.heavy, s.costs_like, s.unseen_above))


def _moon_progress(view: Any) -> tuple[Any, Any]:
    """Of another seat with every moon card so far: its shares of them and of the tricks, and its
    card in this trick."""
    rules, shooter = view.rules, lowest(view.moon_takers)
    alone = (count(view.moon_takers) == 1) & (shooter != view.seat)
    cards = count(view.taken[shooter] & rules.moon_cards) / max(count(rules.moon_cards), 1)
    tricks = view.tricks[shooter] / (rules.deck_size / rules.players)
    return alone * np.float32(cards + tricks), view.trick[shooter]


def _against_a_moon(
    view: Any, s: Standing, progress: Any, shooters_card: Any, wins: Any, relief: Any, c: Any
) -> Any:
    """Against a likely shooter: take a cheap point, give it none, and keep the stoppers."""
    is_moon_card = (view.rules.moon_cards & bit(s.card)) != 0
    has_points = is_moon_card | moon_at_stake(view)
    shooter_beaten = (shooters_card >= 0) & (shooters_card != view.winning_card)
    stops = pick(beats(view, s.card), wins * has_points, is_moon_card & shooter_beaten)
    is_light = worth(c.heavy, s.costs_like, s.bit) <= 0
    return STOP_MOON * progress * stops - KEEP_STOPPERS * relief * (1 - stops) * is_light


def moon_at_stake(view: Any) -> Any:
    return ((view.trick_cards | view.waiting) & view.rules.moon_cards) != 0


def _bid_or_name(view: Any, c: Any) -> Any:
    """Name the safest suit, and bid as little as will do while that is worth its price."""
    risks, least, safest = vector(view.seat, N_CARDS, np.float64), np.inf, 0
    for card in each(view.hand):
        suit = card // N_RANKS
        at_large = worth_unseen(view, c.heavy, suit) + worth_unseen(view, c.light, suit)
        risks[card] = _risk(standing(view, card, suit), at_large, c)
    for suit in range(4):
        risk = total(risks, view.hand & suit_cards(suit))
        least, safest = np.minimum(risk, least), pick(risk < least, suit, safest)
    price = BID_SHARE * (total(risks, view.hand) / 4 - least) * (1 + view.pot / 13)
    needed, most = view.high_bid + 1, view.rules.max_bid
    chips = needed * ((needed <= price) & (needed <= most))
    return pick(view.phase == NAME, most + 1 + safest, chips)


def _choose_moon(view: Any) -> Any:
    """Add the moon, unless that would end the match with another seat still lower."""
    rules, own = view.rules, view.totals[view.seat]
    least = most = own
    for seat in range(rules.players):
        spared = on_one_team(view, seat, view.seat) if rules.teams else seat == view.seat
        added = view.totals[seat] + rules.moon_value * ~spared
        least, most = np.minimum(least, added), np.maximum(most, added)
    return as_number((most >= rules.target) & (rules.target > 0) & (own > least))
