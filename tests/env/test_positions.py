"""A position holds all that a seat knows and nothing more, and an impossible one is refused."""

import random
from dataclasses import replace

import numpy as np
import pytest

from hearts_env import HeartsError, Position, Tables, sample_worlds, variant, variant_names
from hearts_env.cards import CARD_NAMES, card_mask
from helpers import (
    DATA,
    ONE_OF_EACH_MECHANISM,
    Game,
    random_actions,
    random_rules,
    suit,
    whole_state,
)

HAND = "3C 9C 4D 8D JD 2H 7H KH 3S 8S QS KS"
HEARTSETTE = "3C 9C 4D 8D JD 2H 7H KH 3S 8S KS"
DOMINO = "2C 9C 4D KD 7H 3S"


def seen(rules="standard", **facts):
    return Position(rules, **facts).view()


def views(rules, seed, count):
    """Some decisions of a random match, and the first of each rare phase."""
    tables = Tables(rules, seed=seed, episode=("match", "deal")[seed % 3 == 2], backend="numpy")
    rng, met = np.random.default_rng(seed), {"play"}
    steps = rng.integers(90, size=count)
    for step in range(steps.max() + 1):
        view = tables.view()
        if step in steps or view.phase[0] not in met:
            met.add(view.phase[0])
            yield view
        tables.step(random_actions(tables, rng))


def assert_the_text_gives_it_back(view):
    line = str(Position.of(view))
    again = Position.parse(line).view()
    assert whole_state(again) == whole_state(view), line
    assert (again.rules, again.whole_match) == (view.rules, view.whole_match)
    assert "\n" not in line


def assert_its_worlds_are_legal(view, rng):
    def watch(worlds, mover, actions):
        assert mover.action_mask()[np.arange(len(mover)), actions].all()

    worlds = sample_worlds(view, 3, rng, watch=watch).view()
    for fact in ("seat", "phase", "hand", "passed", "legal_cards", "taken", "hand_sizes", "voids"):
        assert (getattr(worlds, fact) == getattr(view, fact)).all(), fact


@pytest.mark.parametrize("name", variant_names())
def test_the_text_of_a_view_gives_the_same_view(name):
    for view in views(name, variant_names().index(name), 2):
        assert_the_text_gives_it_back(view)


@pytest.mark.parametrize("seed", range(len(variant_names())))
def test_so_it_does_under_house_rules(seed):
    for view in views(random_rules(seed), seed, 1):
        assert_the_text_gives_it_back(view)


def test_so_it_does_for_the_choice_of_a_moon():
    game = Game("standard", "2C 3H", "AC AH", "3C 2H", moon="choose").play("2C AC 3C  AH 2H 3H")
    assert game.view().phase[0] == "moon"
    assert_the_text_gives_it_back(game.view())


def moon_choices(name, **options):
    """Tables that wait for a shooter's choice. With two moon cards, many deals end so."""
    rules = variant(name, moon="choose", moon_cards="QS 4H", **options)
    tables, rng = Tables(rules, 64, seed=0, backend="numpy"), np.random.default_rng(0)
    while (waiting := tables.view().in_phase("moon")).sum() < 8:
        tables.step(random_actions(tables, rng), where=~waiting)
    return tables.copy(np.flatnonzero(waiting))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("partnership", {}),
        ("partnership", {"passing": "none", "players": 6}),
        ("domino", {"passing": "left"}),
        ("domino", {"teams": 2}),
        ("domino", {"stock": "draw_after_trick", "players": 5}),
        ("heartsette", {"teams": 2}),
    ],
)
def test_a_choice_of_moon_has_a_position_and_worlds_for_every_seat(name, options, rng):
    tables = moon_choices(name, **options)
    for row in range(4):
        assert_the_text_gives_it_back(tables.view()[row])
    for seat in range(tables.rules.players):
        view = tables.view(seat)
        assert whole_state(sample_worlds(view, 1, rng).view(seat)) == whole_state(view)


def test_at_a_teams_moon_the_opener_tells_which_partner_made_which_plays():
    game = Game("partnership", "2C 3H", "AC AH", "3C 2H", "4C 4H", moon="choose")
    position = Position.of(game.play("2C AC 3C 4C  AH 2H 4H 3H").view())
    assert (position.seat, position.opener) == (1, 0)
    assert replace(position, seat=None, opener=2).view().seat[0] == 3
    assert replace(position, opener=None).view().played[0, 1] == card_mask("AC AH")


def test_the_opener_gives_the_seat():
    assert seen(hand=HAND, plays="2C AC 5C 4C  AS", opener=1).seat[0] == 3


def test_so_it_does_for_a_suit_that_is_named_without_an_auction(rng):
    tables = Tables("auction", 60, seed=0, episode="match", backend="numpy")
    for _ in range(57):
        tables.step(random_actions(tables, rng))
    row = np.flatnonzero(tables.view().in_phase("name") & (tables.view().bids.max(1) < 0))[0]
    for _ in range(3):
        assert_the_text_gives_it_back(tables.view()[row])
        tables.step(random_actions(tables, rng))


