// The form: its state, which outlasts Back and a reload, and the request that it stands for.

import { button } from "./dom.js";
import { EXAMPLES } from "./examples.js";

const OWN_STYLE = "/own"; // No style's name begins with a slash.
const BLANK = { context: "", keep: "", kind: "conversation" };
const STORED_AS = `ctxrewrite:${location.pathname}`;

export const form = document.querySelector("form");
export const fields = form.elements;
let limits = null;

export class FieldError extends Error {
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

export function offer(styles, settings) {
  const chosen = fields.style.value;
  fields.style.replaceChildren(
    ...Object.keys(styles).map((name) => new Option(name, name, false, name === chosen)),
    new Option("your own…", OWN_STYLE, false, chosen === OWN_STYLE),
  );
  limits = settings.limits;
  document.querySelector("#how-many").hidden = !settings.checked;
  if (!settings.checked) fields.alternatives.value = "1";
  refresh();
}

export function askForToken() {
  document.querySelector("#token").hidden = false;
}

/** The body for /v1/rewrite, less what is at its default. Throws `FieldError`. */
export function request() {
  const keep = fields.keep.value.split(",").map((term) => term.trim()).filter(Boolean);
  const to = fields.style.value === OWN_STYLE ? fields.description.value.trim() : fields.style.value;
  const { source, description } = fields;
  insist(source, source.value.trim(), "Write the text to rewrite.");
  insist(source, lengthOf(source.value) <= limits.source, tooLong("The text", source.value, limits.source));
  if (fields.style.value === OWN_STYLE) {
    insist(description, /\s/.test(to), "Describe the style in two or more words.");
    insist(description, lengthOf(to) <= limits.to, tooLong("The description", to, limits.to));
  }
  const fewEnough = keep.length <= limits.keep && keep.every((term) => lengthOf(term) <= limits.term);
  insist(fields.keep, fewEnough, `Keep at most ${limits.keep} terms, of ${limits.term} characters each.`);

  const body = { source: source.value, to };
  const context = [...fields.context.value.trim()].slice(-limits.context).join("");
  if (context) body.context = context;
  if (keep.length) body.keep = keep;
  if (fields.kind.value !== BLANK.kind) body.kind = fields.kind.value;
  if (fields.alternatives.value !== "1") body.alternatives = Number(fields.alternatives.value);
  return body;
}

export function isContextCut() {
  return limits !== null && lengthOf(fields.context.value.trim()) > limits.context;
}

function insist(field, holds, message) {
  if (!holds) throw new FieldError(field, message);
}

function tooLong(what, text, limit) {
  return `${what} has ${counted(lengthOf(text))} characters, and the most is ${counted(limit)}. Shorten it.`;
}

// As the server counts: an emoji is one character, not two.
const lengthOf = (text) => [...text].length;
const counted = (number) => number.toLocaleString("en");

function fill(values) {
  // The styles may not have come yet, and a <select> takes only a value that it offers.
  if (!fields.style.length) fields.style.add(new Option(values.style === OWN_STYLE ? "" : values.style, values.style));
  for (const [name, value] of Object.entries(values)) if (fields[name]) fields[name].value = value;
  if (fields.token.value) askForToken();
  refresh();
}

function refresh() {
  document.querySelector("#own-style").hidden = fields.style.value !== OWN_STYLE;
  const note = document.querySelector("#context-cut");
  note.hidden = !isContextCut();
  note.textContent = note.hidden ? "" : `This is long, so only its newest ${counted(limits.context)} characters are sent.`;
  withStorage((tab) => tab.setItem(STORED_AS, JSON.stringify(Object.fromEntries(new FormData(form)))));
}

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // It is blocked or full, and the page works without it.
  }
}

document.querySelector("#examples").append(
  ...Object.entries(EXAMPLES).map(([name, values]) => button(name, () => fill({ ...BLANK, ...values }))),
);
form.addEventListener("input", refresh);
fill(withStorage((tab) => JSON.parse(tab.getItem(STORED_AS))) ?? Object.values(EXAMPLES)[0]);
