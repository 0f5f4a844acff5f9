// The explorer draws what the address says. Its controls only change the address.
const root = $("explorer-app");
// An experiment's explorer.js adds an entry under its name. `open(panel)` fills the panel when one of its runs is picked,
// and `show(task)` follows the address. A run with a heat map also needs `nameOf(program)` and `showOption()`, and may
// have `details(program)`, and `inOrder` if its rows must not be sorted.
const experiments = {};
const NO_CELL = { program: "", case: "" };
let shown = {}; // the pair, selector and task on screen, which the address may leave unsaid
let ticket = 0;

// The task on screen goes into the address, so that only a change that names a task can replace it.
const go = (changes, step) => navigate({ task: state.task ?? shown.task?.id, at: "", ...changes }, step);

async function goToCell(changes, step) {
  await go(changes, step);
  revealCell();
}

async function goToTask(changes) {
  await go({ ...NO_CELL, ...changes });
  $("task-bar").scrollIntoView({ block: "nearest" });
}

// A new filter or search keeps the task if that is still listed, and else opens the first that is.
function narrow(changes, step) {
  const { show = "", find = "" } = { ...state, ...changes };
  const [, , keep] = filtersOf(shown.pair, shown.selector).find(([value]) => value === show) ?? [show, "", () => true];
  const stays = shown.task && keep(shown.task) && matches(shown.task, find);
  return go(stays ? changes : { task: "", ...NO_CELL, ...changes }, step);
}

// What a link, a reload, Back or Forward scrolls to.
function revealPlace() {
  if (!root) return;
  const isCell = (state.program || state.case) && $("matrix").checkVisibility() && $("not-found").hidden;
  $(isCell ? "cell-panes" : state.task || !$("not-found").hidden ? "task-bar" : "explorer-app").scrollIntoView();
  if (isCell) revealCell();
}

