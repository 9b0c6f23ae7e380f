// The person's saved games, which can be taken up again.

import { link } from "./address.js";
import { ask, el, plural } from "./dom.js";
import { seatName } from "./names.js";
import { scoreList } from "./scores.js";

export function savedGames({ games, more }, signal) {
  const list = el("ul.games", {}, games.map(savedGame));
  const older = el("button", { hidden: !more, onclick: showOlder }, "Older games");

  async function showOlder() {
    older.disabled = true;
    const next = await ask(`games?skip=${list.children.length}`, null, signal);
    older.disabled = false;
    if (!next) return;
    list.append(...next.games.map(savedGame));
    older.hidden = !next.more;
  }

  return games.length > 0 && el("section.panel", {}, el("h1", {}, "Your games"), list, older);
}

function savedGame({ game, title, played, agents, totals, unit, deals, won }) {
  const when = new Date(1000 * played).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const state = won === null ? "Continue" : won ? "Won" : "Lost";
  return el(
    "li.saved",
    {},
    el("span", {}, el("strong", {}, title), el("span.quiet", {}, ` ${deals ? plural(deals, "deal") : "in its first deal"}, ${when}`)),
    scoreList(agents.map((_, seat) => [seatName(agents, seat), totals[seat]]), unit),
    el("span.links", {}, el("a", { href: link(game) }, state), deals > 0 && el("a", { href: link(`${game}/review`) }, "Review")),
  );
}
