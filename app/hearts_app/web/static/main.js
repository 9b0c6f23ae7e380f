// Choosing the screen that the address names.

import { address, link } from "./address.js";
import { Refusal, ask, el, fill, heading, latest, waiting, warn } from "./dom.js";
import { showLibrary } from "./library.js";
import { showGame } from "./play.js";
import { showPosition } from "./position.js";
import { showReplay } from "./replay.js";
import { showReview } from "./review.js";
import { showSetup } from "./setup.js";

const main = document.getElementById("main");
const loading = document.getElementById("loading");
document.getElementById("alert").addEventListener("click", () => warn());
fill(loading, waiting("Loading…"));
const setup = await ask("setup");
const visit = latest(new AbortController().signal);
let listAddress = "#";

// `source` is where the server keeps a game's finished deals.
function screenAt(path) {
  const [, game, page] = path.match(/^([^/]*)\/?(.*)/s);
  const [own, recorded] = [/^[0-9a-f]{24}$/.test(game), setup.mode === "replay" && /^\d{1,9}$/.test(game)];
  const source = own ? `games/${game}/record` : `records/${game}`;
  if (path === "") return [setup.mode === "replay" ? showLibrary : showSetup];
  if (path === "new") return [showSetup];
  if (path === "position") return [showPosition];
  if (own && page === "") return [showGame, { key: game }];
  if (own ? page === "replay" : recorded && page === "") return [showReplay, { game, source, own }];
  if ((own || recorded) && page === "review") return [showReview, { game, source, own }];
  throw new Refusal(`There is no page at #${path.slice(0, 60)}.`);
}

// Goes to a game that the server has just begun, with the moves that led to the first choice.
function enter(opening) {
  history.pushState(null, "", link(opening.game));
  route(opening);
}

async function route(opening) {
  const [signal, { path, query }] = [visit(), address()];
  if (path === "") listAddress = link("", query);
  const home = setup.mode === "replay" ? [listAddress, "All games"] : ["#", "New game"];
  fill(document.getElementById("places"), [home, ["#position", "Position"]].map(([href, text]) => el("a", { href }, text)));
  main.ariaBusy = true;
  warn();
  fill(loading, waiting("Loading…"));
  try {
    const [show, more] = screenAt(path);
    const place = await show(main, { setup, query, signal, opening, enter, ...more });
    if (signal.aborted) return;
    scrollTo(0, place?.scrolled ?? 0);
    if (show !== showGame) main.ariaBusy = false;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!signal.aborted) showDeadEnd(error.message, path === "" ? "#" : home[0]);
  }
  if (!signal.aborted) fill(loading);
}

function showDeadEnd(message, href) {
  const back = el("a.button.primary", { href, onclick: () => location.hash.length < 2 && location.reload() }, setup.mode === "replay" ? "Back to the list" : "Back to the start");
  heading();
  fill(main, el("section.panel.narrow", {}, el("h1", {}, "This link does not open"), el("p.refusal", {}, message), back));
  main.ariaBusy = false;
}

if (setup) {
  addEventListener("hashchange", () => route());
  route();
} else {
  fill(loading);
}
