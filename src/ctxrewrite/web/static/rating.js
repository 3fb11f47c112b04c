const CHOICES = { a: "a", t: "tie", b: "b" };
const questions = [...document.querySelectorAll(".question")];

document.addEventListener("keydown", (event) => {
  const choice = CHOICES[event.key.toLowerCase()];
  if (!choice || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const question = event.target.closest(".question") ?? questions.find(isOpen);
  if (!question) return;
  event.preventDefault();
  question.querySelector(`[value="${choice}"]`).checked = true;
  const next = questions.find(isOpen);
  (next?.querySelector("input") ?? document.querySelector("button")).focus();
  next?.scrollIntoView({ block: "nearest" });
});

// A second click on Start would come before the cookie, and find its own participant id taken.
let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < 3000) event.preventDefault();
  else sentAt = event.timeStamp;
});

// The second half of a double click would land on the next pair's Skip.
for (const button of document.querySelectorAll("[data-wait]")) {
  button.disabled = true;
  setTimeout(() => (button.disabled = false), 700);
}

// Short rewrites stay in view above the questions. Long ones would cover them, and so scroll away.
function pin() {
  const heights = [...document.querySelectorAll(".rewrites")].map((texts) => {
    const fits = texts.classList.toggle("pinned", texts.offsetHeight <= 0.4 * innerHeight);
    return fits ? texts.offsetHeight : 0;
  });
  document.documentElement.style.scrollPaddingTop = `${Math.max(0, ...heights)}px`;
}
addEventListener("resize", pin);
pin();

// The browser would show only the missed question's buttons, and not its wording.
document.addEventListener("invalid", () => questions.find(isOpen)?.scrollIntoView(), true);

function isOpen(question) {
  return !question.querySelector(":checked");
}
