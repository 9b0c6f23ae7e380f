// A position from a real table, entered by clicking cards or as text. The server reads and checks it.

import { remember } from "./address.js";
import { doing, partsOf } from "./cards.js";
import { capital, el, field, fill, heading, latest, panel, request } from "./dom.js";
import { PILES, cardPicker } from "./picker.js";
import { rulesForm } from "./rules.js";
import { facts, felt } from "./table.js";
import { beliefs, heldCards, judging, valueTable } from "./values.js";

const LABELS = { ...PILES, mine: "Your own plays", totals: "Totals" };
const MINE = { name: "mine", help: "Which of those cards were yours. Optional: it lets the page notice a missing play." };
const PAUSE_MS = 300;

// The address holds the last `line` that could be read, and beside it any text that could not.
export async function showPosition(main, { setup, query, signal }) {
  const opened = await request("position", { line: query.line ?? "" }, signal).catch(() => null);
  let known = opened ?? (await request("position", {}, signal));
  let [otherRules, lineIsTyped] = ["variant" in query, false];

  const parts = [...setup.facts, MINE];
  const inputs = Object.fromEntries(parts.map(({ name }) => [name, el("input", { name, autocomplete: "off", spellcheck: "false", oninput: note, onchange: edit })]));
  const line = el("textarea", { rows: 3, spellcheck: "false", placeholder: "Paste a line here.", oninput: () => ((lineIsTyped = true), note()), onchange: readLine, onkeydown: enterCommits });
  const rules = rulesForm(setup.variants, otherRules ? query : known.form, edit, () => ((otherRules = true), note()));
  const picker = cardPicker({ inputs, into: query.into, known: () => known, edited: edit, noted: note });
  const [board, options, status] = [el("div"), el("div"), el("p.status", { role: "status" })];
  const believed = beliefs("beliefs" in query, signal, note);
  const judges = judging(query, known.engines, true, edit);
  const sending = latest(signal);

  const partField = (name) => {
    const { help } = parts.find((part) => part.name === name);
    return el("div", {}, field(LABELS[name] ?? capital(name.replaceAll("_", " ")), inputs[name]), el("small", {}, help));
  };
  const typed = panel(
    "Or type it",
    el("div.typed", {}, ["hand", "plays", "mine", "passed", "received", "totals"].map(partField)),
    field("All of it as one line, which hearts analyse takes too", line),
    el("details", {}, el("summary", {}, "More facts"), el("div.options", {}, Object.keys(inputs).filter((name) => !(name in LABELS)).map(partField))),
    rules.more,
  );
  const entry = el("div", {}, el("section.panel", {}, el("h1", {}, "What should I play?"), rules.main, picker.element), typed);
  const answer = el("div.answer", {}, el("div.stage", {}, board), panel("The options", el("div.row", {}, judges.fields), options), believed.element);
  fill(main, el("div.position", {}, entry, status, answer));

  for (const [name, input] of Object.entries(inputs)) input.value = query[name] ?? known.facts[name] ?? "";
  // A line that names its seat, as a review's does, leaves no doubt whose plays are whose.
  if (!("mine" in query) && known.facts.seat) inputs.mine.value = (known.own_plays ?? []).join(" ");
  line.value = (opened ? query.typed : query.line) ?? "";
  lineIsTyped = line.value !== "";
  picker.draw();
  readLine();

  // A space stands for a field that has been emptied, since the address leaves out empty values.
  function note() {
    const unread = Object.entries(inputs).filter(([name, { value }]) => value !== (known.facts[name] ?? ""));
    const drafts = { ...Object.fromEntries(unread.map(([name, { value }]) => [name, value || " "])), typed: lineIsTyped && line.value };
    const view = { into: picker.pile() !== "hand" && picker.pile(), ...judges.query(), beliefs: believed.on() && 1 };
    remember({ line: known.line, ...drafts, ...(otherRules && rules.query()), ...view }, signal);
  }

  function edit() {
    lineIsTyped = false;
    picker.draw();
    const given = Object.fromEntries(setup.facts.map(({ name }) => [name, inputs[name].value]));
    send({ line: known.line, facts: given, mine: inputs.mine.value, ...(otherRules && { rules: rules.asked() }) });
  }

  // An emptied line erases nothing. The person's own plays still hold if the hand is the same.
  function readLine() {
    if (!line.value.trim()) return edit();
    const sameHand = line.value.includes(`hand ${known.facts.hand};`);
    send({ line: line.value, mine: sameHand ? inputs.mine.value : "" });
  }

  // Firefox does not always report a change when a script takes the focus away.
  function enterCommits(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    line.blur();
    readLine();
  }

  // The answer respells each field, unless the person has typed more into it since.
  async function send(body) {
    const [wanted, wholeLine] = [sending(), !body.facts];
    const sent = new Map([line, ...Object.values(inputs)].map((control) => [control, control.value]));
    const sentRules = JSON.stringify(rules.asked());
    const respell = (control, text) => control.value === sent.get(control) && control.value !== text && (control.value = text);
    note();
    fill(options, el("p.work", {}, "Working it out…"));
    try {
      known = await request("position", body, wanted);
    } catch (refusal) {
      if (wanted.aborted) return;
      if (!wholeLine) respell(line, "");
      return refuse(refusal.message);
    }
    for (const [name, input] of Object.entries(inputs)) respell(input, known.facts[name] ?? body.mine);
    respell(line, known.line);
    if (wholeLine) rules.set(known.form);
    lineIsTyped &&= line.value !== known.line;
    otherRules &&= !wholeLine && JSON.stringify(rules.asked()) !== sentRules;
    show(known, wanted);
  }

  function refuse(message) {
    fill(status, message);
    fill(board);
    fill(options, el("p.quiet", {}, "They appear as soon as the position is whole."));
    believed.show(null);
  }

  async function show({ facts: texts, scene, names, refusal, title, engines }, wanted) {
    judges.offer(engines);
    heading(`A position, ${title}`);
    picker.draw();
    note();
    if (!scene) return refuse(texts.hand ? refusal : "Enter the cards that you hold now, and every card played so far, in order.");
    const draw = (best) => fill(board, felt(scene, names), facts(scene, names), heldCards(scene, best));
    draw();
    fill(status, "Your turn.");
    await new Promise((go) => setTimeout(go, PAUSE_MS));
    if (wanted.aborted) return;
    believed.show({ asked: judges.asked(known.line), names, seat: scene.seat });
    try {
      const analysis = await request("position/values", judges.asked(known.line), wanted);
      draw(analysis.actions[0].action);
      fill(status, "The engine ", doing({ phase: scene.phase, actions: partsOf(analysis.actions[0].action) }));
      fill(options, valueTable(analysis, scene.unit));
    } catch (fault) {
      if (!wanted.aborted) fill(options, el("p", {}, fault.message));
    }
  }
}
