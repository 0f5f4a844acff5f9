// The page's state lives in the URL's fragment and nowhere else, so a link, a reload, Back and Forward all restore it.
// The scripts share one scope. Model text reaches the page only through textContent.
const $ = (id) => document.getElementById(id);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const renderers = [];
let state = {}; // `at` is the id of the part of the page that the reader is in, unless that is the explorer's task or cell

function make(tag, text, className) {
  const node = document.createElement(tag);
  if (text !== undefined) node.textContent = text;
  if (className) node.className = className;
  return node;
}

function button(text, action) {
  const node = make("button", text);
  node.addEventListener("click", action);
  return node;
}

// Entries are pairs of a value and its text. If the wanted value is not among them, the first is chosen.
function fill(select, entries, wanted) {
  const key = JSON.stringify(entries);
  if (select.dataset.entries !== key) select.replaceChildren(...entries.map(([value, text]) => new Option(text, value)));
  select.dataset.entries = key;
  select.selectedIndex = Math.max(0, entries.findIndex(([value]) => value === wanted));
  return select.value;
}

const render = () => Promise.all(renderers.map((renderer) => renderer()));
const inExplorer = () => !state.at && Object.keys(state).some((name) => !name.startsWith("table-"));

// Small steps of one kind, such as arrow keys or the letters of one search, share an entry of the history.
function navigate(changes, step = null) {
  const entries = Object.entries({ ...state, ...changes }).filter(([, value]) => (value ?? "") !== "");
  state = Object.fromEntries(new URLSearchParams(entries));
  const address = entries.length === 1 && state.at ? `#${state.at}` : `#${new URLSearchParams(state)}`;
  if (address !== location.hash) history[step && step === history.state?.step ? "replaceState" : "pushState"]({ step }, "", address);
  history.scrollRestoration = inExplorer() ? "manual" : "auto";
  return render();
}

// The browser remembers how far an entry of its history was scrolled. A link that is new to it is scrolled to here.
async function restore() {
  const fragment = location.hash.slice(1);
  const isNew = history.state === null;
  state = fragment.includes("=") ? Object.fromEntries(new URLSearchParams(fragment)) : fragment ? { at: fragment } : {};
  if (isNew) history.replaceState({ step: null }, "");
  history.scrollRestoration = inExplorer() ? "manual" : "auto";
  await render();
  if (inExplorer()) revealPlace();
  else if (isNew) enter($(state.at));
}

// The next Tab goes on from there.
function enter(node) {
  if (!node) return;
  for (let part = node; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  if (node.tabIndex < 0) node.tabIndex = -1;
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: node.matches("tr") ? "center" : "start" });
}

// A list of buttons is one stop for Tab, and the arrow keys move within it.
function oneTabStop(list) {
  const buttons = [...list.querySelectorAll("button")];
  const stop = buttons.find((node) => node === document.activeElement) ?? list.querySelector("[aria-pressed=true]") ?? buttons[0];
  for (const node of buttons) node.tabIndex = node === stop ? 0 : -1;
  list.onkeydown = (event) => {
    const place = buttons.indexOf(event.target);
    const wanted = { ArrowUp: place - 1, ArrowDown: place + 1, PageUp: place - 10, PageDown: place + 10, Home: 0, End: Infinity }[event.key];
    if (wanted === undefined || place < 0) return;
    event.preventDefault();
    buttons[Math.max(0, Math.min(buttons.length - 1, wanted))].focus();
    oneTabStop(list);
  };
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || link.hash.includes("=") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const at = link.hash.slice(1);
  const table = $(at)?.hidden && $(at).closest(".listing"); // its filter hides the row that is linked to
  await navigate({ at, ...(table && { [table.id]: "" }) });
  enter($(state.at));
});
// CSS's :target knows only an address that is a bare id.
renderers.push(() => {
  document.querySelector(".target")?.classList.remove("target");
  $(state.at)?.classList.add("target");
});
window.addEventListener("popstate", restore);
window.addEventListener("pageshow", restore);
