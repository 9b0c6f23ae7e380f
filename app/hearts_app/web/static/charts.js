// A review's overviews: the course of a match, each decision's cost, and the worst of them.

import { inWords, move, partsOf } from "./cards.js";
import { capital, el } from "./dom.js";
import { seatName } from "./names.js";
import { amount, isChance, surelyWorse, withUnit } from "./values.js";

const WORST_SHOWN = 4;
// A bar of full height stands for at least this cost, so that small slips look small.
const LEAST_SCALE = { points: 5, margin: 5, win: 0.05, lowest: 0.05 };

// A move is `inherited` if another player made it, before this one took the seat over.
export const isJudged = ({ forced, inherited }) => !forced && !inherited;

const taken = ({ analysis, action }) => analysis?.actions.find((option) => partsOf(action).every((each) => partsOf(option.action).includes(each)));
const mistake = (decision) => taken(decision) !== undefined && surelyWorse(taken(decision));

// `chances` has a list for each seat: at first, and after each deal.
export function curve(chances, names, viewer, deal, choose) {
  const deals = chances[0].length - 1;
  const colour = (seat) => ({ "--hue": 45 + (360 * (seat - viewer)) / names.length, ".own": seat === viewer });
  const line = (seat) => el("polyline", { ...colour(seat), points: chances[seat].map((chance, at) => `${at},${1 - chance}`).join(" ") });
  const order = [...names.keys()].sort((a, b) => (a === viewer) - (b === viewer));
  const percent = (seat, at) => `${Math.round(100 * chances[seat][Math.min(at, deals)])}%`;
  const band = (_, each) =>
    el("button", { id: `deal-${each}`, "aria-label": `Deal ${each + 1}`, "aria-pressed": String(each === deal), onclick: () => choose(each) }, deals <= 20 && each + 1);
  const key = (_, seat) => el("span", colour(seat), `${seatName(names, seat)} ${percent(seat, deal)} → ${percent(seat, deal + 1)}`);
  return [
    el("div.curve", {}, el("div.bands", {}, Array.from({ length: deals }, band)), el("svg", { viewBox: `0 0 ${deals} 1`, preserveAspectRatio: "none", "aria-hidden": "true" }, order.map(line))),
    el("p.legend", {}, names.map(key)),
  ];
}

export function strip(decisions, current, by, unit, choose) {
  const scale = Math.max(LEAST_SCALE[by], ...decisions.map((each) => taken(each)?.cost ?? 0));
  const column = (decision) => {
    const cost = taken(decision)?.cost;
    const words = decision.inherited ? `chosen by ${decision.player}` : decision.forced ? "forced" : cost === undefined ? "not judged yet" : cost ? `cost ${withUnit(cost, by, unit)}` : "best";
    const attributes = {
      id: `move-${decision.move}`,
      "--height": (cost ?? 0) / scale,
      ".mistake": mistake(decision),
      ".forced": !isJudged(decision),
      "aria-pressed": String(decision === current),
      "aria-label": `${capital(decision.when)}, ${inWords(decision.action)}: ${words}`,
      title: `${capital(decision.when)}: ${words}`,
      onclick: () => choose(decision),
    };
    const figure = !isJudged(decision) ? "" : cost === undefined ? "…" : cost ? amount(cost, by) : "✓";
    return el("button", attributes, el("span.bar", {}, figure), move(decision.action), el("small", {}, decision.when.replace("trick ", "")));
  };
  return el("div.strip", { role: "group", "aria-label": "Each decision's cost" }, decisions.map(column));
}

export function worst(decisions, current, by, manyDeals, choose) {
  const mistakes = decisions.filter(mistake).sort((a, b) => taken(b).cost - taken(a).cost);
  const judged = decisions.every((each) => !isJudged(each) || each.analysis);
  if (!mistakes.length) return el("p.quiet", {}, judged ? "No move was clearly a mistake." : "None so far.");
  const entry = (decision) =>
    el(
      "button",
      { id: `worst-${decision.deal}-${decision.move}`, "aria-pressed": String(decision === current), onclick: () => choose(decision) },
      el("span", {}, capital(`${manyDeals ? `deal ${decision.deal + 1}, ` : ""}${decision.when}`)),
      el("span", {}, move(decision.action), el("small", {}, " instead of "), move(decision.analysis.actions[0].action)),
      el("strong", {}, amount(taken(decision).cost, by), isChance(by) && "%"),
    );
  return el("div.worst", {}, mistakes.slice(0, WORST_SHOWN).map(entry));
}

export function verdict(decision, name, by, unit) {
  const [option, opening] = [taken(decision), [`${capital(decision.when)}: ${decision.inherited ? decision.player : name} chose `, move(decision.action)]];
  if (decision.inherited) return [opening, `, before ${name} took over the seat.`];
  if (decision.forced) return [opening, ", the only option."];
  if (!option) return [opening, "."];
  if (!option.cost) return [opening, ", and nothing is better."];
  const best = move(decision.analysis.actions[0].action);
  if (!surelyWorse(option)) return [opening, ", which may be as good as ", best, "."];
  return [opening, `, which cost ${withUnit(option.cost, by, unit)} against `, best, "."];
}
