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

// `call` is given only where what was returned is that call's own result. Otherwise it is the last result that the test got.
function resultFacts({ letter, code, call, expected, returned, reason }) {
  const asserted = letter === "f" && reason.startsWith("AssertionError");
  let why = "";
  if (asserted && returned) why = call ? "What was returned is not what was expected." : "An assertion of the test failed.";
  else if (asserted && call && /assert/i.test(code)) why = "The program's own assertion failed, so the call returned nothing.";
  const told = why && reason === "AssertionError" ? [why] : [why, reason];
  const result = call ? "Returned" : `Last result of ${view.data.entry_point}`;
  return [["Call", call], ["Expected", expected], [result, returned], ["Why", told.filter(Boolean).join("\n")]];
}

function cellFacts(program, column) {
  const { data } = view;
  const [letter, code] = [letterAt(program, column), data.programs[program]];
  const [call, expected] = (column === HIDDEN ? data.failures[program] : data.sides[column]) ?? [];
  const [returned, reason] = column === HIDDEN ? [data.returned[program], data.messages[program]] : remarkAt(program, column);
  return resultFacts({ letter, code, call, expected, returned, reason: (column !== HIDDEN && REASONS[letter]) || reason });
}

function showCell(task) {
  const { data, program, column } = view;
  const hidden = make("p");
  hidden.append(make("strong", nameOf(program)), " on the hidden test: ", chip(data.hidden[program]), " ");
  const official = data.official[program];
  if (official !== null && official !== (data.hidden[program] === "p")) hidden.append(`The benchmark's own grader ${official ? "passes" : "fails"} it.`);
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
    const alone = remarkAt(program, column)[0] ? "This result does not count as an output, so no program agrees with it." : "It gave no output.";
    status.push(make("p", times ? `${count(times - 1, "other program")} gave the same output.` : alone, "note"));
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
  const correct = view.rows.filter((row) => data.hidden[row] === "p");
  const right = correct.find((row) => choice?.programs.includes(row)) ?? correct[0];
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
  const passedOnlyBy = (one, other) => view.columns.filter((c) => letterAt(one, c) === "p" && letterAt(other, c) !== "p");
  const [forRight, forPick] = [passedOnlyBy(right, pick), passedOnlyBy(pick, right)];
  const differing = view.columns.filter((c) => letterAt(pick, c) !== letterAt(right, c) || data.outputs[pick][c] !== data.outputs[right][c]);
  const apart = [...new Set([...forRight, ...forPick, ...differing])];
  const others = apart.length - forRight.length - forPick.length;
  const summary = apart.length
    ? `${count(apart.length, "case")} can tell them apart. Only the correct program passes ${forRight.length}, and only the pick ${forPick.length}.` +
      (others ? ` On the last ${others}, they differ only in what they return or how they fail.` : "")
    : "No generated case tells them apart.";
  const tied = choice.programs.length;
  const ties = tied > 1 ? `${tied} programs tied for its top score, and ${choice.correct || "none"} of them ${choice.correct > 1 ? "are" : "is"} correct.` : "No other program tied with its pick.";
  const title = choice.correct ? `${choice.selector} ties a wrong program with a correct one` : `Where ${choice.selector} went wrong`;
  $("miss").replaceChildren(make("h3", title), make("p", ties), both, make("p", summary), ...(apart.length ? [casesApart(apart, pick, right)] : []));
}

function casesApart(columns, pick, right) {
  const table = make("table");
  table.createTHead().insertRow().append(...["case", "its pick", "the correct program"].map((text) => make("th", text)));
  const body = table.createTBody();
  for (const column of columns) {
    const row = body.insertRow();
    const open = async () => {
      await go({ program: pick, case: column });
      revealPlace();
      canvas.focus({ preventScroll: true });
    };
    row.insertCell().append(button(`${column}`, open), " ", make("code", view.data.cases[column].slice(0, 300)));
    for (const program of [pick, right]) {
      const [returned, reason] = remarkAt(program, column);
      const whose = returned && !view.data.sides[column] ? `last result of ${view.data.entry_point}: ` : "";
      row.insertCell().append(chip(letterAt(program, column)), " ", whose, make("code", returned || reason));
    }
  }
  labelCells(table);
  oneTabStop(body);
  const frame = make("div", undefined, "scroll");
  frame.append(table);
  return frame;
}
