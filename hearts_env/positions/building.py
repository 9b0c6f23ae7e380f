"""A position's `View`: who sits where, the public play, and the seat's own cards."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hearts_env.cards import CARD_NAMES, card_mask, parse_cards
from hearts_env.engine.backends.choice import batch_type
from hearts_env.engine.spec import spec_of
from hearts_env.engine.state import MOON, NOBODY, PASS
from hearts_env.game.rules import CARDS_PASSED, MAX_DEALS, Rules
from hearts_env.positions import conflicts
from hearts_env.positions.facts import Facts
from hearts_env.positions.public_play import PublicPlay
from hearts_env.support.errors import HeartsError
from hearts_env.support.machine import usable_cores
from hearts_env.tables.memory import Memory
from hearts_env.tables.stored import restored_batch, stored_batch
from hearts_env.tables.view import View


def build_view(told: Facts, backend: str) -> View:
    conflicts.check_alone(told)
    from_seat_0, refusals = _played(told, told.rules, 0, 0), []
    for place, seats in _places(told, from_seat_0).items():
        try:
            view = _view_from(told, from_seat_0.view(), place, seats)
        except HeartsError as refusal:
            refusals.append(refusal)
        else:
            stored = stored_batch(view._batch)
            stored |= {"backend": batch_type(backend).name, "threads": usable_cores()}
            batch = restored_batch(stored, view.rules)
            return View(view.rules, view.seat, batch, memory=Memory.empty(batch))
    raise refusals[0] if refusals else _out_of_turn(told)


def _played(told: Facts, rules: Rules, deal: int, opener: int) -> PublicPlay:
    moves = told.plays
    if rules.auction and moves and moves[0] in CARD_NAMES:
        moves = ("no-bid",) * rules.players + moves
    known = told.discards if rules.widow == "exchange" else told.widow
    unseen = Counter(CARD_NAMES[card] for card in rules.deck) - Counter(known + moves + told.hand)
    face_down = parse_cards([*known, *unseen.elements()])
    play = PublicPlay(rules, deal, opener, _skips_the_auction(told), face_down)
    return play.follow(moves, len(told.discards))


def _skips_the_auction(told: Facts) -> bool:
    return told.bidder is not None or "".join(told.plays[:1]).startswith("name")


def _places(told: Facts, from_seat_0: PublicPlay) -> dict[int, list[int]]:
    """How far to the opener's left the seat to act may sit, and which seats it may then be.

    The moves settle that, except at a team's choice of moon. That choice falls to the partner with
    the highest seat number, so it depends on which seat opened.
    """
    rules, players = told.rules, told.rules.players
    at_a_teams_moon = rules.teams and from_seat_0["phase"] == MOON
    places: dict[int, list[int]] = {}
    for opener in range(players) if told.opener is None else [told.opener]:
        seat = (opener + from_seat_0["seat"]) % players
        if at_a_teams_moon:
            seat = _played(told, rules, 0, opener)["seat"]
        if told.seat in (None, seat):
            places.setdefault((seat - opener) % players, []).append(seat)
    return places


def _view_from(told: Facts, from_seat_0: View, place: int, seats: list[int]) -> View:
    """The view of the lowest of `seats` that fits, sitting `place` seats to the opener's left."""
    rules, offset = told.rules, _pass_offset(told, from_seat_0, place)
    if offset == 0 and not any(_offset(rules, deal) == 0 for deal in _deals(told)):
        rules = replace(rules, passing="none")
    passing = offset != 0 and len(told.passed) < CARDS_PASSED
    if passing and told.opener is not None:
        raise HeartsError("Nobody opens until the pass is over, so leave out the opener.")
    seat, deal = _seat_and_deal(told, rules, offset, None if passing else place, seats)

    play = _played(told, rules, deal, (seat - place) % rules.players)
    if passing:
        _open_the_pass(play, seat, len(told.passed))
    _fill_own_cards(play, told)
    _fill_score_sheet(play, told)
    view = play.view()
    conflicts.check_with_play(told, view, play)
    return view


