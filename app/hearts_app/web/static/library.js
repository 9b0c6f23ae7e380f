// The list of recorded games, and one deal's seatings side by side.

import { ask, el, field, fill, heading, plural, select } from "./dom.js";
import { trickChips } from "./table.js";

const ORDERS = [["all", "All games"], ["moons", "Moons"], ["swings", "Largest swings"]];

let [order, page] = ["all", 0];

function scores({ agents, totals }) {
  const seat = (total, index) => el("span", {}, agents[index] ?? `seat ${index}`, " ", el("strong", {}, total));
  return el("span.scores", {}, totals.map(seat));
}

export async function showLibrary(main, signal) {
  const listing = await ask("records", { order, page });
  if (!listing || signal.aborted) return;
  const show = (...choice) => {
    [order, page] = choice;
    showLibrary(main, signal);
  };
  const row = (game) =>
    el(
      "li",
      {},
      el("a", { href: `#${game.number}` }, `Game ${game.number}`),
      scores(game),
      game.moons > 0 && el("em", {}, `☾ ${plural(game.moons, "moon")}`),
      game.swing !== null && el("em", {}, `swing ${game.swing.toFixed(1)}`),
    );
  const orders = ORDERS.slice(0, listing.duplicate ? 3 : 2);
  const turn = (text, to) => el("button", { disabled: to < 0 || to >= listing.pages, onclick: () => show(order, to) }, text);
  const controls = el(
    "div.row",
    {},
    field("Show", select(orders, order, { onchange: (event) => show(event.target.value, 0) })),
    field("Go to game", el("input", { type: "number", min: 1, onchange: (event) => (location.hash = event.target.value) })),
    turn("Previous", page - 1),
    turn("Next", page + 1),
  );
  const meaning = order === "swings" && " A swing is the gap between the agents' mean points over a deal's seatings.";
  const count = el("p", {}, `${plural(listing.count, order === "swings" ? "deal" : "game")}, page ${page + 1} of ${listing.pages}.`, meaning);
  heading();
  fill(main, el("section.panel.library", {}, el("h1", {}, "Recorded games"), controls, count, el("ul", {}, listing.games.map(row))));
}

export function seatings(games, current) {
  const column = (game) =>
    el(
      "section.seating",
      { ".current": game.number === current },
      el("a", { href: `#${game.number}` }, `Game ${game.number}`),
      scores(game),
      el("ol", {}, game.tricks.map((trick) => el("li", {}, trickChips(trick)))),
    );
  return el("div.seatings", { tabindex: 0, role: "group", "aria-label": "Seatings side by side" }, games.map(column));
}
