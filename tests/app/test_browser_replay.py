"""Replaying, and the tournament's report, in a headless browser."""

import re
import threading
from itertools import pairwise

import pytest
from browsing import (
    PHONE,
    in_both_browsers,
    overflowing,
    settled,
    survives_reload_and_back,
    worked_out,
)
from playwright.sync_api import expect

from hearts_app.web.archive import Archive
from hearts_app.web.roster import Roster
from hearts_app.web.routes import replay_app
from hearts_arena import Tournament
from hearts_env import Tables, variant
from hearts_env.cards import card_names
from hearts_env.records import read_records

pytestmark = pytest.mark.slow

# Steps through a deal, and gives the markup of the rules and of all the rest at each move.
EVERY_STEP = """(steps) => Array.from({ length: steps }, () => {
  const page = document.documentElement.cloneNode(true);
  const rules = page.querySelector(".rules");
  rules.remove();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  return [rules.outerHTML, page.outerHTML];
})"""


@pytest.fixture
def replay(visit, tmp_path):
    def start(address="", agents=("duck", "random"), rules="standard", roster=None, **settings):
        Tournament(agents, rules, records=True, **settings).run(tmp_path, workers=1)
        archive = Archive(tmp_path / "records.jsonl")
        return visit(replay_app(roster or Roster([]), archive, tmp_path / "games"), address)

    return start


@in_both_browsers
def test_stepping_through_a_replay(replay, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    page = replay(agents={name: "duck", "dice": "random"}, rules="greek", deals=2)
    page.get_by_label("Show").select_option("swings")
    expect(page.locator(".library li")).to_have_count(2)
    page.get_by_role("link", name="Game 1", exact=True).click()
    cards = page.locator(".held > .chips .chip")
    expect(cards).to_have_count(52)
    expect(page.locator(".felt")).to_contain_text(name)
    expect(page.locator(".facts")).to_contain_text("Pass to the right")
    page.get_by_label("Compare with").focus()
    page.get_by_label("Compare with").select_option("heuristic")
    for key, left in (("Down", 52), ("Down", 48), ("Right", 47), ("Left", 48), ("Up", 52)):
        page.keyboard.press(f"Arrow{key}")
        expect(cards).to_have_count(left)
    expect(page.get_by_label("Compare with")).to_have_value("heuristic")
    assert [page.locator(each).count() for each in (".received", ".passed .chip")] == [12, 12]

    button, places = worked_out(page).get_by_role("button", name="differences"), []
    for _ in range(3):
        button.click()
        expect(button).to_be_focused()
        expect(page.locator(".advice")).to_contain_text("It differs")
        places.append((button.bounding_box(), page.locator(".place").inner_text()))
    numbers = [int(re.search(r"difference (\d+) of", text)[1]) for _, text in places]
    assert [box for box, _ in places] == [places[0][0]] * 3
    assert numbers == [numbers[0], numbers[0] + 1, numbers[0] + 2]

    expect(page.locator(".seating")).to_have_count(14)
    current = page.locator(".seating.current")
    seated = next(read_records(tmp_path / "records.jsonl")).agents
    assert current.locator(".name").all_inner_texts() == seated
    assert [current.locator(each).count() for each in (".chosen .chip", ".led")] == [12, 13]
    page.get_by_label("See").select_option("2")
    expect(page.locator(".hands > div")).to_have_count(1)


@pytest.mark.parametrize("name", ["greek", "heartsette", "domino", "auction", "cancellation"])
def test_one_seats_view_shows_no_card_that_the_seat_cannot_know(replay, name, tmp_path):
    seat = 1
    address = f"#1?seat={seat}&compare=heuristic&seatings=1"
    page = worked_out(replay(address, rules=name, deals=1, seatings="paired"))
    (deal,) = next(read_records(tmp_path / "records.jsonl")).deals
    tables = Tables(name, autoreset=False)
    tables.reset(decks=[deal.deck], first_deal=deal.number)
    steps = page.evaluate(EVERY_STEP, len(deal.actions) + 1)
    for (rules, markup), action in zip(steps, [*deal.actions, 0], strict=True):
        view = tables.view(seat)
        known = view.hand | view.passed | view.gone | view.widow | view.discards
        shown = set(re.findall(r"\b[2-9TJQKA][CDHS]\b", markup))
        assert set(card_names(view.hand[0])) <= shown <= set(card_names(known[0]))
        assert len(re.findall(" of (?:clubs|diamonds|hearts|spades)", markup)) == markup.count(
            "data-card"
        )
        assert rules == steps[0][0]
        tables.step([action])


def test_calls_are_told_as_what_a_seat_does(replay):
    page = replay(
        "#1?seatings=1&move=4", {"you": "heuristic", "dice": "random"}, "auction", deals=1
    )
    expect(page.get_by_role("status")).to_have_text(
        re.compile(r"Next, (you name|dice \d names) \w+s$")
    )
    expect(page.locator(".seating.current .chosen")).to_contain_text(re.compile(r"bids \d+"))


def test_the_list_and_a_game_survive_reload_and_back(replay):
    page = replay(rules=variant(deals=2), matches=4)
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".library")).to_contain_text("page 2 of 2")
    survives_reload_and_back(page)
    page.get_by_role("link", name="Game 52").click()
    page.get_by_label("Deal").select_option(label="2")
    expect(page.locator(".facts")).to_contain_text("Deal 2")
    page.get_by_label("See").select_option("3")
    expect(page.locator(".hands > div")).to_have_count(1)
    page.get_by_label("Compare with").select_option("duck")
    page.get_by_label("Move").fill("30")
    survives_reload_and_back(page)
    page.set_viewport_size(PHONE)
    assert overflowing(page) == []
    page.go_back()
    expect(page.locator(".library")).to_contain_text("page 2 of 2")


