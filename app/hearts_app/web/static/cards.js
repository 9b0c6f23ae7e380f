// Cards, drawn from their names, such as "QS".

import { el } from "./dom.js";

export const SUIT_WORDS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const RANK_WORDS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };
const CALL_WORDS = { "moon add": "add to the others", "moon subtract": "take off my total" };

export const isCard = (action) => action.length === 2;
// An analysis names a whole pass or discard as one action, such as "KD KH QS".
const isSet = (action) => /^(\w[CDHS] )+\w[CDHS]$/.test(action);
export const partsOf = (action = "") => (isSet(action) ? action.split(" ") : [action]);

// The cards in a field, typed as the server reads them: "10c ♠Q", "S:AQ4 H:K72" or "AQ4.K72.J98.T653".
// Any other word stays as it is, for the server to read or refuse.
export function cardsInText(text) {
  const letters = text.toUpperCase().replace(/[♣♦♥♠♧♢♡♤❤]/g, (symbol) => "CDHSCDHSH"["♣♦♥♠♧♢♡♤❤".indexOf(symbol)]);
  const words = letters.replace(/[\ufe0e\ufe0f]/g, "").split(/[\s,]+/).filter(Boolean);
  const plain = words.map((word) => word.replace(/^10(?=[CDHS]$)|(?<=^[CDHS])10$/, "T"));
  const named = plain.map((word) => word.replace(/^([CDHS])([2-9TJQKA])$/, "$2$1"));
  const joined = words.join("").replaceAll("10", "T").replace(/[-–—:]/g, "");
  const ofSuit = (ranks, suit) => [...ranks].map((rank) => rank + suit);
  if (named.every((word) => /^[2-9TJQKA][CDHS]$/.test(word))) return named;
  if (/^[2-9TJQKA]*(\.[2-9TJQKA]*){3}$/.test(joined)) return joined.split(".").flatMap((ranks, at) => ofSuit(ranks, "SHDC"[at]));
  const bySuit = /^[CDHS]+[2-9TJQKA][2-9TJQKACDHS]*$/.test(joined) && !plain.some((word) => /^[2-9TJQKA]+[CDHS]/.test(word));
  return bySuit ? joined.match(/[CDHS][^CDHS]*/g).flatMap((run) => ofSuit(run.slice(1), run[0])) : named;
}

export function inWords(action) {
  if (isSet(action)) return partsOf(action).map(inWords).join(", ");
  if (isCard(action)) return `${RANK_WORDS[action[0]] ?? action[0]} of ${SUIT_WORDS[action[1]]}`;
  return action.startsWith("name") ? `name ${SUIT_WORDS[action.at(-1)]}` : (CALL_WORDS[action] ?? action);
}

const suitSymbol = (suit) => el("svg", { "aria-hidden": "true" }, el("use", { href: `#suit-${suit}` }));

function labelled(name, { note = "", ...attributes }) {
  return { "data-card": name, "data-suit": name[1], "aria-label": inWords(name) + note, ...attributes };
}

const rank = (name) => (name[0] === "T" ? "10" : name[0]);

export function card(name, attributes = {}) {
  const corner = el("span.corner", {}, rank(name), suitSymbol(name[1]));
  const [tag, role] = attributes.onclick ? ["button", null] : ["span", "img"];
  const court = "JQK".includes(name[0]);
  return el(`${tag}.card`, labelled(name, { role, ".court": court, ...attributes }), corner, suitSymbol(name[1]));
}

// A card small enough to stand in a line of text.
export function chip(name, attributes = {}) {
  const [tag, role] = attributes.onclick ? ["button", null] : ["span", "img"];
  return el(`${tag}.chip`, labelled(name, { role, ...attributes }), rank(name), suitSymbol(name[1]));
}

export const chips = (names) => el("span.chips", {}, names.map((name) => chip(name)));
export const move = (action) => (isCard(action) ? chip(action) : isSet(action) ? chips(partsOf(action)) : el("strong", {}, inWords(action)));

export const moves = (actions) => el("span.chips", {}, actions.map(move));

// A sentence about cards in general, such as a rule. Its cards are no cards of this deal.
export function withCards(text) {
  const parts = text.split(/\b([2-9TJQKA][CDHS])\b/);
  return parts.map((part, index) => (index % 2 ? chip(part, { "data-card": null }) : part));
}

// A choice as a verb and its object: "bids 4" after a seat's name, or "bid 4" after "you".
export function doing({ phase, actions }, name) {
  const [action] = actions;
  const verb = (word) => `${word}${name === "you" ? "" : /[so]$/.test(word) ? "es" : "s"} `;
  if (isCard(action)) return [verb(phase), moves(actions)];
  if (phase === "moon") return action === "moon add" ? `${verb("add")}the moon to the others` : `${verb("subtract")}the moon`;
  return action === "no bid" ? `${verb("do")}not bid` : inWords(action).replace(`${phase} `, verb(phase));
}

export function likeliest(probabilities) {
  const likely = Object.entries(probabilities ?? {}).filter(([, chance]) => chance >= 0.005);
  likely.sort((a, b) => b[1] - a[1]);
  const shown = likely.slice(0, 5).map(([action, chance]) => el("span", {}, move(action), ` ${Math.round(100 * chance)}%`));
  return el("span.chances", {}, shown);
}
