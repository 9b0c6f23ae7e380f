// Scores. In a chip game the engine counts chips paid, and a person counts chips won.

import { el } from "./dom.js";
import { inAList, seatName } from "./names.js";

export function score(value, unit) {
  if (unit !== "chips" || Number(value) === 0) return String(value);
  return value < 0 ? String(value).replace("-", "+") : `−${value}`;
}

// `pairs` are [name, score].
export function scoreList(pairs, unit) {
  const each = pairs.map(([name, value]) => el("span", {}, name, " ", el("strong", {}, score(value, unit))));
  return el("span.scores", {}, each, unit !== "points" && el("small", {}, `in ${unit}`));
}

export function teamName({ teams, seat }, team) {
  return teams[team].includes(seat) ? "your team" : `team ${team + 1}`;
}

export function scoreSheet({ sheet, totals, winners, teams, unit }, names) {
  const head = (text) => el("th", { scope: "col" }, text);
  const row = (seats) => {
    const moon = (shooter) => seats.includes(shooter);
    const deal = ({ scores, shooter }) => el("td", { title: moon(shooter) && "shot the moon" }, moon(shooter) && "☾ ", score(scores[seats[0]], unit));
    const who = inAList(seats.map((seat) => seatName(names, seat)));
    const total = el("td.total", {}, score(totals[seats[0]], unit));
    return el("tr", { ".won": winners?.includes(seats[0]) }, el("th", { scope: "row", title: who }, who), total, sheet.map(deal).reverse());
  };
  const sides = teams.length ? teams : names.map((_, seat) => [seat]);
  const headings = [head(teams.length ? "team" : "seat"), head("total"), sheet.map((_, deal) => head(`#${deal + 1}`)).reverse()];
  const caption = unit === "chips" && el("caption", {}, "Chips won (+) and lost (−)");
  return el("table.sheet", { ".teams": teams.length }, caption, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, sides.map(row)));
}
