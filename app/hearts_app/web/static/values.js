// What the engine makes of one position: each option's value, and where the unseen cards are.

import { SUIT_WORDS, card, chip, move, partsOf } from "./cards.js";
import { el, field, fill, latest, request, select, warn } from "./dom.js";
import { seatName } from "./names.js";
import { score } from "./scores.js";

const MEASURES = [["points", "Own points"], ["margin", "Points against the others"]];
const CHANCES = [["win", "Chance of winning"], ["lowest", "Chance of the lowest total"]];
const EXPECTED = {
  points: "Points are what the seat can expect to score",
  "team points": "Points are what the seat's team can expect to score",
  chips: "Chips are what the seat can expect to win (+) or lose (−)",
};

// The menus that say who judges, and by what. `query` may name an `engine` and a measure, `by`.
export function judging(query, engines, inMatch, onchange) {
  const [measure, engine] = [select(inMatch ? [...MEASURES, ...CHANCES] : MEASURES, query.by, { onchange }), el("select", { onchange })];
  const offer = (able, chosen = engine.value) =>
    fill(engine, able.map(({ name }) => el("option", { value: name, selected: name === chosen }, name)));
  offer(engines, query.engine);
  if (query.engine && query.engine !== engine.value) warn(`${query.engine} is not offered as an engine for these rules, so ${engine.value} judges.`);
  return {
    fields: [field("Judge by", measure), field("Engine", engine)],
    offer,
    asked: (line) => ({ line, by: measure.value, engine: engine.value }),
    query: () => ({ by: measure.selectedIndex > 0 && measure.value, engine: engine.selectedIndex > 0 && engine.value }),
  };
}

export const isChance = (by) => CHANCES.some(([name]) => name === by);
export const amount = (value, by) => (isChance(by) ? 100 * value : value).toFixed(1).replace(/^-0\.0$/, "0.0");
export const withUnit = (value, by, unit) => amount(value, by) + (isChance(by) ? "%" : ` ${unit}`);

// An option whose interval reaches 0 may be as good as the best.
export const surelyWorse = ({ ci95 }) => ci95[0] > 0;

// The hand as cards, with the best ones raised.
export function heldCards({ hand, legal }, best, played) {
  const held = (name) => card(name, { ".hinted": partsOf(best).includes(name), ".chosen": partsOf(played).includes(name), ".barred": !legal.includes(name) && hand.some((each) => legal.includes(each)) });
  return el("div.hand", { "--cards": hand.length, role: "group", "aria-label": "The hand" }, hand.map(held));
}

export function valueTable({ actions, by, worlds, engine }, unit, played) {
  const chances = CHANCES.map(([name]) => name).filter((name) => actions[0][name] !== null);
  const furthest = Math.max(...actions.map(({ ci95 }) => ci95[1]), isChance(by) ? 0.02 : 2);
  const share = (value) => `${(100 * Math.max(value, 0)) / furthest}%`;
  const row = (option) =>
    el(
      "tr",
      { ".played": option.action === played, ".worse": surelyWorse(option) },
      el("th", { scope: "row" }, move(option.action), option.action === played && el("small", {}, " played")),
      el("td", {}, score(amount(option.points), unit)),
      chances.map((name) => el("td", {}, `${Math.round(100 * option[name])}%`)),
      el("td", {}, option.cost === 0 && option.ci95[1] === 0 ? "best" : [amount(option.cost, by), el("small", {}, ` ±${amount(option.ci95[1] - option.cost, by)}`)]),
      el("td.gauge", { "--cost": share(option.cost), "--low": share(option.ci95[0]), "--high": share(option.ci95[1]) }, el("span")),
    );
  const headings = ["option", unit === "chips" ? "chips" : "points", ...chances, "cost", ""];
  return [
    el("table.values", {}, el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text)))), el("tbody", {}, actions.map(row))),
    el("p.quiet", {}, `${EXPECTED[unit]} in this deal. The cost is the loss against the best option, with its 95% interval. By ${engine}, over ${worlds.toLocaleString("en")} ways that the unseen cards could lie.`),
  ];
}

// A switch, and under it the chances for the position that `show` was last given.
export function beliefs(on, signal, changed) {
  const box = el("input", { type: "checkbox", role: "switch", checked: on, onchange: () => (draw(), changed()) });
  const [maps, asking] = [el("div.beliefs"), latest(signal)];
  let shown = null;

  async function draw() {
    const [wanted, { asked, names, seat } = {}] = [asking(), shown ?? undefined];
    fill(maps, box.checked && asked && el("p.work", {}, "Working it out…"));
    if (!box.checked || !asked) return;
    try {
      fill(maps, heatMaps(await request("position/beliefs", asked, wanted), names, seat));
    } catch (refusal) {
      if (!wanted.aborted) fill(maps, refusal.message);
    }
  }

  function show(position) {
    if (JSON.stringify(position) === JSON.stringify(shown)) return;
    shown = position;
    draw();
  }

  return { element: el("section.panel", {}, el("label", {}, box, " Where are the unseen cards?"), maps), show, on: () => box.checked };
}

function heatMaps(chances, names, viewer) {
  const others = names.map((_, step) => (viewer + step) % names.length).slice(1);
  const cell = (chance) => el("td", { "--chance": chance.toFixed(2) }, chance < 0.005 ? "" : Math.round(100 * chance));
  const suit = (letter) => {
    const cards = Object.keys(chances).filter((name) => name[1] === letter);
    const row = (seat) => el("tr", {}, el("th", { scope: "row" }, seatName(names, seat)), cards.map((name) => cell(chances[name][seat])));
    return cards.length > 0 && el("table", { "--columns": cards.length }, el("tr", {}, el("td"), cards.map((name) => el("th", { scope: "col" }, chip(name)))), others.map(row));
  };
  return [Object.keys(SUIT_WORDS).map(suit), el("p.quiet", {}, "The engine's chances, in per cent, from what this seat knew. A card may also lie in no hand.")];
}
