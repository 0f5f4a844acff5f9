// The list of tasks, filtered and sorted.
const { pairs, verdicts } = JSON.parse($("explorer-index").textContent);
const pairName = (pair) => `${pair.model} on ${pair.dataset}`;
const programsOf = (task) => Object.values(task.verdicts).reduce((sum, number) => sum + number, 0);
const scoreOf = (task, selector) => task?.scores.find(([name]) => name === selector)?.[1] ?? undefined;
const shareOf = (task) => (task.verdicts.p ?? 0) / programsOf(task);
// The filter for tasks that have a run of some label also opens that run.
const runFor = (show) => (pairs.some((pair) => pair.tasks.some((task) => task.marks.includes(show))) ? show : "");
const percent = (share) => (share === undefined ? "\u2013" : `${Math.round(100 * share)}%`);

// Each filter has its value, its text, and the test of a task. One that compares also has what the task is held against.
function filtersOf(pair, selector) {
  const own = (task) => (selector ? scoreOf(task, selector) : shareOf(task));
  const filters = [["", "all tasks", () => true]];
  if (selector) {
    filters.push(["missed", `missed by ${selector}`, (task) => shareOf(task) > 0 && own(task) === 0]);
    filters.push(["at-risk", `missed by ${selector}, or tied with a wrong one`, (task) => shareOf(task) > 0 && own(task) < 1]);
  }
  const compare = (value, text, name, other) =>
    filters.push([value, text, (task) => Math.abs(own(task) - other(task)) > 0.002, name, other]);
  for (const [name] of selector ? pair.tasks[0].scores : []) {
    if (name !== selector) compare(`selector:${name}`, `where ${selector} and ${name} differ`, name, (task) => scoreOf(task, name));
  }
  for (const rival of pairs.filter((other) => other.dataset === pair.dataset && other !== pair)) {
    const theirs = new Map(rival.tasks.map((task) => [task.id, own(task)]));
    compare(`model:${rival.model}`, `where this model and ${rival.model} differ`, rival.model, (task) => theirs.get(task.id));
    const shares = new Map(rival.tasks.map((task) => [task.id, shareOf(task)]));
    const onlyOurs = (task) => shareOf(task) > 0 && shares.get(task.id) === 0;
    const onlyTheirs = (task) => shareOf(task) === 0 && shares.get(task.id) > 0;
    filters.push([`unsolved-by:${rival.model}`, `solved by ${pair.model} and not by ${rival.model}`, onlyOurs]);
    filters.push([`solved-by:${rival.model}`, `solved by ${rival.model} and not by ${pair.model}`, onlyTheirs]);
  }
  filters.push(["unsolved", "with no correct program", (task) => shareOf(task) === 0]);
  for (const { letter, name } of Object.values(verdicts)) {
    if (pair.tasks.some((task) => task.verdicts[letter])) {
      filters.push([`verdict:${name}`, `with the verdict ${name}`, (task) => task.verdicts[letter]]);
    }
  }
  for (const mark of new Set(pair.tasks.flatMap((task) => task.marks))) {
    filters.push([mark, `with ${mark}`, (task) => task.marks.includes(mark)]);
  }
  for (const column of columnsOf(pair)) {
    const values = [...new Set(pair.tasks.map((task) => task.columns[column]))].filter((value) => value !== undefined);
    for (const value of values.length <= 30 ? values.sort() : []) {
      filters.push([`column:${column}=${value}`, `${column}: ${value}`, (task) => task.columns[column] === value]);
    }
  }
  return filters;
}

const columnsOf = (pair) => [...new Set(pair.tasks.flatMap((task) => Object.keys(task.columns)))];
const numbersOf = (pair) => [...new Set(pair.tasks.flatMap((task) => Object.keys(task.numbers)))];

function matches(task, search) {
  const text = [task.name, ...Object.values(task.columns)].join(" ").toLowerCase();
  return search.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

// Draws the list and its controls, and returns the tasks in it.
function listTasks(pair, selector) {
  const filters = filtersOf(pair, selector);
  const show = fill($("pick-show"), filters.map(([value, text]) => [value, text]), state.show);
  const [, , keep, rival, against] = filters.find(([value]) => value === show);
  const own = (task) => (selector ? scoreOf(task, selector) : shareOf(task));
  const columns = [
    ["correct", "correct programs", shareOf, (task) => `${task.verdicts.p ?? 0} of ${programsOf(task)}`],
    ...(selector ? [["score", `${selector} is right`, own, (task) => percent(own(task))]] : []),
    ...(against ? [["difference", rival, (task) => own(task) - against(task), (task) => percent(against(task))]] : []),
    ...numbersOf(pair).map((name) => [`number:${name}`, name, (task) => task.numbers[name], (task) => task.numbers[name] ?? "\u2013"]),
    ...columnsOf(pair).map((name) => [`column:${name}`, name, (task) => task.columns[name] ?? "", (task) => task.columns[name] ?? ""]),
  ];
  const orders = columns.flatMap(([value, text]) => {
    const name = value === "difference" ? `lead over ${text}` : text;
    return [[value, `${name}, rising`], [`-${value}`, `${name}, falling`]];
  });
  const sort = fill($("pick-sort"), [["", "the dataset's order"], ...orders], state.sort);
  const search = state.find ?? "";
  const tasks = pair.tasks.filter((task) => keep(task) && matches(task, search));
  if (sort) {
    const key = columns.find(([value]) => value === sort.replace(/^-/, ""))[2];
    const order = (a, b) => (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
    const lacks = (task) => key(task) === undefined || Number.isNaN(key(task)); // such tasks come last either way
    tasks.sort((a, b) => lacks(a) - lacks(b) || (lacks(a) ? 0 : order(key(a), key(b)) * (sort[0] === "-" ? -1 : 1)));
  }
  $("find").value = search;
  $("task-count").textContent = `${tasks.length} of ${count(pair.tasks.length, "task")}`;
  const drawn = JSON.stringify([pairName(pair), selector, show, sort, search]);
  if ($("task-list").dataset.drawn !== drawn) {
    $("task-list").dataset.drawn = drawn;
    $("task-head").replaceChildren(...["task", ...columns.map(([, text]) => text)].map((text) => make("th", text)));
    const rows = tasks.map((task) => {
      const row = make("tr");
      const open = button(task.name, () => goToTask({ task: task.id, run: runFor(show) }));
      open.dataset.task = task.id;
      row.appendChild(make("td")).append(open);
      row.append(...columns.map(([, , , shown]) => make("td", shown(task))));
      return row;
    });
    $("task-list").replaceChildren(...rows);
    labelCells($("task-list").parentElement);
  }
  return tasks;
}
