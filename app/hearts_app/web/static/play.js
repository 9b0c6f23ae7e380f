// Playing a match. The server says what is legal and why.

import { link } from "./address.js";
import { card, inWords, isCard, likeliest, moves } from "./cards.js";
import { ask, el, field, fill, heading, latest, onKeys, panel, request, plural, select, sentence, waiting, warn } from "./dom.js";
import { withoutRepeats } from "./gestures.js";
import { inAList, seatName, shortName } from "./names.js";
import { ratingPanel } from "./rating.js";
import { facts, felt, news, outcome, panels, passDirection, trickJustEnded, trickOutcome } from "./table.js";

const CARD_MS = 380;
const TRICK_MS = 1000;

const PROMPTS = {
  bid: "Bid chips to name the penalty suit.",
  name: "Name the penalty suit.",
  moon: "You shot the moon! Choose how it scores.",
  play: "Your turn.",
};

export async function showGame(main, { key, opening, signal }) {
  const first = opening ?? (await request(`games/${key}`, null, signal));
  const { able } = await request(`games/${key}/agents`, null, signal);
  const [board, hand, calls, side, rated, advice] = ["div.board", "div.hand", "div.calls", "div", "div", "p.advice"].map((tag) => el(tag));
  const [status, happened] = [el("p.status", { role: "status" }), el("p.news", { "aria-live": "polite" })];
  const adviser = select(able.map(({ name }) => [name, name]), null);
  const hintButton = el("button", { onclick: hint }, "Hint");
  const quick = el("input", { type: "checkbox", checked: matchMedia("(prefers-reduced-motion: reduce)").matches });
  const asking = latest(signal);
  let [state, scene, busy, picked, hinted] = [first, first.scenes[0], true, [], []];
  let heldBefore = scene.hand;

  const tools = panel("Help", el("div.row", {}, field("Ask", adviser), hintButton), advice, el("label", {}, quick, " Play without pauses"));
  Object.assign(hand, { role: "group", ariaLabel: "Your hand" });
  fill(main, el("div.game.playing", {}, withoutRepeats(el("div.stage", {}, board, el("div", {}, happened, status), calls, hand)), el("aside", {}, rated, tools, side)));
  heading(state.title);
  onKeys(signal, { ArrowLeft: () => moveFocus(-1), ArrowRight: () => moveFocus(1), h: hint });
  animate(first, null);

  async function animate(next, mover) {
    [state, picked, hinted] = [next, [], []];
    heldBefore = scene.phase === "over" ? next.scenes[0].hand : scene.hand;
    fill(advice);
    for (const [index, each] of state.scenes.entries()) {
      const ended = each.tricks_done > scene.tricks_done && trickJustEnded(each);
      const last = index === state.scenes.length - 1;
      scene = each;
      draw({ fresh: mover, linger: ended });
      happened.textContent = news(state.scenes.slice(0, index + 1).flatMap((shown) => shown.news), state.names);
      const who = scene.to_act !== null && scene.to_act !== scene.seat ? `${seatName(state.names, scene.to_act)} is thinking…` : "";
      status.textContent = ended ? trickOutcome(scene.last_trick, state.names) : who;
      if ((ended || !last) && !quick.checked) await new Promise((go) => setTimeout(go, ended || scene.news.length ? TRICK_MS : CARD_MS));
      if (signal.aborted) return;
      mover = scene.to_act;
    }
    busy = false;
    fill(status, prompt());
    if (scene.finished) fill(rated, ratingPanel(key, scene.unit, signal));
    if (trickJustEnded(scene)) draw({ linger: scene.phase === "over" });
    else drawControls();
    main.querySelector(".calls button:enabled:not(.offer), .hand .legal")?.focus({ preventScroll: true });
  }

  function prompt() {
    if (scene.phase === "over") return outcome(scene, state.names);
    if (scene.phase === "pass") return `Choose three cards to pass ${passDirection(scene)}.`;
    if (scene.phase === "discard") {
      const left = scene.widow_size - scene.discards.length;
      return `Choose ${plural(left, scene.discards.length ? "more card" : "card")} to discard${left > 1 ? ", one at a time" : ""}. Discards count against you.`;
    }
    const played = scene.trick.at(-1);
    const after = played ? ` ${seatName(state.names, played.seat)} played the ${inWords(played.card)}.` : "";
    return scene.phase === "play" && !played ? "Your lead." : PROMPTS[scene.phase] + after;
  }

  function draw(effects) {
    fill(board, felt(scene, state.names, effects), facts(scene, state.names));
    fill(side, panels(scene, state));
    drawControls();
  }

  function drawControls() {
    main.ariaBusy = busy;
    hintButton.disabled = busy || scene.phase === "over";
    hand.style.setProperty("--cards", scene.hand.length);
    fill(hand, scene.hand.map(cardInHand));
    fill(calls, !busy && callButtons());
  }

  function cardInHand(name, index) {
    const legal = !busy && scene.legal.includes(name);
    return card(name, {
      onclick: () => choose(name, index),
      ".legal": legal,
      ".barred": !busy && !legal && scene.legal.some(isCard),
      ".hinted": hinted.includes(name),
      ".received": !heldBefore.includes(name),
      "aria-disabled": !legal && "true",
      "aria-pressed": scene.phase === "pass" && String(picked.includes(index)),
    });
  }

  function callButtons() {
    const button = (text, actions, more) => el("button", { onclick: () => send("moves", actions), ...more }, text);
    if (state.certain) return [el("span", {}, state.certain), el("button.offer", { onclick: () => send("rest") }, "Play out the rest")];
    if (scene.phase === "over") {
      const onward = scene.finished ? el("a.button.primary", { href: link("new") }, "New game") : button("Next deal", [], { ".primary": true });
      return [onward, el("a.button", { href: link(`${key}/review`, { deal: scene.sheet.length }) }, "Review")];
    }
    if (scene.phase === "pass") {
      const cards = picked.map((index) => scene.hand[index]);
      return button("Pass", cards, { ".primary": true, disabled: cards.length < scene.due });
    }
    const callButton = (call) => button(inWords(call).replace(/^bid /, ""), [call], { "aria-label": inWords(call), ".hinted": hinted.includes(call) });
    return scene.legal.filter((each) => !isCard(each)).map(callButton);
  }

  function choose(name, index) {
    if (busy) return;
    if (name in scene.refusals) {
      status.textContent = sentence(`not the ${inWords(name)}: ${scene.refusals[name]}`);
    } else if (scene.phase === "pass") {
      picked = picked.includes(index) ? picked.filter((each) => each !== index) : [...picked, index].slice(-scene.due);
      drawControls();
      (picked.length === scene.due ? calls.firstChild : hand.children[index]).focus({ preventScroll: true });
    } else if (scene.legal.includes(name)) {
      hand.children[index].classList.add("sent");
      send("moves", [name]);
    }
  }

  async function send(kind, actions) {
    if (busy) return;
    main.ariaBusy = busy = true;
    asking();
    warn();
    const opponents = [...new Set(state.names.filter((_, seat) => seat !== scene.seat))];
    fill(status, waiting(`Waiting for ${inAList(opponents.map((name) => shortName(opponents, name)))}…`));
    const next = await ask(`games/${key}/${kind}`, { turn: state.turn, actions }, signal);
    if (next) return animate(next, scene.seat);
    const now = await ask(`games/${key}`, null, signal);
    if (!signal.aborted) animate(now ?? { ...state, scenes: [scene] }, null);
  }

  async function hint() {
    if (hintButton.disabled) return;
    const [{ turn }, asked] = [state, asking()];
    const name = adviser.value;
    fill(advice, waiting(`${name} is thinking…`));
    const answer = await ask(`games/${key}/hints`, { turn, agent: name }, asked);
    if (asked.aborted) return;
    if (!answer) return fill(advice);
    hinted = answer.actions;
    fill(advice, `${name} would choose `, moves(answer.actions), likeliest(answer.probabilities));
    status.textContent = `Hint: ${answer.actions.map(inWords).join(", ")}.`;
    drawControls();
    main.querySelector(".hinted").focus({ preventScroll: true });
  }

  function moveFocus(step) {
    const stops = [...main.querySelectorAll(".calls button:enabled, .hand .legal")];
    stops.at((stops.indexOf(document.activeElement) + step) % stops.length)?.focus();
  }
}
