// Drawing a scene: the seats round the felt, the trick, and the panels beside them.

import { SUIT_WORDS, card, chip, chips, withCards } from "./cards.js";
import { el, panel, plural, sentence } from "./dom.js";
import { inAList, nameAndNumber, seatName } from "./names.js";
import { score, scoreSheet, teamName } from "./scores.js";

export const passDirection = ({ pass_offset }) => ({ 1: "to the left", "-1": "to the right" })[pass_offset] ?? "across";

export function trickJustEnded(scene) {
  return Boolean(scene.last_trick) && scene.trick.length === 0;
}

// `fresh` is the seat whose card has just been played, and `linger` keeps a finished trick on show.
export function felt(scene, names, { fresh = null, linger = false } = {}) {
  const place = (seat) => seatPlace((seat - (scene.seat ?? 0) + names.length) % names.length, names.length);
  const finished = linger && trickJustEnded(scene) ? scene.last_trick : null;
  const played = (finished?.plays ?? scene.trick).map(({ seat, card: name, cancelled }) =>
    card(name, {
      ...place(seat),
      note: `, played by ${seatName(names, seat)}${cancelled ? ", cancelled" : ""}`,
      ".cancelled": cancelled,
      ".fresh": seat === fresh,
      ".winner": seat === finished?.winner,
    }),
  );
  const seats = names.map((_, seat) => seatTile(scene, names, seat, place(seat)));
  const trick = el("div.trick", { role: "group", "aria-label": "The trick" }, played);
  const looks = { ".many": names.length > 4, ".crowded": names.length > 6, ".uneven": scene.stock_size !== undefined };
  return el("section.felt", { "aria-label": "The table", ...looks }, seats, trick);
}

// Where the seat sits that is `places` to the viewer's left: on the unit circle, and in the two
// rows that a small table has instead. Both go clockwise from the middle of the near side.
function seatPlace(places, seats) {
  const turn = (2 * Math.PI * places) / seats;
  const [near, far] = [Math.floor(seats / 2), Math.ceil(seats / 2)];
  const toTheLeft = Math.floor(near / 2);
  const isFar = places > toTheLeft && places <= toTheLeft + far;
  const column = isFar ? places - toTheLeft - 1 : (toTheLeft - places + seats) % seats;
  const across = (column + 0.5) / (isFar ? far : near) - 0.5;
  return { "--x": (-Math.sin(turn)).toFixed(3), "--y": Math.cos(turn).toFixed(3), "--across": across.toFixed(3), "--row": isFar ? -1 : 1, "--columns": far };
}

function seatTile(scene, names, seat, place) {
  const bid = scene.bids?.find(([bidder]) => bidder === seat);
  const drawn = (scene.draws ?? []).reduce((sum, [, drawer, cards]) => sum + (drawer === seat) * cards, 0);
  const team = scene.teams.findIndex((seats) => seats.includes(seat));
  const side = team >= 0 && seat !== scene.seat && (scene.teams[team].includes(scene.seat) ? "partner" : teamName(scene, team));
  const notes = [side, bid && (bid[1] ? `bid ${bid[1]}` : "no bid"), drawn > 0 && `drew ${drawn}`].filter(Boolean);
  const scored = scene.phase === "over" ? scene.sheet.at(-1) : null;
  const points = scored ? result(scored.scores[seat], scene.unit) : plural(scene.points[seat], "pt");
  const held = scored ? scored.shooter === seat && "☾ moon" : plural(scene.hand_sizes[seat], "card");
  const [name, number] = nameAndNumber(names, seat);
  return el(
    "div.seat",
    { ...place, ".to-act": seat === scene.to_act, title: names[seat] + number },
    el("strong", {}, el("span", {}, name), number),
    el("span", {}, points, held && el("span.count", { ".moon": scored }, held)),
    notes.length > 0 && el("em", {}, notes.join(", ")),
  );
}

// It must fit on one line of a phone's narrow tile.
function result(value, unit) {
  if (unit === "chips") return `${score(value, unit)} ${Math.abs(value) === 1 ? "chip" : "chips"}`;
  return unit === "points" ? plural(value, "pt") : `team: ${value}`;
}

