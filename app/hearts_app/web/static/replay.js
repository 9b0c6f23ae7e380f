// Stepping through one recorded game.

import { fromOne, link, remember, whole } from "./address.js";
import { chip, chips, doing } from "./cards.js";
import { comparison } from "./compare.js";
import { ask, el, field, fill, heading, latest, numbered, onKeys, panel, request, select, warn } from "./dom.js";
import { seatName } from "./names.js";
import { seatingSteps, seatings } from "./seatings.js";
import { facts, felt, news, outcome, panels } from "./table.js";

const ALL = "all";
const TASKS = { name: "name the suit", moon: "choose how the moon scores" };

export const dealMenu = (count, deal, onchange) =>
  select(numbered(Array.from({ length: count }, (_, each) => `${each + 1}`)), deal, { onchange });

export async function showReplay(main, { game: number, source, own, query, signal }) {
  let [deal, seat, step, sideBySide] = [fromOne(query.deal), whole(query.seat), 0, !own && "seatings" in query];
  let game = await request(source, { deal, seat }, signal);
  const { able, unable } = await request(`${source}/agents`, null, signal);

  const [board, hands, side, duplicates] = ["div", "div.hands", "div", "div"].map((tag) => el(tag));
  const [status, happened] = [el("p.status", { role: "status" }), el("p.news")];
  const slider = el("input", { type: "range", min: 0, "aria-label": "Move", oninput: () => go(Number(slider.value)) });
  const everySeat = game.names.map((_, each) => [each, seatName(game.names, each)]);
  const viewer = select([[ALL, "All hands"], ...everySeat], seat ?? ALL, { onchange: load });
  const deals = dealMenu(game.deals, deal, load);
  const compared = comparison({ source, able, unable, chosen: query.compare, signal, go, changed: note });
  const [loading, laying] = [latest(signal), latest(signal)];
  const keys = {
    ArrowUp: ["« Trick", () => go(trickStart(-1))],
    ArrowLeft: ["‹ Card", () => go(step - 1)],
    ArrowRight: ["Card ›", () => go(step + 1)],
    ArrowDown: ["Trick »", () => go(trickStart(1))],
  };
  const buttons = Object.values(keys).map(([text, onclick]) => el("button", { onclick }, text));
  const toggle = el("button", { onclick: toggleSeatings });
  const others = el("div.row.others", { hidden: true });
  const reviews = el("div.row");
  const menus = el("div.row", {}, game.deals > 1 && field("Deal", deals), field("See", viewer));
  const tools = panel("View", menus, compared.element);
  const stage = el("div.stage", {}, others, duplicates, board, el("div.calls", {}, buttons), slider, happened, status, hands);

  fill(main, el("div.game", {}, stage, el("aside", {}, tools, panel("Review a seat", reviews), side)));
  heading(own ? game.title : `Game ${number}, ${game.title}`);
  onKeys(signal, Object.fromEntries(Object.entries(keys).map(([key, [, handler]]) => [key, handler])));
  go(Number(whole(query.move)) || 0);
  compared.load(deal, game.choices);
  showSeatings();
  if (!own) offerSeatings();

  function place() {
    return { deal: deal > 0 && deal + 1, move: step || null, seat, compare: compared.agent(), seatings: sideBySide && seat === null && 1 };
  }

  function note() {
    remember(place(), signal);
  }

  function go(to) {
    const forward = to === step + 1 && to < game.scenes.length;
    slider.max = game.scenes.length - 1;
    slider.value = step = Math.max(0, Math.min(Math.trunc(to), slider.max));
    const [scene, before] = [game.scenes[step], game.scenes[step - 1]];
    const linger = before !== undefined && scene.tricks_done > before.tricks_done;
    fill(board, felt(scene, game.names, { fresh: forward ? before.to_act : null, linger }), facts(scene, game.names));
    fill(side, panels(scene, game));
    fill(hands, handRows(scene, game.names));
    if (hands.querySelector(".received")) hands.append(el("p.quiet.key", {}, "Blue cards were received in the pass."));
    fill(happened, news(scene.news, game.names));
    fill(status, narration(scene));
    fill(reviews, everySeat.map(([each, name]) => el("a.button", { href: link(`${number}/review`, { seat: each, deal: deal > 0 && deal + 1 }) }, name)));
    compared.show(step);
    note();
  }

  // One seat's view has only that seat's choices, so it never tells what another is about to do.
  function narration(scene) {
    if (scene.phase === "over") return outcome(scene, game.names);
    if (step === game.scenes.length - 1) return "The record ends here.";
    const choice = game.choices.findLast(({ move }) => move <= step);
    const tookOver = choice?.seat === scene.to_act && choice.player !== game.names[choice.seat];
    const name = tookOver ? choice.player : seatName(game.names, scene.to_act);
    if (seat !== null && seat !== scene.to_act) return `Next, ${name} ${name === "you" ? "are" : "is"} to ${TASKS[scene.phase] ?? scene.phase}.`;
    return [`Next, ${name} `, doing({ ...choice, actions: choice.actions.slice(step - choice.move) }, name)];
  }

  function trickStart(direction) {
    const starts = [...game.scenes.keys()].filter((at) => game.scenes[at].phase === "play" && !game.scenes[at].trick.length);
    return direction > 0 ? (starts.find((at) => at > step) ?? Infinity) : (starts.findLast((at) => at < step) ?? 0);
  }

  async function load() {
    const wanted = { deal: Number(deals.value), seat: viewer.value === ALL ? null : Number(viewer.value) };
    const asked = loading();
    const loaded = await ask(source, wanted, asked);
    if (asked.aborted) return;
    if (!loaded) return void ([deals.value, viewer.value] = [deal, seat ?? ALL]);
    warn();
    const sameDeal = wanted.deal === deal;
    [game, { deal, seat }] = [loaded, wanted];
    go(sameDeal ? step : 0);
    compared.load(deal, game.choices);
    showSeatings();
  }

  // The first search of a large file takes a while, so the game does not wait for it.
  async function offerSeatings() {
    const games = await ask(`${source}/seatings`, null, signal);
    if (!games || (games.length < 2 && !sideBySide)) return;
    fill(others, seatingSteps(games, Number(number), (other) => (location.hash = link(other, place()))), toggle);
    others.hidden = false;
  }

  function toggleSeatings() {
    sideBySide = !sideBySide;
    note();
    showSeatings();
  }

  async function showSeatings() {
    const [shown, wanted] = [sideBySide && seat === null, laying()];
    toggle.textContent = `${shown ? "Hide" : "Show"} this deal's seatings`;
    Object.assign(toggle, { disabled: seat !== null, title: seat === null ? "" : "They show every card. See all hands first." });
    fill(duplicates);
    const games = shown && (await ask(`${source}/seatings`, { deal }, wanted));
    if (!games) return;
    fill(duplicates, seatings(games, Number(number), deal));
    const current = duplicates.querySelector(".current");
    current.parentElement.scrollLeft = current.offsetLeft - current.offsetWidth / 2;
  }
}

function handRows(scene, names) {
  const shown = scene.hands?.map((_, seat) => [seat, scene.hands[seat], scene.passes[seat], scene.receipts[seat]]);
  return (shown ?? [[scene.seat, scene.hand, [], scene.received]]).map(([seat, cards, passed, received]) => {
    const copies = (list, name) => list.filter((each) => each === name).length;
    const isNew = (name, index) => copies(cards.slice(0, index), name) < copies(received, name);
    const held = cards.map((name, index) => chip(name, isNew(name, index) ? { ".received": true, note: ", received" } : {}));
    const given = passed.length > 0 && el("span.passed", {}, "passed ", chips(passed));
    return el("div", { ".to-act": seat === scene.to_act }, el("span", {}, seatName(names, seat)), el("span.held", {}, el("span.chips", {}, held), given));
  });
}
