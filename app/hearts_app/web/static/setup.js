// The form that starts a game.

import { remember } from "./address.js";
import { ask, el, field, fill, heading, latest, request, select, waiting, warn } from "./dom.js";
import { redraw } from "./redraw.js";
import { rulesForm } from "./rules.js";
import { savedGames } from "./saved.js";

export async function showSetup(main, { setup, query, signal, enter }) {
  const saved = await request("games", null, signal);
  const given = Object.keys(query).length || !saved.games.length ? query : settingsOf(saved.games[0]);
  const rules = rulesForm(setup.variants, given, offer, note);
  const [ladder, opponents, unable, progress] = [el("div.ladder"), el("div.fields"), el("p.quiet"), el("span")];
  const offering = latest(signal);
  let [able, seated] = [[], Array.from({ length: rules.players() - 1 }, (_, index) => given[`seat${index + 1}`])];

  // Only what has changed is drawn again, since the person may be clicking on it.
  async function offer() {
    warn();
    if (opponents.children.length !== rules.players() - 1) showSeats();
    note();
    const answer = await ask("agents", rules.asked(), offering());
    if (!answer || JSON.stringify(answer.able) === JSON.stringify(able)) return;
    const rung = ({ name, words }) =>
      el("button", { type: "button", value: name, onclick: () => (seated.fill(name), showSeats()) }, el("strong", {}, name), el("span", {}, words));
    redraw(() => {
      able = answer.able;
      fill(ladder, able.map(rung));
      fill(unable, answer.unable.length > 0 && `These cannot play by these rules: ${answer.unable.join(", ")}.`);
      showSeats();
    });
  }

  function showSeats() {
    const names = able.map(({ name }) => name);
    const usual = setup.agents.find((name) => names.includes(name));
    seated = Array.from({ length: rules.players() - 1 }, (_, index) => seated[index] ?? seated.at(-1));
    if (able.length) seated = seated.map((name) => (names.includes(name) ? name : usual));
    const menu = (name, index) => {
      const onchange = ({ target }) => ((seated[index] = target.value), note());
      return field(`Seat ${index + 1}`, select(names.map((each) => [each, each]), name, { onchange }));
    };
    fill(opponents, seated.map(menu));
    note();
  }

  function note() {
    for (const rung of ladder.children) rung.ariaPressed = seated.includes(rung.value);
    remember({ ...rules.query(), ...bySeat(seated) }, signal);
  }

  async function start(event) {
    event.preventDefault();
    deal.disabled = true;
    fill(progress, waiting("Dealing…"));
    const opening = await ask("games", { ...rules.asked(), agents: seated }, signal);
    deal.disabled = false;
    fill(progress);
    if (opening) enter(opening);
  }

  const deal = el("button.primary", {}, "Deal");
  const against = [el("h2", {}, "Opponents, strongest first"), ladder, unable, el("h2", {}, "Or mix them, starting on your left"), opponents];
  const form = el("form.panel.setup", { onsubmit: start }, el("h1", {}, "New game"), rules.main, rules.more, against, el("div.start", {}, deal, progress));
  await offer();
  if (signal.aborted) return;
  heading();
  fill(main, el("div.lobby", {}, form, savedGames(saved, signal)));
}

const bySeat = (opponents) => Object.fromEntries(opponents.map((name, index) => [`seat${index + 1}`, name]));

const settingsOf = ({ form, agents, seat }) => ({ ...form, ...bySeat([...agents.slice(seat + 1), ...agents.slice(0, seat)]) });
