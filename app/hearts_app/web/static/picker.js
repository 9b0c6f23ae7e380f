// Entering a position's cards by clicking them. The text fields hold what has been entered.

import { SUIT_WORDS, cardsInText, chip } from "./cards.js";
import { el, fill } from "./dom.js";
import { redraw } from "./redraw.js";

export const PILES = { hand: "Your hand", plays: "Played so far", passed: "You passed", received: "You received" };

// `inputs` has a field for each pile, and `mine` for the plays that came from the hand. `known()` is
// the server's last answer. `edited` is called after a change of cards, and `noted` of the pile.
export function cardPicker({ inputs, into, known, edited, noted }) {
  const [tabs, deck] = [el("div.tabs"), el("div.deck")];
  const passedFromHand = new Set();
  let [pile, ownPlays] = [into in PILES ? into : "hand", []];

  const cardsIn = (name) => cardsInText(inputs[name].value);
  const copies = (cards, card) => cards.filter((each) => each === card).length;
  const add = (name, card) => (inputs[name].value = [...cardsIn(name), card].join(" "));

  // Gives whether the card was there.
  function remove(name, card) {
    const [cards, at] = [cardsIn(name), cardsIn(name).lastIndexOf(card)];
    if (at >= 0) inputs[name].value = cards.toSpliced(at, 1).join(" ");
    return at >= 0;
  }

  // A card that is played or passed leaves the hand. Except among the plays, a second click undoes the first.
  function pick(card) {
    if (copies(cardsIn(pile), card) < known().copies) {
      add(pile, card);
      if (pile === "plays" && remove("hand", card)) add("mine", card);
      if (pile === "passed" && remove("hand", card)) passedFromHand.add(card);
    } else if (pile !== "plays") {
      while (remove(pile, card));
      if (pile === "passed" && passedFromHand.delete(card)) add("hand", card);
    }
    ownPlays = [];
    edited();
  }

  // Plays that were typed are known to be the person's from the last position that was whole.
  function takeBack() {
    const card = cardsIn("plays").at(-1);
    if (!card) return;
    if (!ownPlays.length) ownPlays = known().own_plays ?? [];
    const wasMine = copies(ownPlays, card) >= copies(cardsIn("plays"), card);
    remove("plays", card);
    if (remove("mine", card) || wasMine) add("hand", card);
    edited();
  }

  function clear() {
    for (const input of Object.values(inputs)) input.value = "";
    passedFromHand.clear();
    [pile, ownPlays] = ["hand", []];
    edited();
  }

  function draw() {
    const choose = (name) => ((pile = name), draw(), noted());
    const tab = ([name, text]) => el("button", { id: `into-${name}`, "aria-pressed": String(name === pile), onclick: () => choose(name) }, text, el("small", {}, ` ${cardsIn(name).length}`));
    const [chosen, held, gone] = [pile, "hand", "plays"].map(cardsIn);
    const one = (card) => chip(card, { id: `pick-${card}`, onclick: () => pick(card), "aria-pressed": String(chosen.includes(card)), ".in-hand": held.includes(card), ".gone": gone.includes(card) });
    redraw(() => {
      fill(tabs, Object.entries(PILES).map(tab));
      fill(deck, Object.keys(SUIT_WORDS).map((suit) => el("div", {}, known().deck.filter((card) => card[1] === suit).map(one))));
    });
  }

  const buttons = el("div.row", {}, el("button", { onclick: takeBack }, "Take back a play"), el("button", { onclick: clear }, "Clear"));
  return { element: [el("p.quiet", {}, "Click cards to add them to:"), tabs, deck, buttons], draw, pile: () => pile };
}