def test_stored_lines_still_read():
    for line in (DATA / "v2" / "positions.txt").read_text().splitlines():
        assert str(Position.of(Position.parse(line).view())) == line


def test_a_line_may_be_typed_loosely():
    loose = f"\ufeff Plays 2c,ac,5c,4c / a♠ ;; HAND {HAND.lower()};variant Standard\r\n"
    assert Position.parse(loose) == Position(hand=HAND, plays="2C AC 5C 4C AS")


@pytest.mark.parametrize("hand", ["S:KQ83 H:K72 D:J84 C:93", "KQ83.K72.J84.93"])
def test_a_hand_may_be_typed_by_suit(hand):
    assert Position.parse(f"hand {hand}; totals -1e1 0 0 1e1") == Position(
        hand=HAND, totals=[-10, 0, 0, 10]
    )


def test_plays_without_a_pass_mean_that_there_was_none():
    for name in ("standard", "greek"):
        view = seen(name, hand=HAND, plays="2C AC 5C 4C  AS")
        assert (view.seat[0], view.pass_offset[0], view.leader[0]) == (0, 0, 3)
        assert view.legal_cards[0] == card_mask("3S 8S QS KS")


def test_a_hand_alone_is_a_pass_or_else_a_first_lead():
    assert seen(hand=f"{HAND} 2C").phase[0] == "pass"
    assert seen(hand=HAND, passed="AS").passed[0] == card_mask("AS")
    assert seen(hand=f"{HAND} 2C", pass_to="nobody").legal_cards[0] == card_mask("2C")


@pytest.mark.parametrize(("passed", "offset"), [("AS", 3), ("2C", 2), ("AD", 1)])
def test_a_passed_card_that_is_played_shows_where_the_pass_went(passed, offset, rng):
    view = seen(hand=HAND, plays="2C AC 5C 4C  AS", passed=f"{passed} AH QH")
    assert view.pass_offset[0] == offset
    assert (sample_worlds(view, 9, rng).hands()[:, offset] & card_mask("AH")).all()


def test_totals_start_from_the_seat_unless_it_is_named():
    facts = {"hand": HEARTSETTE, "plays": "2C AC 5C 4C  AS", "totals": "10,20,30,40"}
    view = seen("heartsette", **facts)
    assert (view.seat[0], view.totals[0].tolist()) == (1, [40, 10, 20, 30])
    assert seen("heartsette", seat=1, **facts).totals[0].tolist() == [10, 20, 30, 40]


def test_calls_and_draws_are_written_among_the_plays():
    view = seen("auction", hand=f"{HAND} 2C", plays="no bid, bid 3, no-bid, Bid 5, name s, AD")
    assert (view.pot[0], view.penalty_suit[0], view.to_act[0] - view.bidder[0] & 3) == (5, 3, 1)
    assert seen("auction", hand=f"{HAND} 2C", plays="AD").bids.tolist() == [[0] * 4]
    view = seen("domino", hand=DOMINO, plays="5C +2 3C")
    assert (view.stock_size[0], view.hand_sizes.tolist()) == (26, [[6, 6, 5, 7]])


