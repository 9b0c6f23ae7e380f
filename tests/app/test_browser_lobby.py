"""The form that starts a game, the list of saved games, and a server that restarts."""

import pytest
from browsing import click, hand, pass_three, press, settled
from playwright.sync_api import expect

from hearts_app.web.roster import Roster
from hearts_app.web.routes import play_app
from hearts_env import Position, variant

pytestmark = pytest.mark.slow


def deal_now(page):
    page.get_by_role("button", name="Deal").click()
    expect(page.locator(".felt")).to_be_visible()
    return settled(page)


def test_an_option_that_is_shown_is_the_one_that_is_played(visit, tmp_path):
    page = visit(play_app(Roster([]), tmp_path), "#?variant=partnership")
    page.get_by_label("Seats").select_option("6")
    page.get_by_text("Rule options").click()
    teams = page.get_by_label("teams", exact=True)
    expect(teams).to_have_value("3")
    teams.fill("2")
    expect(deal_now(page).locator(".felt").get_by_text("partner")).to_have_count(2)


def test_the_moons_value_follows_the_points_that_are_changed(visit, tmp_path):
    line = 'options {"card_points":{"QS":10}}; hand 2C 3C 9C 4D 8D JD 2H 7H KH 3S 8S QS KS'
    page = visit(play_app(Roster([]), tmp_path), f"#position?line={line}")
    page.get_by_label("card points").fill("QS:20")
    page.keyboard.press("Enter")
    shown = page.get_by_label("one line")
    expect(page.locator("#title")).to_contain_text("20")
    assert variant(Position.parse(shown.input_value()).rules).moon_value == 33


def test_the_first_click_after_typing_an_option_chooses_an_opponent(visit, tmp_path):
    page = visit(play_app(Roster([]), tmp_path))
    page.get_by_text("Rule options").click()
    page.get_by_label("target", exact=True).fill("50")
    page.locator(".ladder [value=duck]").hover()
    with page.expect_response("**/api/agents"):
        page.mouse.down()
    page.wait_for_timeout(100)
    page.mouse.up()
    expect(page.get_by_label("Seat 1").locator(":checked")).to_have_text("duck")


def test_the_opponents_shown_are_seated_after_a_restart(visit, restart, tmp_path):
    page = visit(play_app(Roster([]), tmp_path))
    page.locator(".ladder [value=duck]").click()
    restart(play_app(Roster(["random", "shooter"]), tmp_path))
    expect(deal_now(page).locator(".seat strong")).to_have_text(
        ["you", "duck 1", "duck 2", "duck 3"]
    )


def test_a_deal_under_way_goes_on_after_a_restart(deal, restart, tmp_path):
    page = deal("standard")
    pass_three(page)
    click(page, page.locator(".hand .legal").first)
    held = hand(page)
    restart(play_app(Roster(["random"]), tmp_path))
    press(page, "Hint")
    expect(page.locator(".advice")).to_contain_text("would choose")
    restart(play_app(Roster([]), tmp_path))
    page.reload()
    assert hand(settled(page)) == held
    click(page, page.locator(".hand .legal").first)
    assert len(hand(page)) == 11


def test_games_are_listed_by_last_play_and_the_form_remembers_the_last(deal, tmp_path):
    page = deal("greek")
    client = play_app(Roster([]), tmp_path).test_client()
    for _ in range(9):
        client.post("/api/games", json={"agents": ["random"] * 3})
    pass_three(page)
    page.get_by_role("link", name="New game").click()
    games = page.locator(".saved")
    expect(games.first).to_contain_text("greek in its first deal")
    for label, chosen in (("Variant", "greek"), ("Seat 3", "duck")):
        expect(page.get_by_label(label)).to_have_value(chosen)
    page.get_by_role("button", name="Older games").click()
    expect(games).to_have_count(10)
