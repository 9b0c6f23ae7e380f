// How well the person played a finished game, with the luck taken out.

import { el, fill, panel, plural, request, waiting } from "./dom.js";
import { inAList } from "./names.js";

const signed = (value) => (value < -0.05 ? "−" : "+") + Math.abs(value).toFixed(1);
const withInterval = ({ margin, ci95 }) => signed(margin) + (ci95 ? ` ± ${(ci95[1] - margin).toFixed(1)}` : "");

export function ratingPanel(key, unit, signal) {
  const body = el("div.rating", { "aria-live": "polite" }, el("p.work", {}, waiting("Playing your deals again with other cards…")));
  request(`games/${key}/rating`, null, signal).then(
    (rating) => fill(body, inWords(rating, unit)),
    (refusal) => fill(body, el("p.quiet", {}, refusal.message)),
  );
  return panel("Your rating", body);
}

function inWords(rating, unit) {
  const { ci95, raw, deals, unknown } = rating;
  const verdict = !ci95 || (ci95[0] < 0 && ci95[1] > 0) ? "That is too few to tell who is stronger." : `You played ${ci95[0] > 0 ? "better" : "worse"} than they did.`;
  const others = unknown.filter((name) => name !== "you");
  const row = (label, figure) => el("tr", {}, el("th", { scope: "row" }, label), el("td", {}, withInterval(figure)));
  return [
    el("table.sheet", {}, el("tbody", {}, row("without the luck", rating), row("as scored", raw))),
    el("p", {}, `Your lead over your opponents, in ${unit} a deal, over ${plural(deals, "deal")}. ${verdict}`),
    others.length > 0 && el("p.quiet", {}, `Little luck can be taken out against ${inAList(others)}, whose moves cannot be foreseen.`),
    el("p.quiet", {}, ci95 && "The intervals are 95%. ", "To rate all your games together, give their files to hearts rate."),
  ];
}
