// What a reply means, in a person's words. The sentences for its reasons come from the service.

const OF_A_STATUS = {
  refused: "The model declined to rewrite this. Reword it yourself.",
  filtered: "A content filter stopped this. Reword it yourself.",
  "cut-off": "The model stopped before the end. Try a shorter text.",
  failed: "The model gave nothing usable. Try again.",
};
const OF_A_FLAG = {
  "no-style-probe": "Nothing measures this style, so judge the tone yourself.",
  withheld: "This server does not show a rewrite that fails.",
};

/** Whether it was settled from the text alone, with no rewrite generated. */
export const isSettled = (outcome) => outcome.candidates === 0;

export function verdictOf(reply) {
  if (reply.status === "unmendable") return { label: "Wording cannot mend this", tone: "bad" };
  if (!reply.ok) return { label: reply.rewrite ? "Do not send as it is" : "No rewrite", tone: "bad" };
  if (reply.flags.includes("already-in-style")) return { label: "Already fine", tone: "good" };
  if (isSettled(reply)) return { label: "Nothing to rewrite", tone: "caution" };
  return reply.checked ? { label: "Passed the checks", tone: "good" } : { label: "Unchecked", tone: "caution" };
}

export function titleOf(request) {
  if (request.condition === "non-contextual") return "Without context";
  return request.context ? "With context" : "Rewrite";
}

/** A title and a sentence. They follow what happened, which may not be what was asked for. */
export function sightOf(request, reply, isContextCut) {
  const asked = titleOf(request);
  if (isSettled(reply)) return ["Your text", "No rewrite was generated."];
  if (request.condition === "non-contextual") {
    return [asked, reply.passages.length ? "It saw each passage alone." : "It saw only your text."];
  }
  const parts = reply.passages.length ? reply.passages.filter((each) => !isSettled(each)) : [reply];
  const count = (flag) => parts.filter(({ flags }) => flags.includes(flag)).length;
  if (count("no-context") === parts.length) return [asked, "It saw only your text: nothing came before it."];
  const blind = count("context-unused");
  if (blind === parts.length) {
    return ["Retried without context", "It saw only your text, since no try with the context passed the checks."];
  }
  const isTrimmed = isContextCut || count("context-trimmed") > 0;
  const before = isTrimmed ? "only the newest part of what came before" : "what came before";
  if (!reply.passages.length) return [asked, `It saw your text, and ${before}.`];
  return [asked, `It saw each passage, with ${before} or is quoted${blind ? `; ${blind} won on a retry without` : ""}.`];
}

/** Why a text, or one of its passages, is not `ok`. */
export function reasonsOf(outcome) {
  if (outcome.status === "ok") return [];
  return outcome.explanations.length ? outcome.explanations : [OF_A_STATUS[outcome.status] ?? "It failed a check."];
}

export function notesOn(request, reply) {
  const notes = reply.flags.filter((flag) => flag in OF_A_FLAG).map((flag) => OF_A_FLAG[flag]);
  if (reply.ok && !reply.checked) {
    notes.push("This server checks nothing, so the meaning, a name or a number may have changed. Read it first.");
  }
  if (reply.flags.includes("already-in-style")) notes.push("It comes back letter for letter.");
  if (reply.passages.length && reply.rewrite && !reply.ok) notes.push("A passage that failed stays as you wrote it.");
  const found = reply.alternatives.length;
  if (found && found < request.alternatives && !isSettled(reply)) {
    notes.push(`Only ${found} of the ${request.alternatives} that you asked for passed.`);
  }
  return notes;
}

export function fateOf(passage) {
  if (passage.status !== "ok") return "not rewritten";
  if (passage.flags.includes("already-in-style")) return "already fine";
  return passage.flags.includes("context-unused") ? "rewritten on a retry without context" : "rewritten";
}
