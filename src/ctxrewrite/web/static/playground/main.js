import { Api } from "./api.js";
import { Card } from "./card.js";
import { askForToken, fields, form, isContextCut, offer, request } from "./form.js";
import { dismissFailure, isWorking, say, working } from "./status.js";
import { isSettled } from "./wording.js";

const api = new Api(() => fields.token.value.trim());
const results = document.querySelector("#results");
let cards = [];

async function connect(signal) {
  offer(await api.connect(signal), api.settings);
}

function run(task, onFailure) {
  return working(task, {
    deadline: () => api.settings?.deadline,
    summary: () => cards.map((card) => card.summary).join(" "),
    onFailure: (failure) => {
      onFailure?.(failure);
      pointAtCauseOf(failure);
    },
  });
}

function pointAtCauseOf(failure) {
  if (failure.needsToken) askForToken();
  const field = failure.needsToken ? fields.token : failure.field;
  field?.setAttribute("aria-invalid", "true");
  field?.focus();
}

async function rewrite(signal) {
  if (!api.settings) await connect(signal);
  const asked = request();
  const requests = asked.context ? [asked, { ...asked, condition: "non-contextual" }] : [asked];
  cards = requests.map((each) => new Card(api, run, each, isContextCut()));
  results.replaceChildren(...cards.map((card) => card.section));
  const answered = Promise.all(cards.map((card) => card.rewrite()));
  // Room to scroll to, before the cards have grown.
  results.classList.add("in-use");
  document.querySelector("#rewrite").scrollIntoView({ block: "start" });
  await answered;
  // With nothing generated, the context made no difference to show.
  if (cards.every(({ reply }) => reply && isSettled(reply))) cards.splice(1).forEach((card) => card.section.remove());
}

async function connectQuietly() {
  const token = fields.token.value;
  try {
    await connect();
  } catch (failure) {
    if (isWorking() || token !== fields.token.value) return;
    say(`${failure.message} ${failure.advice}`, "failed");
    if (failure.needsToken) askForToken();
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!isWorking()) run(rewrite);
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit();
  }
});
form.addEventListener("input", (event) => {
  event.target.removeAttribute("aria-invalid");
  dismissFailure();
});
fields.token.addEventListener("change", connectQuietly);
connectQuietly();
