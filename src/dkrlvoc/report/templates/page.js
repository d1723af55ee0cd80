const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const menu = document.querySelector("nav select");
const chapters = all(".chapter");

// A table that is too wide for the screen becomes a card for each row, with the columns' names beside its cells.
function fitTables(root) {
  const tables = all("table", root).filter((table) => !table.closest("details:not([open])"));
  tables.forEach((table) => table.classList.remove("cards"));
  for (const table of tables.filter((table) => table.offsetWidth > table.parentElement.clientWidth)) {
    const [names, groups] = [...table.tHead.rows].reverse();
    for (const row of table.tBodies[0].rows) {
      all("td", row).forEach((cell) => (cell.dataset.label = names.cells[cell.cellIndex].textContent));
      let start = 0;
      for (const group of groups?.cells ?? []) {
        if (group.textContent) Object.assign(row.cells[start].dataset, { group: group.textContent, span: group.colSpan });
        start += group.colSpan;
      }
    }
    table.classList.add("cards");
  }
}

function goTo(anchor) {
  const target = document.getElementById(anchor);
  for (let fold = target; fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

function markPlace() {
  const place = chapters.findLastIndex((chapter) => chapter.getBoundingClientRect().top < innerHeight / 3);
  const current = Math.max(place, 0);
  all("nav > ul > li").forEach((entry, index) => entry.classList.toggle("current", index === current));
  menu.value = chapters[current].id;
}

menu.addEventListener("change", () => goTo(menu.value));
all("a").forEach((link) => link.addEventListener("click", () => goTo(link.hash.slice(1))));
addEventListener("hashchange", () => goTo(location.hash.slice(1)));
document.addEventListener("toggle", (event) => fitTables(event.target), true);
addEventListener("resize", () => fitTables(document));
addEventListener("scroll", markPlace);

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = all("details:not([open])");
  folded.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
});

for (const button of all("button.print")) {
  button.addEventListener("click", () => {
    const chapter = button.closest(".chapter");
    chapter.classList.add("alone");
    addEventListener("afterprint", () => chapter.classList.remove("alone"), { once: true });
    print();
  });
}

goTo(location.hash.slice(1));
fitTables(document);
markPlace();