def _deals(told: Facts) -> Sequence[int]:
    cycle = len(told.rules.pass_offsets) * told.rules.players
    return range(cycle) if told.deal is None else [told.deal]


def _offset(rules: Rules, deal: int) -> int:
    return rules.pass_offsets[deal % len(rules.pass_offsets)] % rules.players


def _pass_offset(told: Facts, view: View, place: int) -> int:
    """How many seats to the left the cards go."""
    rules, players = view.rules, view.rules.players
    named = {"left": 1, "right": players - 1, "across": players / 2, "nobody": 0}
    possible = [_offset(rules, deal) for deal in _deals(told)]
    if told.pass_to == "nobody" or (told.plays and not told.passed and not told.pass_to):
        offset = 0
    elif told.pass_to:
        if named[told.pass_to] not in possible:
            raise HeartsError(f"{_which_deals(told)} no pass {told.pass_to}. Check pass_to.")
        offset = int(named[told.pass_to])
    else:
        passed_to = (view.played[0] & card_mask(told.passed)).nonzero()[0] - place
        offset = next((n for n in possible if n and n in passed_to % players), possible[0])
    if not offset and (told.passed or told.received):
        raise HeartsError("This deal has no pass, so leave out the cards passed and received.")
    if offset and (told.plays or told.received) and len(told.passed) != CARDS_PASSED:
        raise HeartsError(f"passed must be {CARDS_PASSED} cards once the pass is over.")
    return offset


def _which_deals(told: Facts) -> str:
    return "These rules have" if told.deal is None else f"Deal {told.deal} has"


def _seat_and_deal(
    told: Facts, rules: Rules, offset: int, place: int | None, seats: list[int]
) -> tuple[int, int]:
    """The lowest that fit. `place` is None while the pass goes on."""
    for seat in sorted(seats):
        for deal in (deal for deal in _deals(told) if _offset(rules, deal) == offset):
            eldest = deal % rules.players if rules.first_lead == "eldest" else None
            opener = told.bidder if _skips_the_auction(told) else eldest
            if place is None or opener in (None, (seat - place) % rules.players):
                return seat, deal
    raise _out_of_turn(told)


def _out_of_turn(told: Facts) -> HeartsError:
    if told.seat is None:
        return HeartsError("No seat fits this deal and its opener. Leave one of them out.")
    return HeartsError(
        f"It is not seat {told.seat}'s turn after these plays, given who opens the deal. "
        "Check the plays, or leave out the seat."
    )


def _open_the_pass(play: PublicPlay, seat: int, chosen: int) -> None:
    batch = play.batch
    batch["phase"][0], batch["seat"][0], batch["leader"][0] = PASS, seat, NOBODY
    batch["hand_sizes"][0, :seat] -= CARDS_PASSED
    batch["hand_sizes"][0, seat] -= chosen


def _fill_own_cards(play: PublicPlay, told: Facts) -> None:
    seat = play["seat"]
    giver = (seat - play["pass_offset"]) % play.rules.players
    for field, place, cards in (
        ("hand", (0, seat), told.hand),
        ("passed", (0, giver), told.received),
        ("passed", (0, seat), told.passed),
        ("widow", 0, told.widow),
    ):
        twice = [card for card, copies in Counter(cards).items() if copies > 1]
        play.batch[field][place] = card_mask(cards)
        play.batch[f"{field}_twice"][place] = card_mask(twice)
    play.batch["drawn"][0, seat] = card_mask(told.drawn)


def _fill_score_sheet(play: PublicPlay, told: Facts) -> None:
    rules, batch = play.rules, play.batch
    batch["pot"][0] += told.pot
    if told.totals is not None:
        first = play["seat"] if told.seat is None else 0
        batch["totals"][0] = told.totals[-first:] + told.totals[:-first]
        usual = min(play["deal"], (rules.deals or MAX_DEALS) - 1)
        batch["deals_played"][0] = usual if told.deals_played is None else told.deals_played
        batch.set_spec(spec_of(rules, "match", "relative", "deal", False))
