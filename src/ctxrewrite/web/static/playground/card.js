// One request's card. Each step stands alone, so a failure never takes a finished result away.

import { copyButton } from "./copying.js";
import { copyOf, element, quiet } from "./dom.js";
import { rowsToScore, scoresView } from "./scores.js";
import { fateOf, notesOn, reasonsOf, sightOf, titleOf, verdictOf } from "./wording.js";

const TAGS = { kept: "span", removed: "del", added: "ins" };
const SHORT_TEXT = 300;
const QUOTED_WORDS = 6;

export class Card {
  section = copyOf("#card");
  reply = null;
  #api;
  #run;
  #request;
  #isContextCut;

  /** `run(task, onFailure)` does one step, under the page's status bar. */
  constructor(api, run, request, isContextCut) {
    [this.#api, this.#run, this.#request, this.#isContextCut] = [api, run, request, isContextCut];
  }

  get summary() {
    return `${this.#part("h2").textContent}: ${this.#part(".badge").textContent.toLowerCase()}.`;
  }

  rewrite() {
    const [request, body] = [this.#request, this.#part(".body")];
    this.#head(titleOf(request), { label: "Working…", tone: "" });
    body.replaceChildren();
    const task = async (signal) => {
      this.reply = await this.#api.call("rewrite", request, signal);
      const [title, saw] = sightOf(request, this.reply, this.#isContextCut);
      this.#head(title, verdictOf(this.reply));
      body.replaceChildren(replyView(request, this.reply, saw, this.#api.command("rewrite", request)));
      this.#score();
    };
    return this.#run(task, (failure) => {
      this.#head(titleOf(request), { label: "No answer", tone: failure.isCancelled ? "" : "bad" });
      body.replaceChildren(this.#failureView(failure, "", () => this.rewrite()));
    });
  }

  #score() {
    const [rows, place] = [rowsToScore(this.#request, this.reply), this.#part(".scores")];
    if (!rows.length) return;
    place.replaceChildren(quiet("p", "Scoring…"));
    const task = async (signal) => {
      const { settings } = this.#api;
      const scored = [];
      while (scored.length < rows.length) {
        const some = rows.slice(scored.length, scored.length + settings.limits.rows);
        scored.push(...(await this.#api.call("score", { rows: some }, signal)).rows);
      }
      place.replaceChildren(...scoresView(scored, this.#request, this.reply, settings));
    };
    this.#run(task, (failure) => {
      place.replaceChildren(this.#failureView(failure, "No scores. ", () => this.#score()));
    });
  }

  #failureView(failure, opening, retry) {
    const view = copyOf("#failure");
    view.querySelector("strong").textContent = opening + failure.message;
    view.querySelector("span").textContent = failure.advice ?? "";
    show(view.querySelector("details"), "pre", failure.detail ? [failure.detail] : []);
    view.querySelector("button").onclick = () => {
      this.section.focus({ preventScroll: true }); // The button is about to go.
      retry();
    };
    return view;
  }

  #head(title, { label, tone }) {
    this.#part("h2").textContent = title;
    this.#part(".badge").textContent = label;
    this.section.dataset.tone = tone;
    this.section.ariaLabel = title;
  }

  #part(selector) {
    return this.section.querySelector(selector);
  }
}

function replyView(request, reply, saw, command) {
  const view = copyOf("#reply");
  const part = (selector) => view.querySelector(selector);
  const items = (texts) => texts.map((text) => element("li", text));
  const isChanged = reply.changes.some(({ action }) => action !== "kept");
  const marked = isChanged ? reply.changes.map(({ action, text }) => element(TAGS[action], text)) : [];

  part(".saw").textContent = saw;
  part(".call pre").textContent = command;
  show(part(".rewrite"), null, reply.rewrite ? [reply.rewrite] : []);
  show(part(".reasons"), null, items(reply.passages.length ? reasonsByPassage(reply) : reasonsOf(reply)));
  show(part(".notes"), null, items(notesOn(request, reply)));
  show(part(".alternatives"), "ul", reply.alternatives.slice(1).map(alternative));
  show(part(".changes"), "p", marked);
  show(part(".passages"), "ol", reply.passages.map(passageView));
  show(part(".skipped"), "ul", reply.skipped.map(({ part, text }) => element("li", quiet("span", `${part}: `), text)));
  part(".changes").open = request.source.length <= SHORT_TEXT;
  part(".passages summary").textContent = `Passage by passage (${reply.passages.length})`;
  if (reply.rewrite) part(".actions").append(copyButton(reply.ok ? "Copy" : "Copy anyway", part(".rewrite")));
  part(".actions").append(copyButton("Copy API call", part(".call pre")));
  return view;
}

/** Fills `whole`, or the element that `selector` finds in it. With nothing to show, it goes. */
function show(whole, selector, children) {
  (selector ? whole.querySelector(selector) : whole).append(...children);
  whole.hidden = !children.length;
}

function alternative(text) {
  const shown = element("span", text);
  return element("li", shown, copyButton("Copy", shown));
}

function openingOf({ source }) {
  const words = source.split(/\s+/);
  return `“${words.slice(0, QUOTED_WORDS).join(" ")}${words.length > QUOTED_WORDS ? "…" : ""}”`;
}

function reasonsByPassage(reply) {
  return reply.passages.flatMap((passage, n) =>
    reasonsOf(passage).map((reason) => `Passage ${n + 1}, ${openingOf(passage)}: ${reason}`),
  );
}

function passageView(passage) {
  return element("li", openingOf(passage), quiet("span", ` ${fateOf(passage)}`));
}
