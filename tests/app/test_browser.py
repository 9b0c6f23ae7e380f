"""Playing, in a headless browser."""

import re
import threading

import pytest
from browsing import (
    PHONE,
    click,
    hand,
    in_both_browsers,
    overflowing,
    pass_three,
    play_the_deal,
    press,
    settled,
    survives_reload_and_back,
)
from playwright.sync_api import expect

from hearts_app.web.roster import Roster
from hearts_app.web.routes import play_app
from hearts_app.web.watched_table import WatchedTable
from hearts_env.records import read_records, verify

pytestmark = pytest.mark.slow


@in_both_browsers
def test_a_standard_deal_by_clicks_with_a_reload_a_refusal_and_a_hint(deal, tmp_path):
    page = deal("standard")
    expect(page.get_by_role("status")).to_have_text("Choose three cards to pass to the left.")
    pass_three(page)
    before = hand(page)
    click(page, page.locator(".hand .barred").first)
    expect(page.get_by_role("status")).to_contain_text("must follow suit")
    assert hand(page) == before
    for cards_left in range(13, 0, -1):
        assert len(before := hand(page)) == cards_left
        if cards_left == 8:
            page.reload()
            expect(page.locator(".hand .legal").first).to_be_visible()
            assert hand(page) == before
            page.keyboard.press("H")
            expect(page.locator(".hand .hinted")).to_be_focused()
            page.keyboard.press("Enter")
            settled(page)
        else:
            click(page, page.locator(".hand .legal").first)
    (record,) = read_records(next(tmp_path.iterdir()))
    assert page.locator(".sheet .total").all_inner_texts() == list(map(str, record.totals))
    press(page, "Next deal")
    expect(page.get_by_role("status")).to_contain_text("to the right")


def test_bidding_and_naming_the_suit_and_counting_chips_as_won(deal, tmp_path):
    page = deal("auction")
    expect(page.get_by_role("button", name="bid 26")).to_be_in_viewport()
    assert page.locator(".calls").evaluate("each => each.scrollWidth <= each.clientWidth")
    press(page, "bid 4")
    press(page, "name spades")
    expect(page.locator(".facts")).to_contain_text("Pot: 4 chips")
    expect(page.locator(".facts")).to_contain_text("Penalty suit: spades")
    play_the_deal(page)
    (record,) = read_records(next(tmp_path.iterdir()))
    shown = page.locator(".total").all_inner_texts()
    won = [int(each.replace("\N{MINUS SIGN}", "-")) for each in shown]
    assert won == [-total for total in record.totals] != [0] * 4
    expect(page.locator(".seat").first).to_contain_text(f"{shown[0]} chips")
    expect(page.locator(".news")).to_contain_text("the pot")


def test_taking_the_widow_and_discarding(deal):
    page = deal("heartsette")
    pass_three(page)
    highest = max(
        page.locator(".hand .legal").all(),
        key=lambda card: "23456789TJQKA".index(card.get_attribute("data-card")[0]),
    )
    click(page, highest)
    for cards, left in ((14, "3 cards"), (13, "2 more cards"), (12, "1 more card")):
        expect(page.get_by_role("status")).to_contain_text(f"Choose {left} to discard")
        assert len(hand(page)) == cards
        click(page, page.locator(".hand .legal").first)
    expect(page.get_by_role("status")).to_have_text("Your lead.")
    expect(page.locator(".facts li", has_text="Discarded").locator(".chip")).to_have_count(3)


