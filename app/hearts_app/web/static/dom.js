// Building elements and talking to the server. Text is only ever set as text.

const DRAWN = ["svg", "use", "polyline"];

export function el(tagAndClasses, attributes = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = DRAWN.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith(".")) element.classList.toggle(name.slice(1), Boolean(value));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

// `choices` are [value, text] pairs.
export function select(choices, chosen, attributes = {}) {
  const options = choices.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  return el("select", attributes, options);
}

export const numbered = (names) => names.map((name, number) => [number, name]);
export const field = (label, control) => el("label.field", {}, el("span", {}, label), control);
export const panel = (title, ...content) => el("section.panel", {}, el("h2", {}, title), content);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const sentence = (text) => `${capital(text)}.`;
export const plural = (count, word) => `${count.toLocaleString("en")} ${word}${Math.abs(count) === 1 ? "" : "s"}`;

// Words that show only if the wait is long enough to notice, and a reason if it is very long.
export function waiting(text) {
  return el("span.waiting", {}, text, el("small.late", {}, " The first time can take a minute, while the code is compiled."));
}

export function warn(message = "") {
  document.getElementById("alert").textContent = message;
}

export function heading(title = "") {
  document.getElementById("title").textContent = title;
  document.title = title ? `${title} – Hearts` : "Hearts";
}

export class Refusal extends Error {}

// Gives the server's answer, or throws its refusal.
export async function request(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, { ...(body && post), signal }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (answer && response.ok && !signal?.aborted) return answer;
  throw new Refusal(answer?.error ?? "The server does not answer. Is the hearts command still running?");
}

// Gives the answer, or shows the server's refusal and gives null.
export async function ask(path, body, signal) {
  try {
    return await request(path, body, signal);
  } catch (refusal) {
    if (!signal?.aborted) warn(refusal.message);
    return null;
  }
}

// Keys belong to the page, except for typing. A closed menu gives up its arrows, and Space opens it.
export function onKeys(signal, handlers) {
  const handle = (event) => {
    const handler = handlers[event.key] ?? handlers[event.key?.toLowerCase()];
    if (!handler || event.ctrlKey || event.metaKey || event.altKey) return;
    const typing = event.key.startsWith("Arrow") ? "textarea, input:not([type=range], [type=checkbox])" : "select, input:not([type=checkbox])";
    if (event.target.matches(typing)) return;
    event.preventDefault();
    handler();
  };
  document.addEventListener("keydown", handle, { signal });
}

// Gives a function whose every call aborts the signal of the call before.
export function latest(signal) {
  let current = new AbortController();
  return () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([signal, current.signal]);
  };
}