REFUSALS = [
    ("hand {hand}; plays 2C AC 9C 4C AS", "9C is in the hand and played, but the deck has only 1"),
    ("hand {hand}; plays 2C AC 2C", "2C is played 2 times"),
    ("hand {hand}; plays 2C", "hand must be 13 cards here, not 12"),
    ("hand {hand} 6C; plays 5C", "Whoever holds 2C.*played 5C.*the first lead must be 2C"),
    ("hand {hand} 6C; pass-to nobody", "Whoever holds 2C leads first, but seat 0 cannot"),
    ("hand {hand}; plays 2C AC 5D 4C AS", "held 3C.*played 5D.*holds clubs must follow suit"),
    ("hand {hand}; plays 2C 5D 5C AC 6C 7C 8C", "held 8C.*played 5D.*must follow suit"),
    ("hand {hand}; plays 2C AC 5C 4C 3H", "room.*played 3H.*not be led until they are broken"),
    ("hand {hand} 6C; plays 2C 3H", "room.*played 3H.*not be played on the first trick"),
    ("hand {hand}; plays 2C AC 5C 4C AS; passed 3C AH QH", "passes 3C to seat 1, so no other"),
    ("hand {hand}; plays 2C AC 5C 4C AS; passed AS AH QH; pass-to left", "passes AS to seat 1"),
    ("hand {hand} 6C; plays 2C; passed AS AH QH; received 3C 9C 5D", "5D is in received"),
    ("hand {hand} 6C; plays 2C; passed AS", "passed must be 3 cards"),
    ("hand {hand}; passed AS; deal 3", "This deal has no pass"),
    ("hand {hand} 6C; variant greek; pass-to left", "These rules have no pass left"),
    ("hand {hand} 6C; totals 0 0 0", "totals must be 4 numbers"),
    ("hand {hand} 6C; totals 0 0 100 0", "100 ends a match"),
    ("hand {hand} 6C; totals 0 0 1.5 0", "whole number"),
    ("variant partnership; hand {hand} 6C; totals 90 90 60 60", "totals must be equal"),
    ("hand {hand}; plays 2C AC 5C 4C AS; seat 0; opener 0", "not seat 0's turn"),
    ("hand {hand} 6C; opener 0", "Nobody opens until the pass is over"),
    ("hand {hand} 6C; seat 4", "seat must be from 0 to 3"),
    ("hand {hand} 6C; widow 2C", "widow has no meaning in standard"),
    ("hand {hand} 6C; plays bid-3", "Unknown move 'bid-3'"),
    ("hand {hand} 6C; plays 2C +1", "After 2C the next seat cannot draw"),
    ("hand {hand} 1C", "Unknown card '1C'"),
    ("hand {hand}; hnad 2C", "Did you mean 'hand'"),
    ("hand {hand}; hand 2C", "gives hand twice"),
    ("v2; hand {hand}", "format version 2"),
    ("options [1]; hand {hand}", "options must be a JSON dict"),
    ("options " + "[" * 4000, "options must be"),
    ("hand " + "2C " * 5000, "at most 10,000 characters"),
    ("variant heartsette; hand 2S", "2S is not in the deck"),
    ("variant heartsette; hand {heartsette}; plays AC 2C 5C 4C", "hand must be 14 cards"),
    ("variant heartsette; hand {heartsette}; plays AC 2C 5C 4C AS; seat 1; deal 3", "is not"),
    ("variant heartsette; hand {heartsette}; plays 2C AC 5C 4C AS; discards 5D", "must be 0"),
    ("variant heartsette; hand {heartsette} 6C; plays AH", "room.*played AH"),
    ("variant heartsette; hand {heartsette}; plays AH 3H 4H 5H 2C", "even with the widow.*AH"),
    ("variant domino; hand {domino}; plays 5C 3D", "3D is illegal.*draws until it can follow"),
    ("variant domino; hand 4D KD 7H 3S 4S 5S; plays 5C", "no clubs.*draws until"),
    ("variant domino; hand {domino} 3C; plays 5C +1", "2C 3C: seat 0 drew in trick 1"),
    ("variant domino; hand {domino}; plays 5C +40", "cannot draw 40"),
    ("variant domino; hand {domino}; plays +1 5C", "straight after a card"),
    ("variant auction; hand {hand} 6C; plays bid-3 bid-2", "above the highest so far, 3"),
    ("variant auction; hand {hand} 6C; plays bid-3 2C", "2C is illegal: a seat must bid"),
]


@pytest.mark.parametrize(("line", "message"), REFUSALS, ids=[each[1] for each in REFUSALS])
def test_an_impossible_position_is_refused_with_the_card_and_the_rule(line, message):
    line = line.format(hand=HAND, heartsette=HEARTSETTE, domino=DOMINO)
    with pytest.raises(HeartsError, match=message):
        Position.parse(line).view()


def test_a_card_that_every_other_seat_has_shown_to_lack_is_refused():
    hand = f"{suit('D', '6789')} {suit('S', '3456789')}"
    with pytest.raises(HeartsError, match=r"TS has not been played.*3D.*4D.*5D.*follow suit"):
        seen(hand=hand, plays="2C AC 3C 4C  2S 3D 4D 5D")


def test_a_finished_deal_and_a_waiting_seat_have_no_position():
    game = Game("standard", "2C 3H", "AC AH", "3C 2H").play("2C AC 3C  AH 2H")
    with pytest.raises(HeartsError, match="whose seat is to act"):
        Position.of(game.view(1))
    last = Position.of(game.view())
    with pytest.raises(HeartsError, match="The deal ends with 3H"):
        replace(last, hand=(), plays=[*last.plays, "3H"]).view()


def test_worlds_are_found_for_a_position_that_is_barely_possible(rng):
    """To lead the queen at first, the widow's taker held eleven of the hearts."""
    view = seen("heartsette", hand="3C 9C 4D 8D JD 2D 7D KD 3D 8S 9S", plays="QS 3S 4S 5S  2C")
    assert_its_worlds_are_legal(view, rng)


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_what_is_optional_may_be_left_out(name, rng):
    for view in views(name, 4, 3):
        left_out = {"seat": None, "deal": None, "received": (), "drawn": (), "widow": ()}
        bare = replace(Position.of(view), **left_out).view()
        assert (bare.action_mask() == view.action_mask()).all()
        assert_its_worlds_are_legal(bare, rng)


@pytest.mark.slow
def test_a_changed_position_is_refused_or_else_can_be_played(rng):
    chance, accepted, refused = random.Random(0), 0, 0
    for name in ONE_OF_EACH_MECHANISM:
        for position in map(Position.of, views(variant(name), 1, 8)):
            hand, plays = list(position.hand), list(position.plays)
            changed = chance.choice([hand, plays or hand])
            unseen = [card for card in CARD_NAMES if card not in hand + plays] or CARD_NAMES
            changed[chance.randrange(len(changed))] = chance.choice(unseen)
            try:
                view = replace(position, hand=hand, plays=plays, received=(), drawn=())
                view = view.view()
            except HeartsError:
                refused += 1
                continue
            assert_its_worlds_are_legal(view, rng)
            accepted += 1
    assert min(accepted, refused) >= 10
