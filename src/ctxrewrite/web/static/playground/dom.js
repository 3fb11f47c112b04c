// Users' and models' text reaches the page only as text nodes, never as HTML.

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function quiet(tag, text) {
  return Object.assign(element(tag, text), { className: "quiet" });
}

export function button(label, onclick) {
  return Object.assign(element("button", label), { type: "button", className: "plain", onclick });
}

export function copyOf(template) {
  return document.querySelector(template).content.firstElementChild.cloneNode(true);
}
