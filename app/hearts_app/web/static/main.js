// The address after # names the game on show, so a reload or a link comes back to it.

import { ask, warn } from "./dom.js";
import { showLibrary } from "./library.js";
import { showGame } from "./play.js";
import { showReplay } from "./replay.js";
import { showSetup } from "./setup.js";

const main = document.getElementById("main");
const setup = await ask("setup");
let leaving = new AbortController();

async function route(opening) {
  leaving.abort();
  leaving = new AbortController();
  const [{ signal }, key] = [leaving, location.hash.slice(1).replace(/\W/g, "")];
  main.ariaBusy = false;
  warn();
  scrollTo(0, 0);
  if (setup.mode === "replay") {
    return Number(key) ? showReplay(main, setup.agents, Number(key), signal) : showLibrary(main, signal);
  }
  const state = opening ?? (key && (await ask(`games/${key}`)));
  if (state) return showGame(main, setup.agents, key, state, signal);
  showSetup(main, setup, (started) => {
    history.pushState(null, "", `#${started.game}`);
    route(started);
  });
}

if (setup) {
  addEventListener("hashchange", () => route());
  route();
}
