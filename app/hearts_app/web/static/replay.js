// Stepping through one recorded game.

import { chips, likeliest, move } from "./cards.js";
import { ask, el, field, fill, heading, numbered, onKeys, select } from "./dom.js";
import { seatings } from "./library.js";
import { facts, felt, outcome, panel, panels, seatName } from "./table.js";

const ALL = "all";
const VERBS = { pass: "passes", discard: "discards", play: "plays" };

export async function showReplay(main, agents, number, signal) {
  let [deal, seat, step, advice] = [0, null, 0, null];
  let game = await ask(`records/${number}`, { deal, seat });
  if (!game || signal.aborted) return;

  const [board, hands, side, compared, duplicates] = ["div", "div.hands", "div", "div.advice", "div"].map((tag) => el(tag));
  const status = el("p.status", { role: "status" });
  const slider = el("input", { type: "range", min: 0, "aria-label": "Move", oninput: () => go(Number(slider.value)) });
  const everySeat = game.names.map((_, each) => [each, seatName(game.names, each)]);
  const viewer = select([[ALL, "All hands"], ...everySeat], ALL, { onchange: load });
  const deals = select(numbered(Array.from({ length: game.deals }, (_, each) => `${each + 1}`)), 0, { onchange: load });
  const adviser = select([["", "Nobody"], ...numbered(agents)], "", { onchange: compare });
  const moves = {
    ArrowUp: ["« Trick", () => go(trickStart(-1))],
    ArrowLeft: ["‹ Card", () => go(step - 1)],
    ArrowRight: ["Card ›", () => go(step + 1)],
    ArrowDown: ["Trick »", () => go(trickStart(1))],
  };
  const buttons = Object.values(moves).map(([text, onclick]) => el("button", { onclick }, text));
  const sideBySide = el("button", { onclick: showSeatings }, "Show this deal's seatings");
  const tools = panel("View", el("div.row", {}, field("Deal", deals), field("See", viewer)), field("Compare with", adviser), compared, sideBySide);
  const stage = el("div.stage", {}, board, status, el("div.calls", {}, buttons), slider, hands, duplicates);

  fill(main, el("div.game", {}, stage, el("aside", {}, tools, side)));
  heading(`Game ${number}, ${game.title}`, "All games");
  onKeys(signal, Object.fromEntries(Object.entries(moves).map(([key, [, handler]]) => [key, handler])));
  go(0);

  function go(to) {
    const forward = to === step + 1 && to < game.scenes.length;
    slider.max = game.scenes.length - 1;
    slider.value = step = Math.max(0, Math.min(to, slider.max));
    const [scene, before] = [game.scenes[step], game.scenes[step - 1]];
    const linger = before !== undefined && scene.tricks_done > before.tricks_done;
    fill(board, felt(scene, game.names, { fresh: forward ? before.to_act : null, linger }), facts(scene, game.names));
    fill(side, panels(scene, game));
    const shown = scene.hands?.map((cards, each) => [each, cards]) ?? [[scene.seat, scene.hand]];
    fill(hands, shown.map(([each, cards]) => el("div", { ".to-act": each === scene.to_act }, el("span", {}, seatName(game.names, each)), chips(cards))));
    fill(status, narration(scene));
    showAdvice();
  }

  function narration(scene) {
    if (scene.phase === "over") return outcome(scene, game.names);
    if (step === game.scenes.length - 1) return "The record ends here.";
    const next = game.moves[step];
    return [`Next, ${seatName(game.names, scene.to_act)} ${VERBS[scene.phase] ?? "says"} `, next ? move(next) : "a card"];
  }

  function trickStart(direction) {
    const starts = [...game.scenes.keys()].filter((at) => game.scenes[at].phase === "play" && !game.scenes[at].trick.length);
    return direction > 0 ? (starts.find((at) => at > step) ?? Infinity) : (starts.findLast((at) => at < step) ?? 0);
  }

  // Advice for another seat would give away its cards, so one seat's view shows only its own.
  function advisable(at) {
    return advice[at] && (seat === null || game.scenes[at].to_act === seat);
  }

  function showAdvice() {
    if (!advice) return fill(compared);
    const differing = [...advice.keys()].filter((at) => advisable(at) && advice[at].action !== game.moves[at]);
    const next = differing.find((at) => at > step) ?? differing[0];
    const here = advisable(step) && advice[step];
    const verdict = here && (here.action === game.moves[step] ? "It agrees: " : "It differs, and would choose ");
    fill(
      compared,
      here && el("p", {}, verdict, move(here.action), likeliest(here.probabilities)),
      el("button", { disabled: next === undefined, onclick: () => go(next) }, `Next of ${differing.length} differences`),
    );
  }

  async function load() {
    const wanted = { deal: Number(deals.value), seat: viewer.value === ALL ? null : Number(viewer.value) };
    const loaded = await ask(`records/${number}`, wanted);
    if (!loaded) return;
    const sameDeal = wanted.deal === deal;
    [game, { deal, seat }, advice] = [loaded, wanted, sameDeal ? advice : null];
    go(sameDeal ? step : 0);
    if (!sameDeal) {
      fill(duplicates);
      compare();
    }
  }

  async function compare() {
    const [agent, asked] = [adviser.value, deal];
    fill(compared, agent !== "" && "Thinking…");
    const answer = agent === "" ? null : await ask(`records/${number}/advice`, { deal, agent: Number(agent) });
    if (agent !== adviser.value || asked !== deal) return;
    advice = answer;
    showAdvice();
  }

  async function showSeatings() {
    const games = await ask(`records/${number}/seatings`, { deal });
    if (games) fill(duplicates, panel("The same cards in each seating", seatings(games, number))).scrollIntoView();
  }
}
