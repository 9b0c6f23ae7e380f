// The list of recorded games.

import { fromOne, link } from "./address.js";
import { el, field, fill, heading, plural, request, select, warn } from "./dom.js";
import { redraw } from "./redraw.js";
import { scoreList } from "./scores.js";

const ORDERS = [["all", "All games"], ["moons", "Moons"], ["swings", "Largest swings"]];

// Where the list stood when a game was last opened from it.
let left = null;

export async function showLibrary(main, { query, signal }) {
  const [order, page] = [query.show ?? "all", fromOne(query.page)];
  const listing = await request("records", { order, page }, signal);
  const go = (show, to) => (location.hash = link("", { show: show !== "all" && show, page: to > 0 && to + 1 }));
  const turn = (text, to) => el("button", { id: text, disabled: to < 0 || to >= listing.pages, onclick: () => go(order, to) }, text);
  const open = ({ target: { value } }) => {
    if (/^\s*\d+\s*$/.test(value) && value >= 1 && value <= listing.total) location.hash = Number(value);
    else warn(value && `There is no game ${value}. Give a whole number from 1 to ${listing.total.toLocaleString("en")}.`);
  };
  const controls = el(
    "div.row",
    {},
    field("Show", select(ORDERS.slice(0, listing.duplicate ? 3 : 2), order, { id: "order", onchange: (event) => go(event.target.value, 0) })),
    field("Go to game", el("input", { inputmode: "numeric", onchange: open })),
    turn("Previous", page - 1),
    turn("Next", page + 1),
  );
  heading();
  const here = link("", query);
  const returned = left?.address === here ? left : null;
  const leave = (number) => (left = { address: here, number, scrolled: scrollY });
  const item = (game) => el("li", { ".damaged": game.damage, ".visited": game.number === returned?.number, onclick: () => leave(game.number) }, row(game, order));
  const list = el("ul.games", {}, listing.games.map(item));
  redraw(() => fill(main, el("section.panel.narrow.library", {}, el("h1", {}, "Recorded games"), controls, summary(listing, page), list)));
  list.querySelector(".visited a")?.focus({ preventScroll: true });
  return returned;
}

function summary({ count, deals, pages, damaged }, page) {
  const swings = count === deals ? plural(count, "deal") : `${plural(count, "swing")} in ${deals && plural(deals, "deal")}, one for each line-up of agents`;
  const meaning = deals !== undefined && " A swing is the gap between the agents' mean points over a deal's seatings.";
  const skipped = damaged?.length > 0 && [" Left out as damaged:", damaged.map((number) => [" ", el("a", { href: link(number) }, `game ${number}`)]), "."];
  return el("p.quiet", {}, `${deals === undefined ? plural(count, "game") : swings}, page ${page + 1} of ${pages}.`, meaning, skipped);
}

function row({ number, agents, totals, means, moons, swing, deal, damage, unit, episode }, order) {
  if (damage) return [el("span.number", {}, `Game ${number}`), el("span.scores", {}, `Damaged. ${damage}`)];
  const points = means ? Object.entries(means).map(([name, mean]) => [name, mean.toFixed(1)]) : totals.map((total, seat) => [agents[seat] ?? `seat ${seat}`, total]);
  const toDeal = (index) => link(number, { deal: index > 0 && index + 1 });
  const moonDeals = moons.map((index, at) => [at ? ", " : ` in deal${moons.length > 1 ? "s" : ""} `, el("a", { href: toDeal(index) }, index + 1)]);
  return [
    el("a.number", { href: order === "moons" ? toDeal(moons[0]) : link(number, { seatings: means && 1 }) }, `Game ${number}`),
    scoreList(points, unit),
    !means && moons.length > 0 && el("em", {}, "☾ moon", episode === "match" && moonDeals),
    means && el("em", {}, `swing ${swing.toFixed(1)}`),
    // This is the number in the tournament's own tables, which count from 0.
    deal !== null && order !== "moons" && el("span.quiet", {}, `${episode} id ${deal}`),
  ];
}