def test_bad_numbers_and_links_are_explained_and_lead_back(replay):
    page = replay(deals=2)
    for typed in ("1.5", "-5", "29"):
        page.get_by_label("Go to game").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(f"There is no game {typed}.")
    for address in ("1.5", "-5", "29", "1?seat=9", "1?deal=0", "?page=7", "?show=all!"):
        page.evaluate("address => location.hash = address", address)
        page.get_by_role("link", name="Back to the list").click()
        expect(page.locator(".library li")).to_have_count(28)


def test_a_slow_comparison_shows_progress_and_no_stale_verdict_and_can_be_cancelled(replay):
    roster, release = Roster(["random"]), threading.Event()
    with roster.lent("random", variant()) as agent:
        act = agent.act
        agent.act = lambda *both: (release.wait(), act(*both))[1]
    page = worked_out(replay("#1?compare=duck", roster=roster, deals=1))
    try:
        expect(page.locator(".advice")).to_contain_text(re.compile("It (agrees|differs)"))
        page.get_by_label("Compare with").select_option("random")
        expect(page.locator(".work")).to_contain_text("random is thinking: 0 of")
        expect(page.locator(".advice")).not_to_contain_text(re.compile("It (agrees|differs)"))
        page.get_by_role("button", name="Cancel").click()
        page.get_by_role("button", name="seatings").click()
        expect(page.locator(".seating")).to_have_count(14)
    finally:
        release.set()
    expect(page.locator(".work")).to_contain_text("Cancelled: 0 of")
    page.get_by_role("button", name="Go on").click()
    expect(worked_out(page).locator(".advice")).to_contain_text(re.compile("It (agrees|differs)"))


def test_after_a_moon_the_tiles_show_the_scores(replay):
    page = replay("#?show=moons", deals=20)
    page.locator(".library li a").first.click()
    slider = settled(page).get_by_label("Move")
    slider.fill(slider.get_attribute("max"))
    expect(page.locator(".seat", has_text="moon")).to_contain_text("0 pts")
    expect(page.locator(".seat", has_text="26 pts")).to_have_count(3)


