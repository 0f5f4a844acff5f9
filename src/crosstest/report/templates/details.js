// What is said about the chosen cell, and about a selector's miss.
function block(title, text, closed) {
  const details = make("details");
  details.dataset.title = title;
  const before = [...$("detail").children].find((node) => node.dataset.title === title);
  details.open = before ? before.open : !closed;
  const code = make("pre", text || "(none)");
  code.tabIndex = 0;
  details.append(make("summary", title), code);
  return details;
}

function chip(letter) {
  const node = make("span", verdicts[letter].name, "chip");
  Object.assign(node.style, { background: verdicts[letter].colour, color: verdicts[letter].ink });
  return node;
}

function facts(entries) {
  const list = make("dl");
  for (const [term, text] of entries.filter(([, text]) => text)) list.append(make("dt", term), make("dd", text));
  return list;
}

const showCommand = (task, options, after = "") => ["crosstest show", options, task.command, after].filter(Boolean).join(" ");
const remarkAt = (program, column) => view.data.remarks[view.data.remarked[program]?.[column]] ?? ["", ""];
const REASONS = { t: "It ran out of time.", n: "The reply holds no code.", s: "It was not run, after earlier timeouts." };

function cellFacts(program, column) {
  const { data } = view;
  if (column === HIDDEN) {
    const [call, expected] = data.failures[program] ?? [];
    return [["Call", call], ["Expected", expected], ["Returned", data.returned[program]], ["Why", data.messages[program]]];
  }
  const [call, expected] = data.sides[column] ?? [];
  const [returned, reason] = remarkAt(program, column);
  const why = call && reason === "AssertionError" ? "What was returned is not what was expected." : reason;
  return [["Call", call], ["Expected", expected], ["Returned", returned], ["Why", REASONS[letterAt(program, column)] ?? why]];
}

function showCell(task) {
  const { data, program, column } = view;
  const hidden = make("p");
  hidden.append(make("strong", nameOf(program)), " on the hidden test: ", chip(data.hidden[program]), " ");
  const status = [hidden];
  if (column !== HIDDEN) {
    const line = make("p");
    line.append(`On case ${column}${data.public.includes(column) ? ", a public example" : ""}: `, chip(letterAt(program, column)));
    if (data.reference) line.append(" \u00a0 The reference on it: ", chip(data.reference[column]));
    status.push(line);
  }
  status.push(facts(cellFacts(program, column)));
  if (column !== HIDDEN) {
    const times = view.ranks[column].counts.get(data.outputs[program][column]);
    status.push(make("p", times ? `${count(times - 1, "other program")} gave the same output.` : "It gave no output.", "note"));
  }
  const by = data.choices.filter((choice) => choice.selector !== "random" && choice.programs.includes(program));
  if (by.length) status.push(make("p", `Among the top scorers of ${by.map((choice) => choice.selector).join(", ")}.`, "note"));
  $("status").replaceChildren(...status);

  const blocks = [block("Program", data.programs[program])];
  if (column !== HIDDEN) blocks.unshift(block("Case", data.cases[column]));
  blocks.push(...(view.own?.details?.(program) ?? []));
  if (data.replies?.[program]) blocks.push(block("The reply that held the program", data.replies[program], true));
  blocks.push(block("Hidden test", data.test, true));
  const options = [view.own?.showOption() ?? "", column === HIDDEN ? "" : `--case ${column}`].join(" ").trim();
  const command = showCommand(task, options, view.own ? "" : `${data.first + program}`);
  blocks.push(block("Tracebacks, and whatever is cut (\u2026) here, from the study's folder", command));
  $("detail").replaceChildren(...blocks);
}

// The wrong program that a selector chose beside a correct one, and the cases on which they differ.
function showMiss() {
  const { data, choice } = view;
  const wrong = view.rows.filter((row) => choice?.programs.includes(row) && data.hidden[row] !== "p");
  const right = view.rows.find((row) => data.hidden[row] === "p");
  $("miss").hidden = !wrong.length || right === undefined;
  if ($("miss").hidden) return;
  const pick = wrong.includes(view.program) ? view.program : wrong[0];
  const key = `${view.number} ${choice.selector} ${pick} ${right}`;
  if ($("miss").dataset.key === key) return;
  $("miss").dataset.key = key;
  const side = (title, row) => {
    const part = make("div");
    const passes = data.verdicts[row].split("p").length - 1;
    part.append(block(`${title}: ${nameOf(row).toLowerCase()}, which passes ${passes} of ${count(data.cases.length, "case")}`, data.programs[row]));
    part.append(facts(cellFacts(row, HIDDEN)));
    return part;
  };
  const both = make("div", undefined, "panes");
  both.append(side("Its pick", pick), side("A correct program", right));
  const apart = view.columns.filter((c) => letterAt(pick, c) !== letterAt(right, c) || data.outputs[pick][c] !== data.outputs[right][c]);
  const table = make("table");
  table.createTHead().insertRow().append(...["case", "its pick", "the correct program"].map((text) => make("th", text)));
  const body = table.createTBody();
  for (const column of apart) {
    const row = body.insertRow();
    row.insertCell().append(button(`${column}`, () => go({ program: pick, case: column })), " ", make("code", data.cases[column].slice(0, 300)));
    for (const program of [pick, right]) {
      const [returned, reason] = remarkAt(program, column);
      row.insertCell().append(chip(letterAt(program, column)), " ", make("code", returned || reason));
    }
  }
  const frame = make("div", undefined, "scroll");
  frame.append(table);
  const favour = (a, b) => apart.filter((c) => letterAt(a, c) === "p" && letterAt(b, c) !== "p").length;
  const summary = apart.length
    ? `${count(apart.length, "case")} can tell them apart. Only the pick passes ${favour(pick, right)}, and only the correct program ${favour(right, pick)}.`
    : "No generated case tells them apart.";
  const title = choice.correct ? `${choice.selector} ties a wrong program with a correct one` : `Where ${choice.selector} went wrong`;
  $("miss").replaceChildren(make("h3", title), both, make("p", summary), ...(apart.length ? [frame] : []));
}
