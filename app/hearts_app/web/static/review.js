// Reviewing one seat's decisions, each from what that seat then knew.

import { fromOne, link, remember, whole } from "./address.js";
import { curve, isJudged, strip, verdict, worst } from "./charts.js";
import { Refusal, ask, el, field, fill, heading, latest, onKeys, panel, request, select, warn } from "./dom.js";
import { withoutRepeats } from "./gestures.js";
import { seatName } from "./names.js";
import { redraw } from "./redraw.js";
import { dealMenu } from "./replay.js";
import { facts, felt, tricksSoFar } from "./table.js";
import { beliefs, heldCards, judging, valueTable } from "./values.js";
import { worker } from "./work.js";

export async function showReview(main, { game, source, own, query, signal, enter }) {
  const { seat, names, title, match, deals, engines, decisions } = await request(`${source}/review`, { seat: whole(query.seat) }, signal);
  if (!decisions.length) throw new Refusal("That seat has made no move in this game.");
  for (const each of decisions) each.inherited = each.player !== names[seat];
  const judges = judging(query, engines, match, () => reopen());
  const { by } = judges.asked();
  const inDeal = (deal) => decisions.filter((each) => each.deal === deal);
  const asked = inDeal(fromOne(query.deal));
  const opensAt = (each) => ("move" in query ? each.move >= whole(query.move) : !each.inherited);
  let [current, chances] = [asked.find(opensAt) ?? ("deal" in query ? asked[0] : decisions.find(opensAt)) ?? decisions.at(-1), null];
  let shown = { deal: current.deal, ...(await request(source, { deal: current.deal, seat }, signal)) };

  const [course, costs, mistakes, board, options, tricks, links] = ["div", "div", "div", "div", "div", "div", "span.links"].map((tag) => el(tag));
  const [status, work, loading] = [el("p.status", { role: "status" }), worker(signal, { atOnce: 2 }), latest(signal)];
  const believed = beliefs("beliefs" in query, signal, note);
  const reopen = (changes) => (location.hash = link(`${game}/review`, { ...place(), ...changes }));
  const seats = select(names.map((_, each) => [each, seatName(names, each)]), seat, { onchange: () => reopen({ seat: seats.value, move: null }) });
  const dealChoice = dealMenu(deals, current.deal, () => chooseDeal(Number(dealChoice.value)));
  const menus = el("div.fields", {}, field("Seat", seats), deals > 1 && field("Deal", dealChoice), judges.fields);
  const steps = { ArrowLeft: () => step(-1), ArrowRight: () => step(1) };
  const arrows = [["‹", "Previous decision", steps.ArrowLeft], ["›", "Next decision", steps.ArrowRight]];
  const calls = el("div.calls", {}, arrows.map(([text, label, onclick]) => el("button", { "aria-label": label, onclick }, text)), withoutRepeats(el("button.primary", { onclick: playOn }, "Play on from here")));
  const stage = el("div.stage", {}, status, board, calls, links);
  const overview = el("section.panel.overview", {}, match && [el("h2", {}, "Chance of winning the match"), course], el("h2", {}, "What each decision cost"), costs);
  const side = [el("section.panel.settings", {}, menus), panel("Worst moves", mistakes), panel("The options", options), panel("Tricks so far", tricks)];

  fill(main, el("div.study", {}, el("div", {}, overview, stage, believed.element), el("aside", {}, side), work.element));
  heading(`Review of ${own ? "your game" : `game ${game}`}, ${title}`);
  onKeys(signal, steps);
  const judge = (decision) => ({
    decision,
    path: "position/values",
    body: { ...judges.asked(decision.position), including: decision.action },
    take: (analysis) => ((decision.analysis = analysis), drawCharts(), decision === current && drawPosition()),
  });
  const plot = match ? [{ path: `${source}/course`, take: (answer) => ((chances = answer), drawCharts()) }] : [];
  work.start("Reviewing", [...plot, ...decisions.filter(isJudged).map(judge)].sort((a, b) => urgency(a) - urgency(b)));
  draw();

  function urgency({ decision = current }) {
    return decision === current ? 0 : decision.deal === current.deal ? 1 : 2;
  }

  function place() {
    return { seat, deal: current.deal > 0 && current.deal + 1, move: current.move, ...judges.query(), beliefs: believed.on() && 1 };
  }

  function note() {
    remember(place(), signal);
  }

  function step(direction) {
    choose(decisions[decisions.indexOf(current) + direction] ?? current);
  }

  function chooseDeal(deal) {
    choose(inDeal(deal)[0] ?? current);
  }

  async function choose(decision) {
    const [{ deal }, wanted] = [decision, loading()];
    const loaded = deal === shown.deal ? shown : await ask(source, { deal, seat }, wanted);
    if (!loaded) return void (wanted.aborted || (dealChoice.value = current.deal));
    if (loaded !== shown) warn();
    [current, shown] = [decision, { ...loaded, deal }];
    work.prefer(urgency);
    draw();
  }

  function draw() {
    dealChoice.value = current.deal;
    drawCharts();
    drawPosition();
    note();
  }

  function drawCharts() {
    const visit = async (decision) => (await choose(decision), stage.scrollIntoView({ block: "nearest" }));
    redraw(() => {
      fill(course, chances ? curve(chances, names, seat, current.deal, chooseDeal) : [el("div.curve"), el("p.legend", {}, "…")]);
      fill(costs, strip(inDeal(current.deal), current, by, shown.scenes[0].unit, choose));
      fill(mistakes, worst(decisions, current, by, deals > 1, visit));
    });
  }

  function drawPosition() {
    const [scene, { analysis, action, forced, inherited, position, deal, move }] = [shown.scenes[current.move], current];
    const unjudged = inherited ? "Another player's move is not judged." : forced ? "There was no choice." : "This move is not judged yet.";
    fill(status, verdict(current, seatName(names, seat), by, scene.unit));
    fill(board, felt(scene, names), facts(scene, names), heldCards(scene, analysis?.actions[0].action, action));
    fill(options, analysis ? valueTable(analysis, scene.unit, action) : el("p.quiet", {}, unjudged));
    fill(tricks, tricksSoFar(shown.scenes.slice(0, move + 1), names));
    fill(
      links,
      el("a", { href: link(own ? `${game}/replay` : game, { deal: deal > 0 && deal + 1, move }) }, "Replay with all hands"),
      el("a", { href: link("position", { line: position, ...judges.query() }) }, "Change this position"),
      own && el("a", { href: link(game) }, "Back to the table"),
    );
    believed.show({ asked: judges.asked(position), names, seat });
  }

  async function playOn() {
    const opening = await ask(`${source}/games`, { deal: current.deal, move: current.move }, loading());
    if (opening) enter(opening);
  }
}
