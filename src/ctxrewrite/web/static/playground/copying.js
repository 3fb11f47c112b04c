import { button } from "./dom.js";

const SHOWN_MILLISECONDS = 2500;

/** A button that copies the text of `shown`, an element. */
export function copyButton(label, shown) {
  const made = button(label, async () => {
    try {
      await navigator.clipboard.writeText(shown.textContent);
      made.textContent = "Copied";
    } catch {
      // Browsers give no clipboard to a page that is on plain HTTP and not on localhost.
      shown.closest("details")?.setAttribute("open", "");
      getSelection().selectAllChildren(shown);
      made.textContent = "Selected; now copy it";
    }
    setTimeout(() => (made.textContent = label), SHOWN_MILLISECONDS);
  });
  made.ariaLive = "polite";
  return made;
}
