// What the seats are called.

const LONG = 12;
const ALIKE = 4;

const parts = (name) => name.split(/(?<=[/\\_:=,-])/);

// Long names often differ in one part, as the runs of a sweep do. What they share is left out.
export function shortName(names, name) {
  const related = (other) => other.slice(0, ALIKE) === name.slice(0, ALIKE);
  const relatives = [...new Set(names)].filter((other) => other !== name && related(other)).map(parts);
  if (name.length <= LONG || relatives.length === 0) return name;
  const kept = parts(name).map((part, at) => (relatives.every((other) => other[at] === part) ? "…" : part));
  const short = kept.join("").replace(/[/\\_:=,-]?…+/g, "…");
  return short.replace(/…([^…]{8,})$/, (_, end) => `…${end.slice(-8)}`);
}

// Seats that share an agent are told apart by their numbers.
export function nameAndNumber(names, seat) {
  const short = names.map((name) => shortName(names, name));
  const shared = short.indexOf(short[seat]) !== short.lastIndexOf(short[seat]);
  return [short[seat], shared ? ` ${seat}` : ""];
}

export const seatName = (names, seat) => nameAndNumber(names, seat).join("");

export const inAList = (words) => new Intl.ListFormat("en-GB").format(words);
