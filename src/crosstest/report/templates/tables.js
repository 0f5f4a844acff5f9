// On a phone a wide table's rows are stacked, and each cell then shows its column's name.
function labelCells(table) {
  const names = [...(table.tHead?.rows[0].cells ?? [])].map((cell) => cell.textContent);
  for (const row of table.tBodies[0]?.rows ?? []) names.forEach((name, place) => row.cells[place]?.setAttribute("data-label", name));
}
document.querySelectorAll(".listing table").forEach(labelCells);

// Long tables keep only the rows that hold every word typed above them, and say so.
for (const input of document.querySelectorAll(".listing input.filter")) {
  const listing = input.closest(".listing");
  const notice = Object.assign(make("p", "", "notice filtered"), { hidden: true, role: "status" });
  input.after(notice);
  let shown = "";
  input.addEventListener("input", () => navigate({ [listing.id]: input.value, at: listing.id }, listing.id));
  renderers.push(() => {
    input.value = state[listing.id] ?? "";
    if (input.value === shown) return;
    shown = input.value;
    listing.open = true;
    const words = shown.toLowerCase().split(/\s+/);
    const rows = [...listing.querySelectorAll("tbody tr")];
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    notice.hidden = !shown.trim();
    notice.textContent = `Filtered by \u201c${shown}\u201d: ${rows.filter((row) => !row.hidden).length} of ${count(rows.length, "row")} shown.`;
  });
}

// Paper cannot be clicked, so folded tables are opened for it.
window.addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("#findings details:not([open]), details.listing:not([open])")];
  for (const details of folded) details.open = true;
  window.addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
