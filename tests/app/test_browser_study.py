"""The review and the position page, in a headless browser."""

import json
import re
import threading

import pytest
from browsing import (
    PHONE,
    cards,
    hand,
    in_both_browsers,
    overflowing,
    play_the_deal,
    settled,
    survives_reload_and_back,
    worked_out,
)
from playwright.sync_api import expect

from hearts_agents.analysis import analyse, decisions_of, review
from hearts_app.web import study
from hearts_app.web.archive import Archive
from hearts_app.web.roster import Roster
from hearts_app.web.routes import play_app, replay_app
from hearts_arena import Tournament
from hearts_env import Position
from hearts_env.cards import CARD_NAMES, card_names, parse_cards
from hearts_env.records import read_records
from helpers import DATA

pytestmark = pytest.mark.slow

HELD = "3C 9C 4D 8D JD 2H 7H KH 3S 8S QS KS"


@in_both_browsers
def test_a_game_is_played_reviewed_and_played_on_from_its_worst_move(deal, tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.DISABLE_JIT", False)  # for the engine's rollouts
    page = deal("standard", seed=2)
    play_the_deal(page)
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".strip button")).to_have_count(14)
    (record,) = read_records(next(tmp_path.iterdir()))
    worst = max(map(review, decisions_of(record, 0)), key=lambda verdict: verdict.cost)
    held = card_names(worst.decision.view.hand[0])

    entry = worked_out(page).locator(".worst button").first
    assert cards(entry) == f"{worst.decision.action} {worst.best}".split()
    entry.click()
    expect(page.get_by_role("status")).to_contain_text(f"cost {worst.cost:.1f} points")
    assert hand(page) == held
    shown = " ".join(cards(page.locator(".values")))
    assert shown == " ".join(each.action for each in worst.analysis.actions)
    expect(page.locator(".curve polyline")).to_have_count(4)
    page.get_by_label("Where are the unseen cards?").check()
    assert cards(worked_out(page).locator(".beliefs")) == card_names(worst.decision.view.unseen[0])
    survives_reload_and_back(page)
    page.set_viewport_size(PHONE)
    assert overflowing(page) == []

    page.get_by_role("button", name="Play on from here").click()
    expect(page.locator(".hand .legal").first).to_be_visible()
    assert hand(settled(page)) == held
    play_the_deal(page)
    expect(page.get_by_role("link", name="Review")).to_be_visible()
    first, second = (next(read_records(file)).deals[0] for file in tmp_path.iterdir())
    assert (first.deck, first.actions[: worst.decision.move]) == (
        second.deck,
        second.actions[: worst.decision.move],
    )


def test_moves_made_before_playing_on_are_not_blamed_on_the_person(visit, hearts, tmp_path):
    Tournament(["duck", "random"], deals=1, records=True).run(tmp_path, workers=1)
    decisions = decisions_of(next(read_records(tmp_path / "records.jsonl")), 0)
    app = replay_app(Roster([]), Archive(tmp_path / "records.jsonl"), tmp_path / "on")
    page = visit(app, f"#1/review?seat=0&move={decisions[8].move}")
    page.get_by_role("button", name="Play on from here").click()
    expect(page.locator(".hand .legal").first).to_be_visible()
    play_the_deal(page)
    page.get_by_role("link", name="Review").click()
    strip = page.locator(".strip button")
    expect(strip).to_have_count(13)
    worked_out(page)
    inherited = ["chosen by" in each.get_attribute("aria-label") for each in strip.all()]
    assert inherited == [True] * 8 + [False] * 5
    assert not {each.action for each in decisions[:8]} & set(cards(page.locator(".worst"))[::2])
    strip.nth(5).click()
    expect(page.get_by_role("status")).to_contain_text("before you took over")

    _, output, _ = hearts("review", next((tmp_path / "on").iterdir()), "--json", "--worlds", 2)
    assert len(json.loads(output)["decisions"]) == 5


def test_a_review_can_be_cancelled_and_blocks_no_other_page(visit, tmp_path, monkeypatch):
    release, asked = threading.Event(), []

    def held_up(*arguments, **settings):
        asked.append(release.wait())
        return analyse(*arguments, **settings, worlds=2)

    monkeypatch.setattr(study, "analyse", held_up)
    page = visit(replay_app(Roster([]), Archive(DATA / "v1" / "records.jsonl"), tmp_path), "#1")
    try:
        page.locator(".panel", has_text="Review a seat").get_by_role("link").nth(1).click()
        expect(page.locator(".work")).to_contain_text("Reviewing")
        page.get_by_role("link", name="All games").click()
        expect(page.locator(".library li")).to_have_count(4)
        page.go_back()
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator(".work")).to_contain_text("Cancelled")
    finally:
        release.set()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".strip button").nth(1)).to_have_attribute("aria-pressed", "true")
    assert len(asked) <= 4
    page.get_by_role("button", name="Go on").click()
    expect(worked_out(page).locator(".strip")).not_to_contain_text("…")