async function unpack(number) {
  const bytes = Uint8Array.from(atob($(`run-${number}`).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function listChoices() {
  const rows = view.data.choices.map((choice) => {
    const { selector, programs, correct } = choice;
    const picked = programs.length === 1 ? nameOf(programs[0]).toLowerCase() : `${programs.length} tied`;
    const share = make("td", percent(correct / programs.length), "number share");
    share.style.setProperty("--share", `${(100 * correct) / programs.length}%`);
    const row = make("tr");
    const choose = () => goToCell({ selector: state.selector === selector ? "" : selector, program: "" });
    row.appendChild(make("td")).append(button(selector, choose));
    row.append(make("td", picked), share);
    return row;
  });
  $("choices").replaceChildren(...rows);
}

function press(parent, pressed) {
  parent.querySelectorAll("button").forEach((node, place) => node.setAttribute("aria-pressed", pressed(place, node)));
}

// Returns what the address names and the heat map lacks.
function showMatrix(task) {
  const { data } = view;
  $("group").checked = state.order !== "sampled";
  $("group").parentElement.hidden = Boolean(view.own?.inOrder);
  $("colour").value = state.colour === "output" ? "output" : "verdict";
  arrange();
  view.choice = data.choices.find((choice) => choice.selector === state.selector);
  const [program, column] = [state.program, state.case].map((text) => (/^\d+$/.test(text) ? Number(text) : -1));
  view.program = view.rows.includes(program) ? program : (view.rows.find((row) => view.choice?.programs.includes(row)) ?? view.rows[0]);
  view.column = view.columns.includes(column) ? column : HIDDEN;
  press($("choices"), (place) => data.choices[place] === view.choice);
  showCell(task);
  showMiss();
  draw();
  return [
    state.program && view.program !== program && `This run has no program ${state.program}.`,
    state.case && view.column === HIDDEN && `This run has no case ${state.case}.`,
  ];
}

// Draws the choice of tasks, and returns the task to show, if there is one.
function showTasks(pair, selector) {
  const listed = listTasks(pair, selector);
  const task = state.task ? pair.tasks.find((each) => each.id === state.task) : listed[0];
  const entry = (each) => [each.id, `${each.name}  (${each.verdicts.p ?? 0} of ${programsOf(each)} correct)`];
  const unlisted = Boolean(task) && !listed.includes(task);
  fill($("pick-task"), [...(task ? (unlisted ? [entry(task)] : []) : [["", "none"]]), ...listed.map(entry)], task?.id);
  $("unlisted").hidden = !unlisted;
  $("previous-task").disabled = $("next-task").disabled = !listed.length;
  press($("task-list"), (_, node) => node.dataset.task === task?.id);
  oneTabStop($("task-list"));
  const row = $("task-list").querySelector("[aria-pressed=true]")?.closest("tr");
  const frame = $("task-list").closest(".scroll");
  if (row) frame.scrollTop = Math.min(row.offsetTop - $("task-head").offsetHeight, Math.max(frame.scrollTop, row.offsetTop + row.offsetHeight - frame.clientHeight));
  return task;
}

async function showExplorer() {
  const mine = ++ticket;
  const name = fill($("pick-pair"), pairs.map((pair) => [pairName(pair), pairName(pair)]), state.pair);
  const pair = pairs.find((each) => pairName(each) === name);
  const selectors = pair.tasks[0].scores.map(([selector]) => selector).filter((each) => !["random", "oracle"].includes(each));
  const selector = fill($("pick-selector"), [["", "none"], ...selectors.map((each) => [each, each])], state.selector);
  $("pick-pair").parentElement.hidden = pairs.length < 2;
  $("pick-selector").parentElement.hidden = !selectors.length;
  const task = showTasks(pair, selector);
  shown = { pair, selector, task };
  const runs = task?.runs ?? [];
  const label = fill($("pick-run"), runs.map((run) => [run.label, run.label]), state.run);
  $("pick-run").parentElement.hidden = runs.length < 2;
  const run = runs.find((each) => each.label === label);
  const lacking = [
    state.pair && state.pair !== name && `This report has no results named \u201c${state.pair}\u201d. These are of ${name}.`,
    !task && (state.task ? `There is no task \u201c${state.task}\u201d for ${name}.` : "No task matches."),
    run && state.run && state.run !== label && `This task has no run \u201c${state.run}\u201d. This is \u201c${label}\u201d.`,
  ];
  $("left-out").hidden = Boolean(run) || !task;
  $("left-out").lastElementChild.textContent = task ? showCommand(task) : "";
  $("run").hidden = !run;
  if (run && run.number !== view.number) {
    root.setAttribute("aria-busy", "true");
    const data = await unpack(run.number);
    if (mine !== ticket) return;
    Object.assign(view, { data, number: run.number, own: experiments[data.experiment] });
    $("task-prompt").textContent = data.prompt;
    $("run-notes").replaceChildren(...data.notes.map((note) => make("p", note, "note")));
    $("sampled").hidden = !data.programs;
    if (data.programs) listChoices();
    $("experiment").replaceChildren();
    view.own?.open($("experiment"));
  }
  if (run && view.data.programs) lacking.push(...showMatrix(task));
  if (run) view.own?.show(task);
  $("not-found").textContent = lacking.filter(Boolean).join(" ");
  $("not-found").hidden = !lacking.some(Boolean);
  root.setAttribute("aria-busy", "false");
}

if (root) {
  // Another dataset has other tasks.
  const choosePair = (name) => {
    const same = pairs.find((pair) => pairName(pair) === name).dataset === shown.pair.dataset;
    return go({ pair: name, ...NO_CELL, ...(same ? {} : { task: "" }) });
  };
  const actions = {
    "pick-pair": choosePair,
    "pick-selector": (selector) => go({ selector, program: "" }),
    "pick-show": (show) => narrow({ show, ...(runFor(show) === runFor(state.show) ? {} : { run: runFor(show), ...NO_CELL }) }),
    "pick-sort": (sort) => go({ sort }),
    "pick-task": (task) => goToTask({ task }),
    "pick-run": (run) => go({ run, ...NO_CELL }),
    colour: (colour) => go({ colour: colour === "output" ? colour : "" }),
    group: () => go({ order: $("group").checked ? "" : "sampled", program: view.program }),
  };
  for (const [id, action] of Object.entries(actions)) $(id).addEventListener("change", () => action($(id).value));
  $("find").addEventListener("input", () => narrow({ find: $("find").value }, "find"));
  for (const [id, step] of [["previous-task", -1], ["next-task", 1]]) {
    $(id).addEventListener("click", () => {
      const { options, selectedIndex, length } = $("pick-task");
      goToTask({ task: options[(selectedIndex + step + length) % length].value });
    });
  }
  const skip = button("Skip to the heat map", async () => {
    await go({});
    enter($("matrix").checkVisibility() ? $("cell-panes") : $("task-bar"));
    canvas.focus({ preventScroll: true });
  });
  document.body.prepend(Object.assign(skip, { className: "skip" }));
  const redraw = () => view.data?.programs && draw();
  window.addEventListener("resize", redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  renderers.push(showExplorer);
}
