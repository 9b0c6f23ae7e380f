// One deal's cards as each seating played them, side by side.

import { link } from "./address.js";
import { chip, chips, doing } from "./cards.js";
import { el, panel } from "./dom.js";
import { shortName } from "./names.js";
import { score } from "./scores.js";

// `numbers` are the games that were played with these cards.
export function seatingSteps(numbers, current, open) {
  const at = numbers.indexOf(current);
  const step = (text, label, other) => el("button", { "aria-label": label, disabled: !other, onclick: () => open(other) }, text);
  return [step("‹", "Previous seating", numbers[at - 1]), el("span", {}, `Seating ${at + 1} of ${numbers.length}`), step("›", "Next seating", numbers[at + 1])];
}

export function seatings(games, current, deal) {
  const { hands } = games.find((game) => game.number === current);
  const dealt = hands.map((cards, seat) => el("div", {}, el("span", {}, `Seat ${seat}`), chips(cards)));
  const key = el("p.quiet", {}, "A dot marks the card that was led, and gold the card that took the trick.");
  const columns = games.map((game) => seating(game, game.number === current, deal));
  const row = el("div.seatings", { tabindex: 0, role: "group", "aria-label": "Seatings side by side" }, columns);
  return panel("The same cards in each seating", el("div.hands", {}, dealt), key, row);
}

function seating(game, current, deal) {
  const title = el("a", { href: link(game.number, { deal: deal > 0 && deal + 1 }) }, `Game ${game.number}`);
  const absent = game.damage ? "This game is damaged." : "This match had already ended.";
  return el("section.seating", { ".current": current }, title, game.hands ? grid(game) : el("p.quiet", {}, absent));
}

// A column for each seat, so that each card stands under the name of whoever played it.
function grid({ agents, hands, others, tricks, scores, shooter, unit }) {
  const row = (label, cell, tag = "td") => el("tr", {}, el("th", { scope: "row" }, label), hands.map((_, seat) => el(tag, {}, cell(seat))));
  const name = (seat) => el("span.name", { title: agents[seat] }, agents[seat] ? shortName(agents, agents[seat]) : `seat ${seat}`);
  const chosen = (phase) => row("", (seat) => others.filter((each) => each.phase === phase && each.seat === seat).map((each) => doing(each)));
  const played = ({ plays, winner }, index) =>
    row(index + 1, (seat) => {
      const play = plays.find((each) => each.seat === seat);
      return play && chip(play.card, { ".led": play === plays[0], ".winner": seat === winner, ".cancelled": play.cancelled });
    });
  return el(
    "table",
    {},
    el("thead", {}, row("", name, "th"), scores && row(unit === "points" ? "pts" : unit, (seat) => el("strong", {}, seat === shooter && "☾ ", score(scores[seat], unit)))),
    el("tbody.chosen", {}, [...new Set(others.map(({ phase }) => phase))].map(chosen)),
    el("tbody", {}, tricks.map(played)),
  );
}