def test_joined_files_keep_the_swings_of_each_tournament(visit, tmp_path):
    margins, joined = [], tmp_path / "joined.jsonl"
    for number, agents in enumerate([("duck", "random"), ("heuristic", "random")] * 2):
        folder = tmp_path / str(number)
        results = Tournament(agents, deals=2, seatings="paired", records=True).run(
            folder, workers=1
        )
        margins += list(results.deals["margin"])
        with joined.open("a") as file:
            file.write((folder / "records.jsonl").read_text())
    page = visit(replay_app(Roster([]), Archive(joined), tmp_path), "#?show=swings")
    swings = [float(each.split()[1]) for each in page.locator(".games em").all_inner_texts()]
    assert swings == pytest.approx(sorted(map(abs, margins), reverse=True), abs=0.051)


def test_a_moon_in_a_match_opens_at_its_deal(replay):
    page = replay("#?show=moons", rules=variant(deals=4), matches=12, seatings="paired")
    deals = set()
    for place in range(page.locator(".library li").count()):
        page.locator(".library li").nth(place).get_by_role("link").first.click()
        slider = page.get_by_label("Move")
        slider.fill(slider.get_attribute("max"))
        assert "shot the moon" in page.get_by_role("status").inner_text()
        deals.add(page.get_by_label("Deal").input_value())
        page.go_back()
    assert deals - {"0"}


def test_the_list_keeps_its_place_and_seatings_are_a_click_apart(replay):
    agents = {f"runs/sweep/learning_rate={rate}/seed=0": "random" for rate in (0.001, 0.003)}
    page = replay(agents=agents, deals=4)
    page.get_by_role("link", name="Game 45").scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    page.get_by_role("link", name="Game 45").click()
    expect(page.locator(".others")).to_contain_text("Seating 3 of 14")
    names = page.locator(".seat strong span")
    assert {re.search(r"0\.00\d", each)[0] for each in names.all_inner_texts()} == {
        "0.001",
        "0.003",
    }
    assert names.evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")
    page.get_by_label("Move").fill("20")
    page.get_by_role("button", name="Next seating").click()
    expect(page.locator("#title")).to_contain_text("Game 46")
    expect(page.get_by_label("Move")).to_have_value("20")
    page.get_by_role("link", name="All games").click()
    expect(page.get_by_role("link", name="Game 45")).to_be_focused()
    assert settled(page).evaluate("scrollY") == scrolled > 0


def test_a_comparison_or_a_view_that_fails_says_so(replay):
    page = replay("#1?compare=runs/gone", rules=variant(passing="left"), deals=1)
    expect(page.locator(".refusal")).to_contain_text("no comparison with runs/gone")
    page.get_by_label("Compare with").select_option("heuristic")
    expect(page.locator(".advice")).to_contain_text(re.compile("would pass .* instead of"))
    refuse = {"status": 400, "json": {"error": "Not now."}}
    page.route("**/api/records/1", lambda route: route.fulfill(**refuse), times=1)
    page.get_by_label("See").select_option("2")
    expect(page.get_by_role("alert")).to_have_text("Not now.")
    expect(page.get_by_label("See")).to_have_value("all")
    page.get_by_label("See").select_option("2")
    expect(page.locator(".hands > div")).to_have_count(1)
    expect(page.locator("#alert")).to_be_empty()


def test_a_partnerships_report_counts_per_team_and_explains_each_sign(browser, tmp_path):
    Tournament(["duck", "random"], "partnership", deals=2).run(tmp_path, workers=1)
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        assert "per seat" not in page.locator("body").inner_text()
        explanations = page.locator("h2:has-text('Margins') + p").all_inner_texts()
    assert ["positive margin" in each for each in explanations] == [True, True]


def test_the_report_fits_a_phone_even_with_long_names(browser, tmp_path):
    agents = {f"runs/{'sweep_0.0003_' * 6}{seed}": "random" for seed in range(5)}
    Tournament(agents | {"duck": "duck"}, deals=3, seatings="paired").run(tmp_path, workers=1)
    with browser.new_page(viewport=PHONE) as page:
        page.goto((tmp_path / "report.html").as_uri())
        assert overflowing(page) == []
        for axis in page.locator(".axis").all():
            boxes = [label.bounding_box() for label in axis.locator("text").all()]
            assert len(boxes) > 1
            assert all(a["x"] + a["width"] < b["x"] for a, b in pairwise(boxes))
