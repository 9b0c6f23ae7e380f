"""One gesture makes at most one move."""

import pytest
from browsing import click, hand, pass_three, settled

pytestmark = pytest.mark.slow

BETWEEN_CLICKS_MS = 150


def corner(card):
    box = card.bounding_box()
    return box["x"] + 8, box["y"] + 25


def double_click(page, target):
    """At a person's speed, so the server has answered before the second click."""
    page.mouse.move(*corner(target))
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(BETWEEN_CLICKS_MS * (count == 1))
        settled(page)


def test_a_deal_of_double_clicks_plays_one_card_for_each(deal):
    page = deal("standard", options="passing=none")
    for cards_left in range(13, 0, -1):
        assert len(hand(page)) == cards_left
        double_click(page, page.locator(".hand .legal").last)
    assert hand(page) == []


def test_a_double_click_or_a_held_key_discards_one_card(deal):
    page = deal("heartsette")
    pass_three(page)
    click(page, page.locator(".hand .legal").last)
    assert len(hand(page)) == 14
    double_click(page, page.locator(".hand .legal").nth(6))
    assert len(hand(page)) == 13
    for _ in range(2):
        page.keyboard.down("Enter")
        settled(page)
    assert len(hand(page)) == 12


@pytest.mark.parametrize("touch", [True])
def test_a_double_tap_picks_a_card_once(deal):
    page = deal("standard")
    x, y = corner(page.locator(".hand .card").nth(6))
    taps = page.context.new_cdp_session(page)
    # The taps carry their own times, so a busy machine cannot draw them apart.
    start = page.evaluate("Date.now()") / 1000
    for tap in range(2):
        for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
            when = start + tap * BETWEEN_CLICKS_MS / 1000
            event = {"type": kind, "touchPoints": points, "timestamp": when}
            taps.send("Input.dispatchTouchEvent", event)
    assert page.locator(".hand [aria-pressed=true]").count() == 1
