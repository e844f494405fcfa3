"use strict";
// The page is whole without this script, which adds the filter and small comforts.
// [data-table] is a table's main element. [data-of] is shown with the table that it names, and is searched with it.
const box = document.getElementById("filter");
const onlyProblems = document.getElementById("problems");
let tables = null;

function indexTables() {
  const parts = new Map();
  for (const part of document.querySelectorAll("[data-of]")) {
    if (!parts.has(part.dataset.of)) parts.set(part.dataset.of, []);
    parts.get(part.dataset.of).push(part);
  }
  return [...document.querySelectorAll("[data-table]")].map((main) => {
    const elements = [main, ...(parts.get(main.dataset.table) ?? [])];
    const text = elements.map((element) => element.textContent).join(" ").toLowerCase();
    return { elements, text, problem: main.hasAttribute("data-problem") };
  });
}

function applyFilter() {
  tables ??= indexTables();
  const words = box.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const table of tables) {
    const wanted = (table.problem || !onlyProblems.checked) && words.every((word) => table.text.includes(word));
    for (const element of table.elements) element.hidden = !wanted;
    shown += wanted;
  }
  document.getElementById("shown").value = shown < tables.length ? `[[Showing ${shown} of ${tables.length}]]` : "";
  for (const more of document.querySelectorAll(".more")) more.open = box.value !== "";
}

box.addEventListener("input", applyFilter);
onlyProblems.addEventListener("change", applyFilter);
document.querySelector(".filter").hidden = false;

// Where the heat map is wider than the screen, it opens on the latest days.
for (const map of document.querySelectorAll(".map")) map.scrollLeft = map.scrollWidth;

let unfolded = [];
window.addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details[data-problem]:not([open]), details.listed:not([open])")];
  for (const details of unfolded) details.open = true;
});
window.addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});