def test_cancelled_cards_are_marked_and_the_page_fits_a_phone(deal):
    page = deal("cancellation")
    expect(page.locator(".facts")).to_contain_text("Two decks")
    assert len({round(tile.bounding_box()["height"]) for tile in page.locator(".seat").all()}) == 1
    page.set_viewport_size({"width": 360, "height": 740})
    click(page, page.locator(".hand .legal").first)
    last = page.locator(".panel", has_text="Last trick").first
    ranks = [chip.get_attribute("data-card")[0] for chip in last.locator(".chip").all()]
    assert last.locator(".cancelled").count() == sum(ranks.count(rank) > 1 for rank in ranks) > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_form_explains_rules_and_opponents_and_keeps_its_state(visit, untrained, tmp_path):
    page = visit(play_app(Roster([str(untrained)]), tmp_path))
    rungs = page.locator(".ladder strong")
    ladder = ["expert", "ppo-search", "ppo", "mc", "heuristic", "shooter", "duck", "random"]
    assert rungs.all_inner_texts()[:9] == [str(untrained), *ladder]
    page.get_by_label("Variant").select_option(label="domino")
    expect(page.locator(".setup")).to_contain_text(f"cannot play by these rules: {untrained}")
    assert str(untrained) not in page.get_by_label("Seat 1").inner_text() + rungs.first.inner_text()
    page.get_by_label("Seat 2").select_option(label="duck")
    page.get_by_text("Rule options").click()
    option = page.get_by_label("queen breaks hearts")
    expect(option).to_have_accessible_description("Playing queen of spades breaks hearts too.")
    option.select_option(label="yes")
    page.wait_for_url("**queen_breaks_hearts=true**")
    survives_reload_and_back(page)


@in_both_browsers
def test_a_match_goes_on_under_a_new_server_and_ends_with_a_verdict(deal, visit, tmp_path):
    page = deal("standard", options="deals=2")
    play_the_deal(page)
    totals = page.locator(".sheet .total").all_inner_texts()
    page = visit(play_app(Roster([]), tmp_path))
    page.get_by_role("link", name="Continue").click()
    expect(page.locator(".sheet .total")).to_have_text(totals)
    press(page, "Next deal")
    survives_reload_and_back(page)
    page.set_viewport_size(PHONE)
    assert overflowing(page) == []
    play_the_deal(page)
    (record,) = read_records(next(tmp_path.iterdir()))
    assert len(record.deals) == 2
    expect(page.locator(".verdict")).to_have_text(
        "You won!" if 0 in record.winners else "You lost."
    )
    expect(page.get_by_role("status")).to_contain_text(f"with {max(record.totals)}")
    scored = (sum(record.totals[1:]) / 3 - record.totals[0]) / 2
    shown = f"as scored{scored:+z.1f} ±".replace("-", "\N{MINUS SIGN}")
    expect(page.locator(".rating")).to_contain_text(shown)
    expect(page.locator(".rating")).to_contain_text("without the luck")


def test_a_partner_is_named_and_shares_the_score(deal):
    page = deal("partnership")
    expect(page.locator(".felt").get_by_text("partner")).to_have_count(1)
    expect(page.locator(".facts")).to_contain_text("your team: 0 pts")
    play_the_deal(page)
    expect(page.locator(".sheet tbody th")).to_have_text(["you and duck 2", "duck 1 and duck 3"])
    assert sum(map(int, page.locator(".sheet .total").all_inner_texts())) == 26


def test_dominos_draws_and_last_cards_are_told(deal):
    page, told = deal("domino"), []
    while page.locator(".hand .legal").count():
        click(page, page.locator(".hand .legal").first)
        told.append(page.locator(".news").inner_text())
    assert re.search(r"could not follow suit, and drew \d+ card", " ".join(told))
    assert "stayed in longest" in told[-1]


def test_a_certain_rest_is_played_out_on_request(deal, tmp_path):
    page = deal("standard", seed=7)
    pass_three(page)
    while hand(page) and not page.locator(".offer").count():
        click(page, page.locator(".hand .legal").last)
    assert len(hand(page)) > 1
    press(page, "Play out the rest")
    expect(page.get_by_role("status")).to_contain_text("The deal is over")
    assert verify(list(read_records(next(tmp_path.iterdir())))) == 1


def test_the_page_says_for_whom_it_waits(deal, monkeypatch):
    page, release, act = deal("standard"), threading.Event(), WatchedTable.act
    monkeypatch.setattr(WatchedTable, "act", lambda *both: (release.wait(), act(*both))[1])
    for place in range(3):
        click(page, page.locator(".hand .card").nth(place))
    try:
        page.get_by_role("button", name="Pass", exact=True).click()
        expect(page.get_by_text("Waiting for duck")).to_be_visible()
    finally:
        release.set()
    expect(settled(page).get_by_role("status")).to_contain_text("Your turn")
