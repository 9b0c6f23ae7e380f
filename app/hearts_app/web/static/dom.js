// Building elements and talking to the server. Text is only ever set as text.

export function el(tagAndClasses, attributes = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag);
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
export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
export const plural = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;

export function warn(message = "") {
  document.getElementById("alert").textContent = message;
}

export function heading(title = "", back = "") {
  document.getElementById("title").textContent = title;
  Object.assign(document.getElementById("back"), { textContent: back, hidden: !back });
}

// Gives the answer, or shows the server's refusal and gives null.
export async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(`/api/${path}`, body && post);
    const answer = await response.json();
    warn(answer.error);
    return response.ok ? answer : null;
  } catch {
    warn("The server does not answer. Is the hearts command still running?");
    return null;
  }
}

// Keys belong to the page, except while a control that uses them has the focus.
export function onKeys(signal, handlers) {
  const handle = (event) => {
    const handler = handlers[event.key];
    if (!handler || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("select, input")) return;
    event.preventDefault();
    handler();
  };
  document.addEventListener("keydown", handle, { signal });
}
