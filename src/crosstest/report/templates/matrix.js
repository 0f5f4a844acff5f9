// The heat map: marks for the chosen programs, the hidden test, then the cases under a row for the reference.
const canvas = $("matrix");
const HIDDEN = -1; // the column of the hidden test
const OUTPUTS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288"];
// `rows` and `columns` are the order on screen; `program` and `column` are positions in the data.
// `own` is the entry of `experiments` that the run belongs to, if any.
const view = { data: null, own: null, rows: [], columns: [], program: 0, column: HIDDEN, choice: null };
const nameOf = (program) => view.own?.nameOf(program) ?? `Sample ${view.data.first + program}`;
const letterAt = (program, column) => (column === HIDDEN ? view.data.hidden[program] : view.data.verdicts[program][column]);

function arrange() {
  const { data } = view;
  view.rows = data.programs.map((_, program) => program);
  view.columns = data.cases.map((_, column) => column);
  if ($("group").checked && !view.own?.inOrder) {
    const ofRow = data.verdicts.map((letters) => letters.split("p").length);
    const ofColumn = view.columns.map((column) => data.verdicts.filter((letters) => letters[column] === "p").length);
    view.columns.sort((a, b) => ofColumn[b] - ofColumn[a]);
    const text = data.verdicts.map((letters, row) => view.columns.map((c) => letters[c]).join("") + data.hidden[row]);
    view.rows.sort((a, b) => ofRow[b] - ofRow[a] || (text[a] < text[b]) - (text[a] > text[b]));
  }
  // Within a case, outputs are ranked by how many programs gave them. One that nobody shares has no rank.
  view.ranks = data.cases.map((_, column) => {
    const counts = new Map();
    for (const row of data.outputs) if (row[column]) counts.set(row[column], (counts.get(row[column]) ?? 0) + 1);
    const shared = [...counts].filter(([, times]) => times > 1).sort((a, b) => b[1] - a[1]);
    return { counts, rank: new Map(shared.map(([output], rank) => [output, rank])) };
  });
}

function geometry() {
  const fit = (room, cells) => Math.max(4, Math.min(24, Math.floor(room / Math.max(1, cells))));
  const left = 122;
  const width = fit($("matrix-frame").clientWidth - left - 4, view.columns.length);
  return { hidden: 78, hiddenWidth: 30, left, top: view.data.reference ? 42 : 22, width, height: fit(600, view.rows.length) };
}

function box(program, column) {
  const g = geometry();
  const x = column === HIDDEN ? g.hidden : g.left + g.width * view.columns.indexOf(column);
  return [x, g.top + g.height * view.rows.indexOf(program), column === HIDDEN ? g.hiddenWidth : g.width, g.height];
}

function outputLook(program, column) {
  const output = view.data.outputs[program][column];
  const rank = view.ranks[column].rank.get(output);
  if (rank === undefined) return { colour: output ? "#b5b5b5" : "#f1f1f1", ink: "#000", letter: "" };
  return { colour: OUTPUTS[rank] ?? "#6b6b6b", ink: "#fff", letter: rank < OUTPUTS.length ? `${rank + 1}` : "" };
}

function draw() {
  const { data, rows, columns } = view;
  const g = geometry();
  const size = [g.left + Math.max(130, g.width * columns.length) + 3, g.top + g.height * rows.length + 8];
  const scale = Math.min(2, window.devicePixelRatio || 1);
  [canvas.width, canvas.height] = size.map((pixels) => pixels * scale);
  [canvas.style.width, canvas.style.height] = size.map((pixels) => `${pixels}px`);
  const pen = canvas.getContext("2d");
  const [ink, soft] = ["--ink", "--soft"].map((name) => getComputedStyle(canvas).getPropertyValue(name));
  pen.scale(scale, scale);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const write = (text, x, y, align, colour = soft) => {
    Object.assign(pen, { textAlign: align, fillStyle: colour });
    pen.fillText(text, x, y);
  };
  const paint = (look, x, y, width, height) => {
    pen.fillStyle = look.colour;
    pen.fillRect(x, y, width - (width > 5), height - (height > 5));
    if (width >= 13 && height >= 13) write(look.letter, x + width / 2 - 0.5, y + height / 2, "center", look.ink);
  };
  write("hidden", g.hidden + g.hiddenWidth / 2, 10, "center");
  write(columns.length ? count(columns.length, "case") : "no case", g.left + 2, 10, "left");
  if (data.reference) {
    write("reference", g.left - 6, 29, "right");
    columns.forEach((column, x) => paint(verdicts[data.reference[column]], g.left + g.width * x, 22, g.width, 14));
  }
  const chosen = new Set(view.choice?.programs);
  const byOutput = $("colour").value === "output";
  rows.forEach((program, place) => {
    const y = g.top + g.height * place;
    if (g.height >= 12 || program === view.program) {
      write(nameOf(program), 0, y + g.height / 2, "left", program === view.program ? ink : soft);
    }
    if (chosen.has(program)) paint({ colour: ink, letter: "" }, g.hidden - 8, y, 5, g.height);
    paint(verdicts[data.hidden[program]], g.hidden, y, g.hiddenWidth, g.height);
    columns.forEach((column, x) => {
      const look = byOutput ? outputLook(program, column) : verdicts[letterAt(program, column)];
      paint(look, g.left + g.width * x, y, g.width, g.height);
    });
  });
  const [x, y, width, height] = box(view.program, view.column);
  for (const [strokeStyle, lineWidth] of [["#fff", 4], ["#000", 2]]) {
    Object.assign(pen, { strokeStyle, lineWidth });
    pen.strokeRect(x - 1, y - 1, width + 1, height + 1);
  }
  $("output-key").hidden = !byOutput;
  placeMarker();
}

// The marker lies over the chosen cell, so that the browser can scroll to it.
function placeMarker() {
  const [left, top, width, height] = box(view.program, view.column).map((pixels) => `${pixels}px`);
  Object.assign($("marker").style, { left, top, width, height });
}

// The chosen cell, and what is said about it.
function revealCell() {
  $("status").scrollIntoView({ block: "nearest" });
  $("marker").scrollIntoView({ block: "nearest", inline: "nearest" });
}

// Select by place on screen, where column -1 is the hidden test.
function move(row, column, step) {
  const within = (place, low, length) => Math.max(low, Math.min(length - 1, place));
  const program = view.rows[within(row, 0, view.rows.length)];
  return goToCell({ program, case: view.columns[within(column, -1, view.columns.length)] }, step);
}

canvas?.addEventListener("click", (event) => {
  const g = geometry();
  move(Math.floor((event.offsetY - g.top) / g.height), Math.floor((event.offsetX - g.left) / g.width));
});
canvas?.addEventListener("keydown", (event) => {
  const steps = {
    ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
    PageUp: [-10, 0], PageDown: [10, 0], Home: [0, -Infinity], End: [0, Infinity],
  };
  const step = steps[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  move(view.rows.indexOf(view.program) + step[0], view.columns.indexOf(view.column) + step[1], "key");
});
