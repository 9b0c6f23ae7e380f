"""What a person does at the page."""

import pytest
from playwright.sync_api import expect

PHONE = {"width": 390, "height": 800}

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def click(page, target):
    """Cards overlap, so a click goes to the corner that shows."""
    target.click(position={"x": 8, "y": 12}, force=True)
    settled(page)


def press(page, name):
    click(page, page.get_by_role("button", name=name, exact=True))


def pass_three(page):
    for place in range(3):
        click(page, page.locator(".hand .card").nth(place))
    press(page, "Pass")


def hand(page):
    return cards(page.locator(".hand"))


def play_the_deal(page):
    """The lowest cards are passed, and the highest are played."""
    page.evaluate(
        """async () => {
          const calm = async () => {
            do await new Promise((go) => setTimeout(go, 5));
            while (document.querySelector("main").ariaBusy === "true");
          };
          while (document.querySelector(".hand .legal")) {
            const unpicked = document.querySelector(".hand [aria-pressed=false]");
            const legal = [...document.querySelectorAll(".hand .legal")];
            const call = document.querySelector(".calls button:enabled:not(.offer)");
            (call ?? unpicked ?? legal.at(-1)).click();
            await calm();
          }
        }"""
    )


def worked_out(page):
    expect(settled(page).locator(".work:visible")).to_have_count(0)
    return page


def screen(page):
    """All the text and cards on show, and what each control is set to."""
    return worked_out(page).evaluate(
        """() => [
          document.querySelector("main").innerText,
          [...document.querySelectorAll("[data-card]")].map((each) => each.dataset.card),
          [...document.querySelectorAll("select, input")].map((each) => [each.value, each.checked]),
        ]"""
    )


def survives_reload_and_back(page):
    before = screen(page)
    page.reload()
    assert screen(page) == before
    page.evaluate("location.hash = 'nowhere'")
    expect(page.locator(".refusal:visible")).to_be_visible()
    page.go_back()
    expect(page.locator(".refusal:visible")).to_have_count(0)
    assert screen(page) == before


def overflowing(page):
    """What sticks out of the window, or has to be scrolled sideways within it."""
    return page.evaluate(
        """() => [...document.querySelectorAll("body *")].filter((each) => {
          const { left, right, width } = each.getBoundingClientRect();
          return width && (left < -1 || right > innerWidth + 1);
        }).map((each) => each.outerHTML.slice(0, 80))"""
    )


def cards(locator):
    return [each.get_attribute("data-card") for each in locator.locator("[data-card]").all()]
