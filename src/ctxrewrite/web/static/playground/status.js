// The bar that says what is going on, and the Cancel for all of it.

const bar = document.querySelector("#status");
const [notice, clock, cancel, submit] = ["#notice", "#clock", "#cancel", "#rewrite"].map((id) =>
  document.querySelector(id),
);
const SLOW_SECONDS = 3;

let running = 0;
let controller, ticking, failure;

export const isWorking = () => running > 0;

export function say(text, state = "idle") {
  notice.textContent = text;
  bar.dataset.state = state;
}

export function dismissFailure() {
  if (bar.dataset.state === "failed") say("");
}

/** Runs `task(signal)` beside any others. The last to end reports for them all. */
export async function working(task, { deadline, summary, onFailure }) {
  if (running++ === 0) start(deadline);
  try {
    await task(controller.signal);
  } catch (error) {
    failure ??= error;
    onFailure(error);
  }
  if (--running === 0) finish(summary);
}

function start(deadline) {
  const began = performance.now();
  [controller, failure] = [new AbortController(), null];
  submit.ariaDisabled = "true"; // Not `disabled`, which would take the keyboard's focus away.
  cancel.hidden = false;
  say("Rewriting…", "working");
  ticking = setInterval(() => {
    const seconds = Math.round((performance.now() - began) / 1000);
    const limit = deadline() ? `; the server gives up after ${deadline()}\u00a0s` : "";
    clock.textContent = seconds < SLOW_SECONDS ? "" : `${seconds} s so far${limit}.`;
  }, 1000);
}

function finish(summary) {
  clearInterval(ticking);
  clock.textContent = "";
  submit.ariaDisabled = "false";
  if (document.activeElement === cancel) submit.focus({ preventScroll: true });
  cancel.hidden = true;
  if (failure) say(failure.message, failure.isCancelled ? "idle" : "failed");
  else say(summary());
}

cancel.addEventListener("click", () => controller.abort());
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) controller?.abort();
});
