// The explorer draws what the address says. Its controls only change the address.
const root = $("explorer-app");
// An experiment's explorer.js adds an entry under its name. `open(panel)` fills the panel when one of its runs is picked,
// and `show(task)` follows the address. A run with a heat map also needs `nameOf(program)` and `showOption()`, and may
// have `details(program)`, and `inOrder` if its rows must not be sorted.
const experiments = {};
let listed = [];
let ticket = 0;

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
    const choose = () => go({ selector: state.selector === selector ? "" : selector, program: "" });
    row.appendChild(make("td")).append(button(selector, choose));
    row.append(make("td", picked), share);
    return row;
  });
  $("choices").replaceChildren(...rows);
}

function press(parent, pressed) {
  parent.querySelectorAll("button").forEach((node, place) => node.setAttribute("aria-pressed", pressed(place, node)));
}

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
  scrollToCell();
}

async function showExplorer() {
  const mine = ++ticket;
  const name = fill($("pick-pair"), pairs.map((pair) => [pairName(pair), pairName(pair)]), state.pair);
  const pair = pairs.find((each) => pairName(each) === name);
  const selectors = pair.tasks[0].scores.map(([selector]) => selector).filter((each) => !["random", "oracle"].includes(each));
  const selector = fill($("pick-selector"), [["", "none"], ...selectors.map((each) => [each, each])], state.selector);
  $("pick-pair").parentElement.hidden = pairs.length < 2;
  $("pick-selector").parentElement.hidden = !selectors.length;
  listed = listTasks(pair, selector);
  const task = pair.tasks.find((each) => each.id === state.task) ?? listed[0] ?? pair.tasks[0];
  const offered = listed.includes(task) ? listed : [task, ...listed];
  fill($("pick-task"), offered.map((each) => [each.id, `${each.name}  (${each.verdicts.p ?? 0} of ${programsOf(each)} correct)`]), task.id);
  press($("task-list"), (_, node) => node.dataset.task === task.id);
  const label = fill($("pick-run"), task.runs.map((run) => [run.label, run.label]), state.run);
  $("pick-run").parentElement.hidden = task.runs.length < 2;
  const run = task.runs.find((each) => each.label === label);
  $("left-out").hidden = Boolean(run);
  $("left-out").lastElementChild.textContent = showCommand(task);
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
  if (run && view.data.programs) showMatrix(task);
  if (run) view.own?.show(task);
  root.setAttribute("aria-busy", "false");
}

if (root) {
  const cell = { program: "", case: "" };
  const changes = {
    "pick-pair": (pair) => ({ pair, ...cell }),
    "pick-selector": (selector) => ({ selector, program: "" }),
    "pick-show": (show) => ({ show, task: "", run: runFor(show), ...cell }),
    "pick-sort": (sort) => ({ sort }),
    "pick-task": (task) => ({ task, ...cell }),
    "pick-run": (run) => ({ run, ...cell }),
    colour: (colour) => ({ colour: colour === "output" ? colour : "" }),
    group: () => ({ order: $("group").checked ? "" : "sampled" }),
  };
  for (const [id, change] of Object.entries(changes)) $(id).addEventListener("change", () => go(change($(id).value)));
  $("find").addEventListener("input", () => go({ find: $("find").value, task: "", ...cell }, true));
  for (const [id, step] of [["previous-task", -1], ["next-task", 1]]) {
    $(id).addEventListener("click", () => {
      const { options, selectedIndex, length } = $("pick-task");
      go({ task: options[(selectedIndex + step + length) % length].value, ...cell });
    });
  }
  const redraw = () => view.data?.programs && draw();
  window.addEventListener("resize", redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  renderers.push(showExplorer);
}
