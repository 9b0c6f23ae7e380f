"""A pass or a discard is valued and reviewed as one choice of a set."""

from dataclasses import replace

import pytest

from hearts_agents.analysis import analyse, decisions_of, review
from hearts_arena import Tournament
from hearts_env import HeartsError, variant
from hearts_env.records import read_records

HAND = "hand 4C 9C JC QC AC 6D KD AD 3H JH KH TS QS"


def test_every_card_is_in_a_set_that_was_tried():
    analysis = analyse(HAND, "heuristic", worlds=64)
    assert {len(each.action.split()) for each in analysis.actions} == {3}
    for card in HAND.split()[1:]:
        assert analysis[card].cost == min(a.cost for a in analysis.actions if card in a.action)
    assert "QS" in analysis.best.action


def test_a_set_that_is_asked_for_is_tried_and_found_in_any_order():
    analysis = analyse(HAND, "heuristic", worlds=64, including="6d 3h 4c")
    assert analysis["3H 4C 6D"].action == "4C 6D 3H"
    assert analysis["3H 4C 6D"].cost > 0


@pytest.mark.parametrize(("cards", "why"), [("4C 6D 3H QS", "at most 3"), ("2C", "2C")])
def test_a_set_that_cannot_be_passed_is_refused(cards, why):
    with pytest.raises(HeartsError, match=why):
        analyse(HAND, "heuristic", worlds=2, including=cards)


def test_a_pass_that_is_under_way_needs_only_the_rest():
    analysis = analyse(HAND.replace(" QS", "; passed QS"), "heuristic", worlds=2)
    assert {len(each.action.split()) for each in analysis.actions} == {2}


def records_of(rules, folder):
    Tournament(["heuristic", "random"], rules=rules, deals=4, records=True).run(folder)
    return read_records(folder / "records.jsonl")


def test_the_order_of_a_pass_changes_nothing_in_its_review(tmp_path):
    record = next(records_of(variant("standard", passing="left"), tmp_path))
    deal = record.deals[0]
    turned = replace(deal, actions=[*deal.actions[2::-1], *deal.actions[3:]])
    verdicts = [
        review(decisions_of(each, 0)[0], "heuristic", worlds=16)
        for each in (record, replace(record, deals=[turned]))
    ]
    assert verdicts[0].analysis == verdicts[1].analysis
    assert verdicts[0].decision.action == verdicts[1].decision.action
    assert len(verdicts[0].best.split()) == 3


def test_a_discard_is_one_decision_too(tmp_path):
    record = next(records_of("heartsette", tmp_path))
    decisions = [each for seat in range(4) for each in decisions_of(record, seat)]
    (discard,) = [each for each in decisions if each.when == "discard"]
    verdict = review(discard, "heuristic", worlds=16)
    assert verdict.analysis[discard.action].action == discard.action
    assert len(discard.action.split()) == len(verdict.best.split()) == 3
