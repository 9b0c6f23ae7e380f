import numpy as np
import pytest

from hearts_env import HeartsError, cards, variant
from hearts_env.cards import CardSet, card_mask, card_names, parse_card, parse_cards

EMOJI, TEXT = "\N{VARIATION SELECTOR-16}", "\N{VARIATION SELECTOR-15}"


def test_cards_are_read_as_people_type_them():
    queens = ["QS", " qs ", "SQ", "Q♠", "♠Q", f"Q♠{EMOJI}", f"♠{EMOJI}q", f"Q♠{TEXT}", "Q♤"]
    assert parse_cards(queens) == [cards.QUEEN_OF_SPADES] * len(queens)
    assert card_names(card_mask(f"♦{EMOJI}10, A❤{EMOJI} ♡2")) == ["TD", "2H", "AH"]


@pytest.mark.parametrize("typed", ["", "Q", "♠", "QQ", "♠♠", "1S", "S01", "Q♠S", 52, -1, True])
def test_anything_else_is_not_a_card(typed):
    with pytest.raises(HeartsError, match="Unknown card"):
        parse_card(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "S:AQ4 H:K72 D:- C:T653",
        "c: 10 6 5 3, d:, h: k 7 2, s: a q 4",
        "♠AQ4 ♥K72 ♦ ♣10653",
        f"♠{EMOJI} A Q 4  ♥{EMOJI} K 7 2  ♦{EMOJI} —  ♣{EMOJI} 10 6 5 3",
        "♠AQ4♥K72♣T653",
        "S : AQ4\nH : K72\nC : T653",
        "AQ4.K72..T653",
        "aq4.k72.-.10653",
        "SA QS s4 KH 7♥ 2h 10C 6C 5C 3C",
    ],
)
def test_a_hand_is_read_as_players_write_it(typed):
    assert sorted(parse_cards(typed)) == parse_cards("3C 5C 6C TC 2H 7H KH 4S QS AS")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("S:AQ4 H:K7x", "Unknown cards 'H:K7x'"),
        ("S:AQ 2H", "Unknown cards '2H'"),
        ("S:A-4", "Unknown cards 'S:A-4'"),
        ("Q ♠ 2 ♣", "Unknown card 'Q'"),
        ("S", "Unknown card 'S'"),
        ("2C QS.", "Unknown card 'QS.'"),
        ("AQ4.K72.J98", "not a PBN hand"),
        ("N:AQ4.K72.J98.T653", "not a PBN hand"),
    ],
)
def test_a_hand_that_could_be_misread_is_refused(typed, message):
    with pytest.raises(HeartsError, match=message):
        parse_cards(typed)


def test_actions_take_the_same_spellings():
    rules = variant("auction")
    typed = ["10c", "♣10", "Name ♠", "BID 10"]
    names = [rules.action_names[rules.parse_action(each)] for each in typed]
    assert names == ["TC", "TC", "name S", "bid 10"]


def test_a_card_set_is_a_set_of_names_and_an_integer():
    hand, hearts = CardSet("qs 2C AH 3H"), CardSet(cards.ALL_HEARTS)
    assert (list(hand), len(hand), repr(hand & hearts)) == (
        ["2C", "3H", "AH", "QS"],
        4,
        "CardSet('3H AH')",
    )
    assert ("q♠" in hand, 0 in hand, "KS" in hand) == (True, True, False)
    assert int(hand - hearts) == cards.QUEEN | 1
    assert len(hand | hearts) == 15
    assert hand == CardSet(np.int64(hand.mask)) == {"2C", "3H", "AH", "QS"}
    assert hash(hand) == hash(frozenset(hand))
    assert CardSet() < hand < CardSet(cards.ALL_CARDS)
    with pytest.raises(HeartsError, match="A mask of cards"):
        CardSet(-1)


def test_the_helpers_agree_with_plain_lists(rng):
    held = rng.random((200, 52)) < rng.random((200, 1)) ** 3
    held[0], held[1] = False, True
    lists = [np.flatnonzero(row).tolist() for row in held]
    masks = np.array([card_mask(each) for each in lists])
    assert (cards.unpack(masks) == held).all()
    assert cards.count(masks).tolist() == list(map(len, lists))
    assert cards.highest(masks).tolist() == [max(each, default=-1) for each in lists]
    assert cards.lowest(masks).tolist() == [min(each, default=-1) for each in lists]
    for mask, each in zip(masks.tolist(), lists, strict=True):
        assert (cards.count(mask), cards.highest(mask)) == (len(each), max(each, default=-1))


def test_the_named_masks():
    assert cards.bit(np.array([-1, 0, 51])).tolist() == [0, 1, 2**51]
    assert cards.suit_cards(np.arange(4)).tolist() == cards.SUIT_MASKS.tolist()
    assert card_names(cards.ALL_TWOS & ~cards.suit_cards(cards.HEARTS)) == ["2C", "2D", "2S"]
    assert card_names(card_mask("2C QS"), twice=cards.QUEEN) == ["2C", "QS", "QS"]
