"""Every card can be read, at every seat count and on small screens."""

import pytest
from browsing import in_both_browsers, overflowing, play_the_deal

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("numpy_only")]

SIZES = [(1280, 720), (375, 553), (320, 568), (844, 390)]
TABLES = [
    ("two-player", 2),
    *[("standard", seats) for seats in range(3, 7)],
    *[("cancellation", seats) for seats in range(7, 11)],
    ("domino", 7),
    ("auction", 4),
]

# The cards whose rank or suit lies under something else, or outside the window.
UNREADABLE = """() => [...document.querySelectorAll(".card")].filter((card) => {
  const corner = document.createRange();
  corner.selectNodeContents(card.querySelector(".corner"));
  const { left, top, width, height } = corner.getBoundingClientRect();
  const points = [0.1, 0.5, 0.9].flatMap((x) => [0.15, 0.5, 0.9].map((y) => [x, y]));
  const onTop = ([x, y]) => document.elementFromPoint(left + x * width, top + y * height);
  return !points.every((point) => card.contains(onTop(point)));
}).map((card) => card.ariaLabel)"""


def check_at_every_size(page):
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        assert (page.evaluate(UNREADABLE), overflowing(page)) == ([], []), (width, height)


@pytest.mark.parametrize(("name", "seats"), TABLES)
def test_no_rank_is_covered_or_below_the_fold(deal, name, seats):
    page = deal("standard", options=f"variant={name}&players={seats}")
    assert page.locator(".seat").count() == seats
    assert page.locator(".hand .card").count() > 0
    check_at_every_size(page)
    play_the_deal(page)
    if name not in ("domino", "auction"):
        assert page.locator(".trick .card").count() == seats
    check_at_every_size(page)


@in_both_browsers
def test_a_full_hand_and_a_trick_fit_together(deal):
    page = deal("standard", options="players=6&passing=none")
    assert page.locator(".trick .card").count() > 0
    check_at_every_size(page)