export function facts(scene, names) {
  const suit = scene.penalty_suit === undefined ? "H" : scene.penalty_suit;
  const widowSeat = scene.widow_seat == null ? "face down" : `taken by ${seatName(names, scene.widow_seat)}`;
  const teamPoints = (seats, team) => [`${teamName(scene, team)}: ${plural(seats.reduce((sum, seat) => sum + scene.points[seat], 0), "pt")}`];
  const noAuction = scene.bids?.length === 0 && scene.bidder !== null && scene.phase !== "over";
  const items = [
    [`Deal ${scene.deals_played + (scene.phase !== "over")}`],
    [scene.pass_offset ? `Pass ${passDirection(scene)}` : "No pass"],
    scene.two_decks && ["Two decks"],
    ...(scene.phase === "over" ? [] : scene.teams.map(teamPoints)),
    scene.pot !== undefined && [`${scene.phase === "over" ? "Left in the pot" : "Pot"}: ${plural(scene.pot, "chip")}`],
    noAuction && ["No auction, since the pot was not won"],
    scene.penalty_suit && [`Penalty suit: ${SUIT_WORDS[suit]}`],
    suit && scene.broken !== null && [`${SUIT_WORDS[suit]} ${scene.broken ? "broken" : "not broken"}`],
    scene.stock_size !== undefined && [`Stock: ${scene.stock_size} `, chips((scene.stock ?? []).slice(0, 6))],
    scene.widow_size > 0 && [`Widow of ${scene.widow_size}, ${widowSeat} `, chips(scene.widow)],
    scene.discards?.length > 0 && ["Discarded ", chips(scene.discards)],
    scene.waiting?.length > 0 && ["Waiting ", chips(scene.waiting)],
    scene.seat !== null && scene.passed.length > 0 && ["Passed ", chips(scene.passed)],
    scene.seat !== null && scene.received.length > 0 && ["Received ", chips(scene.received)],
  ];
  return el("ul.facts", {}, items.filter(Boolean).map((item) => el("li", {}, item)));
}

export function trickChips({ plays, winner }) {
  const each = ({ seat, card: name, cancelled }) => chip(name, { ".cancelled": cancelled, ".winner": seat === winner });
  return el("span.chips", {}, plays.map(each));
}

export function tricksSoFar(scenes, names) {
  const tricks = scenes.filter((scene, at) => scene.tricks_done > scenes[at - 1]?.tricks_done).map((scene) => scene.last_trick);
  const row = (trick) => el("li", {}, trickChips(trick), el("small", {}, ` led by ${seatName(names, trick.plays[0].seat)}`));
  return tricks.length ? el("ol.tricks", {}, tricks.map(row)) : el("p.quiet", {}, "None yet.");
}

export function trickOutcome({ winner, plays }, names) {
  if (winner !== null) return `Taken by ${seatName(names, winner)}.`;
  return `Nobody takes it, since the ${SUIT_WORDS[plays[0].card[1]]} cancel out. It goes to the next winner.`;
}

// Draws, the widow, the last cards and the pot: what happens between two moves.
export function news(items, names) {
  const told = ({ seats, did }) => [inAList(seats.map((seat) => seatName(names, seat))), did].filter(Boolean).join(" ");
  return items.map((item) => (names[item.seats[0]] === "you" ? sentence(told(item)) : `${told(item)}.`)).join(" ");
}

export function outcome(scene, names) {
  const { shooter } = scene.sheet.at(-1);
  const moon = shooter === null ? "" : `${names[shooter] === "you" ? "You" : seatName(names, shooter)} shot the moon! `;
  if (!scene.ending) return `${moon}The deal is over.`;
  return [moon, el("strong.verdict", {}, scene.ending.verdict), " ", scene.ending.reason];
}

export function panels(scene, { names, rules }) {
  const last = scene.last_trick;
  return [
    last && panel("Last trick", trickChips(last), el("p", {}, trickOutcome(last, names))),
    panel("Scores", el("div.scrolls", {}, scoreSheet(scene, names))),
    panel("Rules", el("ul.rules", {}, rules.map((rule) => el("li", {}, withCards(rule))))),
  ];
}
