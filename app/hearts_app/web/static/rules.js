// The fields that choose a variant, its seats and its options.

import { withCards } from "./cards.js";
import { el, field, fill, select } from "./dom.js";

const FLAG_WORDS = { true: "yes", false: "no" };

// `query` may hold a `variant`, `players` and options by name. `changed` is called when a change is
// complete, and `typed` as soon as it begins. An option follows the seats until it is given.
export function rulesForm(variants, query, changed, typed) {
  const choice = select(variants.map(({ name }) => [name, name]), null, { name: "variant", onchange: () => (set({ variant: choice.value }), typed(), changed()) });
  const seats = el("select", { name: "players", onchange: () => (showOptions(), typed(), changed()) });
  const [summary, options] = [el("p.summary"), el("div.options", { oninput: give, onchange: changed })];
  const chosen = () => variants[choice.selectedIndex];
  const usual = (name) => chosen().usual[seats.value][name] ?? "";
  let given = {};

  function set(values) {
    choice.selectedIndex = Math.max(variants.findIndex(({ name }) => name === values.variant), 0);
    const counts = Object.keys(chosen().usual);
    const count = counts.includes(values.players) ? values.players : String(chosen().players);
    given = Object.fromEntries(chosen().options.filter(({ name }) => name in values).map(({ name }) => [name, values[name]]));
    fill(seats, counts.map((each) => el("option", { selected: each === count }, each)));
    fill(summary, withCards(chosen().summary));
    showOptions();
  }

  function showOptions() {
    const shown = chosen().options.filter(({ name, rare }) => !rare || name in given);
    fill(options, shown.map((option) => optionField(option, given[option.name] ?? usual(option.name), usual(option.name))));
  }

  function give({ target }) {
    given[target.name] = target.value;
    typed();
  }

  function changes() {
    const typedIn = Object.entries(given).filter(([, value]) => value.trim());
    const players = Number(seats.value) === chosen().players ? [] : [["players", seats.value]];
    return [...players, ...typedIn];
  }

  set(query);
  return {
    set,
    main: [el("div.fields", {}, field("Variant", choice), field("Seats", seats)), summary],
    more: el("details", { open: Object.keys(given).length > 0 }, el("summary", {}, "Rule options"), options),
    players: () => Number(seats.value),
    query: () => ({ variant: choice.value, ...Object.fromEntries(changes()) }),
    asked: () => ({ variant: choice.value, options: changes().map((pair) => pair.join("=")) }),
  };
}

function optionField({ name, choices, example, help }, value, usual) {
  const attributes = { name, "aria-describedby": `help-${name}` };
  const control = choices
    ? select(choices.map((each) => [each, FLAG_WORDS[each] ?? each.replaceAll("_", " ")]), value, attributes)
    : el("input", { ...attributes, value, placeholder: example ? `as in ${example}` : usual });
  return el("div", {}, field(name.replaceAll("_", " "), control), el("small", { id: `help-${name}` }, withCards(help)));
}