@in_both_browsers
def test_a_position_is_entered_by_clicks_or_as_a_line(visit, tmp_path):
    held, plays = HELD, "2C AC 5C 4C AS"
    page = visit(play_app(Roster([]), tmp_path), "#position")
    page.get_by_label("Your hand", exact=True).fill(held.lower().replace(" ks", ", 5c"))
    page.locator(".deck [data-card=KS]").click()
    page.get_by_role("button", name="Played so far").click()
    pick(page, f"{plays} QS")
    page.get_by_role("button", name="Take back").click()
    expect(page.get_by_label("one line")).to_have_value(re.compile(f"{held}; plays {plays}$"))
    analysis = analyse(Position(hand=held, plays=plays))
    rows = page.locator(".values tbody tr")
    expect(rows).to_have_count(len(analysis.actions))
    assert cards(rows) == [each.action for each in analysis.actions]
    expect(rows.first).to_contain_text(f"Q{analysis.best.points:.1f}best")
    survives_reload_and_back(page)
    page.set_viewport_size(PHONE)
    assert overflowing(page) == []

    page.get_by_label("one line").fill(f"variant greek; hand {held}; plays 2C AC 5C 4C QS")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("QS")
    expect(page.get_by_label("Variant").locator(":checked")).to_have_text("greek")
    expect(rows).to_have_count(0)


def pick(page, cards):
    for card in cards.split():
        page.locator(f".deck [data-card='{card}']").click()


def test_the_picker_reads_a_field_as_the_server_does(visit, tmp_path):
    page = visit(play_app(Roster([]), tmp_path), "#position")
    texts = ["10c, ♠Q q♥ D10", "AQ4.K102.-.T653", "aq4. k72 ..", "S:AQ4 H:- C:10 9", "♠AQ4♥K72", ""]
    read = "async (texts) => texts.map((await import('/static/cards.js')).cardsInText)"
    expected = [[CARD_NAMES[card] for card in parse_cards(text)] for text in texts]
    assert page.evaluate(read, texts) == expected
    held = page.get_by_label("Your hand", exact=True)
    held.fill("Q83.K72.J84.1093")
    page.get_by_role("button", name="Played so far").click()
    pick(page, "2C TC")
    expect(page.get_by_role("button", name="Your hand")).to_contain_text("11")
    expect(page.get_by_label("Your own plays")).to_have_value("TC")


def test_a_match_position_shows_the_chance_of_the_lowest_total_beside_that_of_winning(
    visit, tmp_path
):
    line = f"hand {HELD}; plays 2C AC 5C 4C AS; totals 40 85 62 77"
    page = visit(play_app(Roster([]), tmp_path), f"#position?line={line}")
    best = analyse(line).best
    expect(page.locator(".values thead")).to_contain_text("winlowest")
    expect(page.locator(".values tbody tr").first).to_contain_text(
        f"{best.win:.0%}{best.lowest:.0%}"
    )


def test_a_play_left_out_does_not_move_the_person_to_another_seat(visit, tmp_path):
    page = visit(play_app(Roster([]), tmp_path), "#position")
    page.get_by_label("Your hand", exact=True).fill(f"{HELD} 5C")
    page.get_by_role("button", name="Played so far").click()
    pick(page, "2C AC 5C 4C")
    expect(page.get_by_role("status")).to_contain_text("You played 5C to trick 1")
    expect(page.locator(".values")).to_have_count(0)
    pick(page, "AS")
    expect(page.locator(".values")).to_be_visible()


def test_typed_text_outlives_a_typo_a_reload_and_a_take_back(visit, tmp_path):
    page = visit(play_app(Roster([]), tmp_path), "#position")
    held, plays = (page.get_by_label(each, exact=True) for each in ("Your hand", "Played so far"))
    line = page.get_by_label("one line")
    held.fill(f"{HELD} 10♣")
    page.get_by_role("button", name="Played so far").click()
    pick(page, "2C AC TC")
    page.get_by_role("button", name="Take back").click()
    expect(held).to_have_value(re.compile("TC"))
    expect(line).to_have_value(re.compile("plays 2C AC$"))

    plays.fill("2C AC XX")
    plays.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Unknown move “XX”")
    expect(line).to_have_value("")
    page.reload()
    expect(plays).to_have_value("2C AC XX")
    plays.fill("2C AC")
    plays.press("Enter")
    expect(page.locator(".values")).to_be_visible()

    before = held.input_value()
    line.fill("")
    line.press("Enter")
    expect(line).to_have_value(re.compile("plays 2C AC$"))
    line.fill("hand 2C ZZ")
    line.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("ZZ")
    page.reload()
    expect(line).to_have_value("hand 2C ZZ")
    expect(held).to_have_value(before)


def test_on_a_phone_a_positions_error_shows_and_its_field_stays_put(visit, tmp_path):
    page = visit(
        play_app(Roster([]), tmp_path), f"#position?line=hand {HELD}; plays 2C AC 5C 4C AS"
    )
    page.set_viewport_size({"width": 375, "height": 553})
    expect(page.locator(".values")).to_be_visible()
    plays = page.get_by_label("Played so far", exact=True)
    plays.fill("2C AC 5C 4C QS")
    place = plays.bounding_box()
    plays.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("QS is in the hand and played")
    expect(page.get_by_role("status")).to_be_in_viewport(ratio=1)
    assert plays.bounding_box() == place
