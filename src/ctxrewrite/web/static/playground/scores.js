// A rewrite's scores, and what each one means.

import { copyOf, element, quiet } from "./dom.js";
import { isSettled } from "./wording.js";

const GOOD = 0.75;
const PARTS = {
  meaning: ["Meaning", "Does it still say what you said?"],
  fit: ["Fit", "Does it follow from what came before?"],
  fluency: ["Fluency", "Is it well-formed English?"],
  style: ["Style", "Is it in the style that you chose?"],
};
// More than the judge reads, and little enough that a request can hold it for every passage.
const CONTEXT_OF_A_PASSAGE = 1000;

/** With the true context, whatever the rewrite saw, so that two cards can be compared. */
export function rowsToScore({ source, to, context = "", kind }, reply) {
  const shared = { target_style: to, kind };
  if (!reply.rewrite || isSettled(reply)) return [];
  if (!reply.passages.length) return [{ ...shared, source, context, rewrite: reply.rewrite }];
  const before = (passage) => [...passage.context.join("\n")].slice(-CONTEXT_OF_A_PASSAGE).join("");
  return reply.passages.flatMap((passage) =>
    passage.status === "ok" && !isSettled(passage)
      ? [{ ...shared, source: passage.source, context: before(passage), rewrite: passage.rewrite }]
      : [],
  );
}

export function scoresView(rows, request, reply, settings) {
  const lowest = {};
  for (const [name, value] of rows.flatMap((row) => Object.entries(row.scores))) {
    if (value !== null) lowest[name] = Math.min(value, lowest[name] ?? Infinity);
  }
  const floors = { ...settings.floors, style: settings.style_floors[request.to] ?? settings.floors.style };
  const parts = Object.keys(PARTS).filter((name) => name in lowest);
  const others = Object.keys(lowest).filter((name) => !(name in PARTS));
  const view = [element("h3", rows.length > 1 ? "Scores of the weakest rewritten passage" : "Scores")];
  if (parts.length) {
    view.push(element("ul", ...parts.map((name) => bar(name, lowest[name], floors[name], reply))));
    view.push(quiet("p", legend(reply)));
  }
  if (others.length) view.push(quiet("p", others.map((name) => figure(name, lowest[name])).join(" ")));
  return parts.length || others.length ? view : [];
}

function bar(name, value, floor, reply) {
  const row = copyOf("#score");
  const level = levelOf(name, value, floor, reply);
  [row.querySelector(".name").textContent, row.querySelector(".about").textContent] = PARTS[name];
  row.querySelector(".value").textContent = `${value.toFixed(2)} ${level}`.trim();
  row.dataset.level = level;
  row.style.setProperty("--value", `${value * 100}%`);
  row.style.setProperty("--floor", `${floor * 100}%`);
  return row;
}

/** A rewrite that failed gets no praise, since an exact check can fail one that scores well. */
function levelOf(name, value, floor, reply) {
  if (value < floor || (!reply.passages.length && reply.reasons.includes(`low-${name}`))) return "too low";
  if (!reply.ok) return "";
  return value < GOOD ? "middling" : "good";
}

function legend(reply) {
  const scale = `Each runs from 0 to 1, and a good rewrite scores above about ${GOOD}.`;
  const floor = `Left of the mark, a check ${reply.checked ? "fails" : "would fail"}.`;
  return `${scale} ${floor}${reply.ok ? "" : " High scores do not make up for the fault above."}`;
}

function figure(name, value) {
  const shown = value.toFixed(2);
  return name === "ctxquality" ? `All together (ctxquality): ${shown}; one low part pulls it down.` : `${name}: ${shown}.`;
}
