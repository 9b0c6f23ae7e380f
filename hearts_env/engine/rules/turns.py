"""One turn from start to end, and the other things that a back end does to a table."""

from hearts_env.cards import N_CARDS, count
from hearts_env.engine.dialect import anywhere, as_number, below, nth_bit, pick, when
from hearts_env.engine.rules.auction import bid, legal_bids, legal_names, name_suit
from hearts_env.engine.rules.dealing import (
    USUAL_FIRST_DEAL,
    begin_episode,
    deal_cards,
    deal_key,
    shuffle_deck,
)
from hearts_env.engine.rules.passing import pass_card
from hearts_env.engine.rules.rewards import StepResult, pay_tricks, report_deal
from hearts_env.engine.rules.scoring import MOON_CHOICES, choose_moon, score_deal
from hearts_env.engine.rules.tricks import list_plays, play_card
from hearts_env.engine.rules.widow import discard
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import (
    BID,
    DISCARD,
    MOON,
    NAME,
    OVER,
    PASS,
    PLAY,
    RUNNING,
    SCORED,
    SCORING,
    Bool,
    Int,
    Table,
)
from hearts_env.support.seeds import scramble

CARD_PHASES = 1 << PASS | 1 << DISCARD | 1 << PLAY

# Keeps a playout's random numbers apart from the shuffle's, which are numbered from 0.
_PLAYOUT_SALT = -1


def redeal(r: Spec, t: Table) -> None:
    """Start the current deal from the deck as it lies."""
    deal_cards(r, t)
    list_legal(r, t)


def refuses(r: Spec, t: Table, action: Int) -> Bool:
    """Whether a running table cannot take `action`, which may be any number at all."""
    legal, place = t.legal_cards, action
    if r.actions > N_CARDS:
        legal = pick(action < N_CARDS, legal, t.legal_calls)
        place = pick(action < N_CARDS, action, action - N_CARDS)
    allowed = ((place >> 6) == 0) & (((legal >> (place & 63)) & 1) == 1)
    return ~allowed & (t.phase != OVER)


def step(r: Spec, t: Table, result: StepResult) -> None:
    """Apply `t.action`, which is legal, and go on to the next decision."""
    act(r, t)
    for u in when(t, t.phase == SCORING):
        score_deal(r, u)
    if r.pays_by_trick:
        pay_tricks(r, t, result)
    for u in when(t, t.phase == SCORED):
        move_on(r, u, result)
    list_legal(r, t)


def play_out(r: Spec, t: Table, seed: int, result: StepResult) -> None:
    """Play uniformly random legal actions to the end of the deal."""
    luck = scramble(scramble(deal_key(t), _PLAYOUT_SALT), seed)
    turn = 0
    while anywhere(t.phase < SCORING):
        turn += 1
        t.action = pick(t.phase < SCORING, random_action(t, scramble(luck, turn)), t.action)
        act(r, t)
        for u in when(t, t.phase == SCORING):
            score_deal(r, u)
        list_legal(r, t)
    move_on(r, t, result)
    list_legal(r, t)


def random_action(t: Table, luck: Int) -> Int:
    """The legal action that a random word picks. A phase has cards or calls, never both."""
    legal = t.legal_cards | t.legal_calls
    return nth_bit(legal, below(luck, count(legal))) + N_CARDS * (t.legal_cards == 0)


def act(r: Spec, t: Table) -> None:
    phase = t.phase
    for u in when(t, phase == PLAY):
        play_card(r, u)
    if r.passing:
        for u in when(t, phase == PASS):
            pass_card(r, u)
    if r.auction:
        for u in when(t, phase == BID):
            bid(r, u)
        for u in when(t, phase == NAME):
            name_suit(r, u)
    if r.widow_exchange:
        for u in when(t, phase == DISCARD):
            discard(r, u)
    if r.moon_choose:
        for u in when(t, phase == MOON):
            choose_moon(r, u)


def move_on(r: Spec, t: Table, result: StepResult) -> None:
    """Report a scored deal, and deal the next one unless the table is to stay ended.

    A table that pauses stays as it was scored. Its next step without the pause takes no action,
    and moves on.
    """
    if r.pauses:
        result.deal_ended[t.index] = True
        return
    report_deal(r, t, result)
    ended = t.ending != RUNNING
    t.phase = OVER
    t.deal += as_number(~ended)
    if r.autoreset:
        for u in when(t, ended):
            begin_episode(r, u, USUAL_FIRST_DEAL)
    for u in when(t, t.ending == RUNNING):
        shuffle_deck(r, u)
        deal_cards(r, u)


def list_legal(r: Spec, t: Table) -> None:
    phase = t.phase
    # A pass or a discard may be any card in hand, and a play is then narrowed.
    t.legal_cards = t.hand[t.seat] * ((CARD_PHASES >> phase) & 1)
    for u in when(t, phase == PLAY):
        list_plays(r, u)
    if r.auction:
        t.legal_calls = pick(phase == BID, legal_bids(r, t), pick(phase == NAME, legal_names(r), 0))
    if r.moon_choose:
        t.legal_calls = pick(phase == MOON, MOON_CHOICES, 0)
