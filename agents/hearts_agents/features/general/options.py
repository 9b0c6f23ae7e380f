"""The description of one option: a card, a bid, a suit to name or a way to score a moon."""

from typing import Any

from hearts_agents.features.card_features import card_for
from hearts_agents.features.counting import beats, costs_like, follows_later, holding, worth
from hearts_agents.features.general.odds import describe_option_odds
from hearts_agents.features.general.order import place_of_suit
from hearts_agents.features.general.seats import in_a_match, is_partner, moon_outcome
from hearts_agents.features.general.table import key_card
from hearts_agents.features.moon_features import Moon, describe_moon_option
from hearts_agents.features.writing import amount, counts, flags, one_hot
from hearts_env.cards import ALL_TWOS, N_CARDS, N_RANKS, count
from hearts_env.compiled import BID, MOON, NAME, PLAY, append, as_number


def write_option(
    view: Any, out: Any, action: Any, suits: Any, noted: tuple[Moon, Any], c: Any
) -> None:
    card, (moon, odds) = card_for(view, action), noted
    start = card // N_RANKS * c.suit_size
    for entry in range(c.suit_size):
        append(out, suits[start + entry])
    _describe_card(view, out, card, c)
    _describe_play(view, out, card, c)
    describe_moon_option(view, out, card, moon)
    _describe_call(view, out, action - N_CARDS)
    describe_option_odds(view, out, card, odds, c)


def _describe_card(view: Any, out: Any, card: Any, c: Any) -> None:
    suit = card // N_RANKS
    this = 1 << (card - suit * N_RANKS)
    mine, unseen, key = (
        holding(view.hand, suit),
        holding(view.unseen, suit),
        key_card(view, suit, c),
    )
    lower, higher, given_away = this - 1, -(this << 1), holding(view.passed & ~view.gone, suit)
    below, above = count(unseen & lower), count(unseen & higher)
    one_hot(out, place_of_suit(view.hand, suit, view.penalty_suit, c), 4)
    amount(out, 12.0, card - suit * N_RANKS)
    counts(out, below, above, count(mine & lower), count(mine & higher))
    counts(out, count(given_away & lower) * 2, count(given_away & higher) * 2)
    flags(out, below == 0, below == 1, above == 0)
    flags(out, above == 1, (mine & lower) == 0, (mine & higher) == 0)
    flags(out, key == this, (key & lower) != 0, (holding(view.received, suit) & this) != 0)
    flags(out, (holding(view.rules.moon_cards, suit) & this) != 0)
    like = costs_like(view, suit, view.penalty_suit)
    amount(out, c.ordinary_cards / 4, worth(c.light, like, this))
    for cards in (this, unseen & lower):
        amount(out, c.ordinary_cards, worth(c.heavy, like, cards))
        amount(out, c.ordinary_cards, -worth(c.bonus, like, cards))


def _describe_play(view: Any, out: Any, card: Any, c: Any) -> None:
    rules, led, suit, this = view.rules, view.led_suit, card // N_RANKS, 1 << card
    followers = partner_wins = 0
    for seat in range(rules.players):
        winning = (view.trick[seat] == view.winning_card) & (view.winning_card >= 0)
        followers = followers + as_number(follows_later(view, seat))
        partner_wins = partner_wins + as_number(winning & is_partner(view, seat))
    playing, follows, wins = view.phase == PLAY, suit == led, (led >= 0) & beats(view, card)
    flags(out, ~playing, playing & (led < 0), wins)
    flags(out, follows & ~wins, (led >= 0) & ~follows, wins & (followers == 0))
    points = worth(c.total, costs_like(view, suit, view.penalty_suit), holding(this, suit))
    at_stake = points / c.ordinary_cards + view.stake / c.unit
    amount(out, 1.0, wins * at_stake)
    amount(out, 1.0, ~wins * partner_wins * at_stake)

    equals = (ALL_TWOS << card % N_RANKS if rules.cancel_rank else this) * rules.two_decks
    flags(out, (view.cancelling & this) != 0, (view.hand_twice & this) != 0)
    flags(out, (equals >> (view.winning_card & 63)) & 1 == 1)
    counts(out, count(equals & view.unseen), count(equals & view.unseen & ~(view.hand | view.gone)))


def _describe_call(view: Any, out: Any, call: Any) -> None:
    bids, chooses = view.phase == BID, view.phase == MOON
    flags(out, bids & (call == 0), bids & (call > 0), bids & (call == view.high_bid + 1))
    amount(out, 4.0, call * bids)
    ends, wins = moon_outcome(view, as_number(call == 1))
    decides = chooses & ends & in_a_match(view)
    flags(out, view.phase == NAME, chooses & (call == 1))
    flags(out, decides & wins, decides & ~wins)
