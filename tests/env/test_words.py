"""Rules as one would say them at a table."""

import pytest

from hearts_env import variant, variant_names
from hearts_env.game import rules_in_words


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("standard", {}, "each heart costs 1 point and QS costs 13 points."),
        ("standard", {}, "Take every heart and QS to shoot the moon"),
        ("standard", {}, "reaches 100 points. That player loses, and everyone else wins."),
        ("standard", {"deals": 1}, "or after 1 deal. That player, or else the highest total,"),
        ("standard", {"players": 5}, "We play without 2C and 2D."),
        ("standard", {"players": 5}, "Whoever holds 3C leads it"),
        ("standard", {"moon_cards": "QS AH"}, "Take AH and QS to shoot the moon"),
        ("standard", {"card_points": {"5H": 0}}, "5H costs 0 points"),
        ("omnibus", {}, "QS costs 10 points and TD takes 10 off your score."),
        ("pink-lady", {}, "QH and QS each cost 13 points."),
        ("spot", {}, "each heart costs its face value, up to 14 for the ace."),
        ("spot", {}, "do not play QS or a card that costs points"),
        ("four-round", {}, "The match ends after 4 deals. The lowest total wins."),
        ("auction", {}, "one player took all 13 cards of the penalty suit, nobody wins the pot"),
        ("auction", {}, "The same bidder names the suit again, free, until a pot is won."),
        ("auction", {}, "If nobody bids, hearts are the penalty suit"),
        ("sweepstakes", {"target": 100}, "when someone is down by 100 chips"),
        ("cancellation", {}, "two decks"),
    ],
)
def test_the_sentences_follow_the_options(name, options, said):
    assert said in " ".join(rules_in_words(variant(name, **options)))


@pytest.mark.parametrize("name", variant_names())
def test_every_variant_is_told_in_whole_sentences(name):
    sentences = rules_in_words(variant(name))
    assert all(each[0].isupper() and each.endswith(".") for each in sentences)
    assert any("moon" in each for each in sentences) == (variant(name).moon != "none")
