// Playing a match. The server says what is legal and why.

import { card, inWords, isCard, likeliest, move } from "./cards.js";
import { ask, el, field, fill, heading, numbered, onKeys, select, sentence, warn } from "./dom.js";
import { facts, felt, outcome, panel, panels, seatName, trickJustEnded, trickOutcome } from "./table.js";

const CARD_MS = 380;
const TRICK_MS = 1000;
const PASS_SIZE = 3;

const PROMPTS = {
  bid: "Bid for the right to name the penalty suit.",
  name: "Name the penalty suit.",
  discard: "You have the widow. Choose a card to discard.",
  moon: "You shot the moon! Choose how it scores.",
  play: "Your turn.",
};

export function showGame(main, agents, key, first, signal) {
  const [board, hand, calls, side, advice] = ["div", "div.hand", "div.calls", "div", "p.advice"].map((tag) => el(tag));
  const status = el("p.status", { role: "status" });
  const adviser = select(numbered(agents), 0);
  const hintButton = el("button", { onclick: hint }, "Hint");
  const quick = el("input", { type: "checkbox", checked: matchMedia("(prefers-reduced-motion: reduce)").matches });
  let [state, scene, busy, picked, hinted] = [first, first.scenes[0], true, [], []];

  const tools = panel("Help", el("div.row", {}, field("Ask", adviser), hintButton), advice, el("label", {}, quick, " Play without pauses"));
  Object.assign(hand, { role: "group", ariaLabel: "Your hand" });
  fill(main, el("div.game", {}, el("div.stage", {}, board, status, calls, hand), el("aside", {}, tools, side)));
  heading(state.title, "New game");
  onKeys(signal, { ArrowLeft: () => moveFocus(-1), ArrowRight: () => moveFocus(1), h: hint });
  animate(first, null);

  async function animate(next, mover) {
    [state, picked, hinted] = [next, [], []];
    fill(advice);
    for (const [index, each] of state.scenes.entries()) {
      const ended = each.tricks_done > scene.tricks_done && trickJustEnded(each);
      const last = index === state.scenes.length - 1;
      scene = each;
      draw({ fresh: mover, linger: ended });
      const who = scene.to_act ? `${seatName(state.names, scene.to_act)} is thinking…` : "";
      status.textContent = ended ? trickOutcome(scene.last_trick, state.names) : who;
      if ((ended || !last) && !quick.checked) await new Promise((go) => setTimeout(go, ended ? TRICK_MS : CARD_MS));
      if (signal.aborted) return;
      mover = scene.to_act;
    }
    busy = false;
    status.textContent = prompt();
    if (trickJustEnded(scene)) draw({ linger: scene.phase === "over" });
    else drawControls();
    main.querySelector(".calls button:enabled, .hand .legal")?.focus({ preventScroll: true });
  }

  function prompt() {
    if (scene.phase === "over") return outcome(scene, state.names);
    const direction = { 1: "to the left", "-1": "to the right" }[scene.pass_offset] ?? "across";
    if (scene.phase === "pass") return `Choose three cards to pass ${direction}.`;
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
    hand.classList.toggle("long", scene.hand.length > 14);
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
      "aria-disabled": !legal && "true",
      "aria-pressed": scene.phase === "pass" && String(picked.includes(index)),
    });
  }

  function callButtons() {
    const button = (text, actions, more) => el("button", { onclick: () => send(actions), ...more }, text);
    if (scene.finished) return el("a.button.primary", { href: "#" }, "New game");
    if (scene.phase === "over") return button("Next deal", [], { ".primary": true });
    if (scene.phase === "pass") {
      const cards = picked.map((index) => scene.hand[index]);
      return button("Pass", cards, { ".primary": true, disabled: cards.length < PASS_SIZE });
    }
    return scene.legal.filter((each) => !isCard(each)).map((call) => button(inWords(call), [call], { ".hinted": hinted.includes(call) }));
  }

  function choose(name, index) {
    if (busy) return;
    if (name in scene.refusals) {
      status.textContent = sentence(`not the ${inWords(name)}: ${scene.refusals[name]}`);
    } else if (scene.phase === "pass") {
      picked = picked.includes(index) ? picked.filter((each) => each !== index) : [...picked, index].slice(-PASS_SIZE);
      drawControls();
      (picked.length === PASS_SIZE ? calls.firstChild : hand.children[index]).focus({ preventScroll: true });
    } else if (scene.legal.includes(name)) {
      send([name]);
    }
  }

  async function send(actions) {
    if (busy) return;
    main.ariaBusy = busy = true;
    const next = await ask(`games/${key}/moves`, { turn: state.turn, actions });
    if (next) return animate(next, scene.seat);
    const refusal = document.getElementById("alert").textContent;
    await animate((await ask(`games/${key}`)) ?? { ...state, scenes: [scene] }, null);
    warn(refusal);
  }

  async function hint() {
    if (hintButton.disabled) return;
    const { turn } = state;
    const answer = await ask(`games/${key}/hints`, { turn, agent: Number(adviser.value) });
    if (!answer || busy || turn !== state.turn) return;
    hinted = answer.actions;
    fill(advice, `${agents[adviser.value]} would choose `, answer.actions.map(move), likeliest(answer.probabilities));
    status.textContent = `Hint: ${answer.actions.map(inWords).join(", ")}.`;
    drawControls();
    main.querySelector(".hinted").focus({ preventScroll: true });
  }

  function moveFocus(step) {
    const stops = [...main.querySelectorAll(".calls button:enabled, .hand .legal")];
    stops.at((stops.indexOf(document.activeElement) + step) % stops.length)?.focus();
  }
}
