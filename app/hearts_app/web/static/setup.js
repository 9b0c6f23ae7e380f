// The form that starts a game.

import { ask, el, field, fill, heading, numbered, select } from "./dom.js";

export function showSetup(main, { variants, agents }, started) {
  const choice = select(numbered(variants.map((each) => each.name)), 0, { name: "variant", onchange: showVariant });
  const [summary, seats, opponents, options] = ["p.summary", "div", "div.fields", "div.fields"].map((tag) => el(tag));
  const chosen = () => variants[choice.value];

  function showVariant() {
    const { summary: words, seats: counts, players } = chosen();
    summary.textContent = words;
    const count = select(counts.map((each) => [each, each]), players, { name: "players", onchange: showOpponents });
    fill(seats, field("Seats", count));
    fill(options, chosen().options.map(optionField));
    showOpponents();
  }

  function showOpponents() {
    const before = [...opponents.querySelectorAll("select")].map((each) => Number(each.value));
    const others = Array.from({ length: seats.querySelector("select").value - 1 }, (_, index) =>
      field(`Seat ${index + 1}`, select(numbered(agents), before[index] ?? before.at(-1) ?? 0)),
    );
    fill(opponents, others);
  }

  async function start(event) {
    event.preventDefault();
    const changed = [...options.querySelectorAll("[name]")].filter((each) => each.value !== each.dataset.usual);
    const state = await ask("games", {
      variant: chosen().name,
      options: [seats.querySelector("select"), ...changed].map((each) => `${each.name}=${each.value}`),
      agents: [...opponents.querySelectorAll("select")].map((each) => Number(each.value)),
    });
    if (state) started(state);
  }

  const form = el(
    "form.panel.setup",
    { onsubmit: start },
    el("h1", {}, "New game"),
    el("div.fields", {}, field("Variant", choice), seats),
    summary,
    el("h2", {}, "Opponents, starting on your left"),
    opponents,
    el("details", {}, el("summary", {}, "Rule options"), options),
    el("button.primary", {}, "Deal"),
  );
  heading();
  fill(main, form);
  showVariant();
}

function optionField({ name, value, choices, example }) {
  const attributes = { name, "data-usual": value };
  const control = choices
    ? select(choices.map((each) => [each, each.replaceAll("_", " ")]), value, attributes)
    : el("input", { ...attributes, value, placeholder: example });
  return field(name.replaceAll("_", " "), control);
}
