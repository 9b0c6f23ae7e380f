// Comparing a recorded deal's choices with what an agent would have chosen.

import { likeliest, moves } from "./cards.js";
import { el, field, fill, plural, select } from "./dom.js";
import { worker } from "./work.js";

// `go` moves the replay, and `changed` is told of a new agent.
export function comparison({ source, able, unable, chosen, signal, go, changed }) {
  const names = able.map(({ name }) => [name, name]);
  const menu = select([["", "Nobody"], ...names], chosen, { onchange: () => ((refusal.hidden = true), begin(), changed()) });
  const dropped = chosen && chosen !== menu.value;
  const why = unable.includes(chosen) ? "it cannot play by these rules" : "it is not offered. Name it after the hearts command";
  const refusal = el("p.refusal", { hidden: !dropped }, dropped && `There is no comparison with ${chosen}: ${why}.`);
  menu.append(...unable.map((name) => el("option", { disabled: true }, `${name} (cannot play by these rules)`)));
  const [work, place, verdict] = [worker(signal), el("p.place"), el("p")];
  const previous = el("button", { "aria-label": "Previous difference", onclick: () => jump(-1) }, "‹");
  const next = el("button", { onclick: () => jump(1) });
  const body = el("div.advice", {}, el("div.jumps", {}, previous, next), place, verdict, work.element);
  let [deal, choices, verdicts, step] = [0, [], new Map(), 0];

  // `shown` holds only the choices that the viewer made, since the others' would show their cards.
  function load(newDeal, shown) {
    [deal, choices] = [newDeal, shown];
    begin();
  }

  function begin() {
    const agent = menu.value;
    const found = (verdicts = new Map());
    const piece = (choice) => ({
      path: `${source}/verdict`,
      body: { deal, move: choice.move, agent },
      take: (answer) => (found.set(choice, answer), show(step)),
    });
    const ahead = (choice) => choice.move + choice.actions.length > step;
    const order = [...choices.filter(ahead), ...choices.filter((each) => !ahead(each))];
    work.start(`${menu.value} is thinking`, agent ? order.map(piece) : []);
    show(step);
  }

  const differing = () => choices.filter((choice) => verdicts.get(choice)?.agrees === false);
  const current = () => choices.find(({ move, actions }) => move <= step && step < move + actions.length);

  function jump(direction) {
    const [all, from] = [differing().map(({ move }) => move), current()?.move ?? step];
    go(direction > 0 ? (all.find((move) => move > from) ?? all[0]) : (all.findLast((move) => move < from) ?? all.at(-1)));
  }

  function show(at) {
    step = at;
    const [all, here] = [differing(), verdicts.get(current())];
    const number = all.indexOf(current()) + 1;
    body.hidden = menu.value === "";
    previous.disabled = next.disabled = all.length === 0;
    next.textContent = all.length ? `Next of ${plural(all.length, "difference")}` : "No difference yet";
    if (!all.length && verdicts.size === choices.length) next.textContent = "No difference";
    place.textContent = number ? `This is difference ${number} of ${all.length}.` : "";
    fill(verdict, here && (current().actions.length > 1 ? aboutSeveral(current(), here) : aboutOne(here)));
  }

  return { element: [field("Compare with", menu), refusal, body], load, show, agent: () => menu.value };
}

function aboutOne({ agrees, actions, probabilities }) {
  return [agrees ? "It agrees: " : "It differs, and would choose ", moves(actions), likeliest(probabilities)];
}

// A pass or the discards are one choice, in any order.
function aboutSeveral({ phase, actions: made }, { agrees, actions }) {
  if (agrees) return [`It agrees, and would ${phase} the same cards: `, moves(actions)];
  const without = (cards, others) => others.reduce((left, card) => left.filter((_, at) => at !== left.indexOf(card)), cards);
  const [instead, kept] = [without(actions, made), without(made, actions)];
  const both = without(actions, instead);
  return [`It differs, and would ${phase} `, moves(instead), " instead of ", moves(kept), both.length > 0 && [`. Both ${phase} `, moves(both)]];
}
