const PAGE_ROWS = 24;
const PLACE = "#examples";
const CONTROLS = ["find", "id", "task", "system", "sort", "order"];
const byId = (id) => document.getElementById(id);
const { metrics, examples } = JSON.parse(byId("data").textContent);
const rows = examples.flatMap((example, place) =>
  example.rows.map((row) => {
    const texts = [example.to, example.context, row.notes, side(row, "+").join(""), side(row, "-").join("")];
    return Object.assign(row, { example, place, text: texts.join("\n").toLowerCase() });
  }));
let start = 0;

// Text only ever enters the page as text nodes.
function element(tag, children, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function labelled(label, children) {
  const made = element("p", children);
  made.dataset.label = label;
  return made;
}

function side(row, without, mark = (text) => text) {
  return row.pieces
    .filter((piece) => piece[0] !== without)
    .map((piece) => (piece[0] === "=" ? piece.slice(1) : mark(piece.slice(1))));
}

const rewrite = (row) => side(row, "-", (text) => element("ins", [text]));
const context = (example) => (example.context ? labelled("context", [example.context]) : "");
const notes = (row) => (row.notes ? element("small", [row.notes], { className: "notes" }) : "");
const about = ({ id, corpus, to }) => element("small", [[`id ${id}`, corpus, to && `to ${to}`].filter(Boolean).join(" · ")]);

function scores(row) {
  const each = (name, n) => element(name === byId("sort").value ? "strong" : "span", [`${name}\u00a0${row.scores[n] ?? "–"}`]);
  return element("small", metrics.flatMap((name, n) => [each(name, n), " · "]).slice(0, -1));
}

function rowItem(row) {
  const href = `${PLACE}?${new URLSearchParams({ id: row.example.key })}`;
  return element("li", [
    element("p", [element("strong", [row.system]), " ", element("a", ["Compare systems"], { href }), about(row.example)]),
    context(row.example),
    labelled("source", side(row, "+", (text) => element("del", [text]))),
    labelled("rewrite", rewrite(row)),
    notes(row),
    scores(row),
  ]);
}

function exampleItem(example) {
  const source = example.rows.map((row) => side(row, "+").join("")).find(Boolean) ?? "";
  const card = (row) => element("div", [element("strong", [row.system]), element("p", rewrite(row)), notes(row), scores(row)]);
  return element("li", [
    about(example),
    context(example),
    labelled("source", [source]),
    element("div", example.rows.map(card), { className: "rivals" }),
  ]);
}

function chosenRows() {
  const [find, , task, system, sort, order] = CONTROLS.map((id) => byId(id).value);
  const key = (row) => (sort ? row.scores[metrics.indexOf(sort)] : row.place);
  return rows
    .filter((row) => (!task || row.example.task === task) && (!system || row.system === system))
    .filter((row) => row.text.includes(find.toLowerCase()))
    .sort((a, b) => (key(a) === null) - (key(b) === null) || (order ? -1 : 1) * (key(a) - key(b)));
}

function draw() {
  const id = byId("id").value.trim();
  const shown = id ? examples.filter((example) => example.id === id || example.key === id) : chosenRows();
  const end = Math.min(start + PAGE_ROWS, shown.length);
  byId("rows").replaceChildren(...shown.slice(start, end).map(id ? exampleItem : rowItem));
  byId("place").textContent = end ? `${start + 1} to ${end} of ${shown.length}` : "Nothing matches.";
  byId("previous").disabled = start === 0;
  byId("next").disabled = end === shown.length;
  for (const control of CONTROLS) byId(control).disabled = Boolean(id) && control !== "id";
}

// The address holds the controls, so Back, a reload and a shared link all agree with them.
function show(from) {
  start = from;
  const given = [...CONTROLS.map((id) => [id, byId(id).value]), ["start", start]].filter(([, value]) => value);
  history.replaceState(null, "", `${PLACE}?${new URLSearchParams(given)}`);
  draw();
}

function followAddress() {
  const [place, query] = location.hash.split("?");
  const given = new URLSearchParams(query);
  for (const id of CONTROLS) byId(id).value = given.get(id) ?? "";
  start = Number(given.get("start")) || 0;
  draw();
  if (place === PLACE) byId("examples").scrollIntoView();
}

const offer = (id, names) => byId(id).append(...[...new Set(names)].map((name) => new Option(name, name)));
offer("task", examples.map((example) => example.task));
offer("system", rows.map((row) => row.system));
offer("sort", metrics);
for (const id of CONTROLS) byId(id).oninput = () => show(0);
for (const [id, step] of [["previous", -PAGE_ROWS], ["next", PAGE_ROWS]]) {
  byId(id).onclick = () => {
    show(start + step);
    byId("examples").scrollIntoView();
  };
}
addEventListener("hashchange", followAddress);
followAddress();

// Paper cannot be clicked.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
});
