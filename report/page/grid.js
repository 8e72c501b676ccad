// @ts-check
// The grid of cases by models, and its filters.

/** @typedef {{of: Case, cells: Cell[]}} Row The cells are those that match, the gravest first. */

const rowsAtOnce = 50;
const grid = byId("grid", HTMLTableElement);
const moreButton = byId("more", HTMLButtonElement);
const filters = {
  text: byId("search", HTMLInputElement),
  verdict: byId("verdict", HTMLSelectElement),
  model: byId("model", HTMLSelectElement),
};

/** @type {Row[]} All that match. The grid holds the first few. */
let rows = [];

function setUpGrid() {
  const present = new Set(cases.flatMap((c) => c.cells ?? []).map((cell) => cell.verdict));
  filters.verdict.append(...run.verdicts.filter((verdict) => present.has(verdict)).map((verdict) => el("option", {}, verdict)));
  filters.model.append(...models.map((model, i) => el("option", { value: i }, model.name)));
  filters.model.hidden = models.length < 2;
  for (const filter of Object.values(filters)) filter.addEventListener("input", showGrid);
  moreButton.addEventListener("click", () => focusCell(grid.tBodies[0].rows.length, 0));
  // The grid is one stop of the Tab key: the cell that last had the focus.
  grid.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.matches(".cell")) return;
    grid.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    target.tabIndex = 0;
  });
  showGrid();
}

/** Returns the indexes of the models that have a column. */
function shownModels() {
  return filters.model.value ? [Number(filters.model.value)] : models.map((_, i) => i);
}

/** @param {Cell | undefined} cell */
function gravity(cell) {
  return run.verdicts.indexOf(cell?.verdict ?? "inconclusive");
}

/** @returns {Row[]} */
function matchingRows() {
  const terms = filters.text.value.toLowerCase().split(/\s+/);
  const verdict = filters.verdict.value;
  const columns = shownModels();
  /** @param {(string | undefined)[]} texts */
  const mention = (...texts) => terms.every((term) => texts.some((text) => text?.toLowerCase().includes(term)));
  return cases
    .map((of) => ({
      of,
      cells: (of.cells ?? [])
        .filter((cell) => columns.includes(cell.model) && (!verdict || cell.verdict === verdict) && mention(of.name, cell.reason, cell.divergence))
        .sort((a, b) => gravity(a) - gravity(b)),
    }))
    .filter((row) => row.cells.length || (!row.of.cells && !verdict && mention(row.of.name)))
    .sort((a, b) => gravity(a.cells[0]) - gravity(b.cells[0]));
}

function showGrid() {
  rows = matchingRows();
  const all = count(cases.length, "case");
  fill("count", rows.length === cases.length ? all : `${rows.length} of ${all}`);
  grid.setAttribute("aria-rowcount", String(rows.length + 1));
  grid.replaceChildren(
    el("thead", {}, el("tr", {},
      el("th", { scope: "col" }, "Case"),
      ...shownModels().map((i) => el("th", { scope: "col" },
        el("code", {}, models[i].name),
        el("small", {}, models[i].baseline ? "passes: baseline → candidate" : "passes"))),
      el("th", { scope: "col", class: "why" }, "First divergence and cause"))),
    el("tbody"));
  growGrid(0);
  grid.querySelector(".cell")?.setAttribute("tabindex", "0");
  if (!rows.length) {
    const why = cases.length ? "No case matches the filters." : "The run holds no case.";
    grid.createTFoot().append(el("tr", {}, el("td", { colspan: shownModels().length + 2, class: "muted" }, why)));
  }
}

/** Builds rows until the grid holds the given one. @param {number} row */
function growGrid(row) {
  const body = grid.tBodies[0];
  body.append(...rows.slice(body.rows.length, (Math.floor(row / rowsAtOnce) + 1) * rowsAtOnce).map(gridRow));
  moreButton.hidden = body.rows.length === rows.length;
  moreButton.textContent = `Show more (${rows.length - body.rows.length} left)`;
}

/** @param {Row} row */
function gridRow({ of, cells: [gravest] }) {
  const columns = shownModels();
  const explained = gravest?.divergence || gravest?.reason;
  return el("tr", {},
    el("th", { scope: "row" }, el("code", {}, of.name)),
    ...columns.map((model) => el("td", { class: "result", "data-model": columns.length > 1 && models[model].name }, gridCell(of, model))),
    el("td", { class: "why" },
      explained && columns.length > 1 && el("small", {}, models[gravest.model].name),
      gravest?.divergence && el("div", {}, gravest.divergence),
      gravest?.reason && el("div", { class: Boolean(gravest.divergence) && "muted" }, gravest.reason)));
}

/** Returns the trial that a case opens at. @param {Case} of @param {Cell | undefined} cell @returns {Trial | undefined} */
function openingTrial(of, cell) {
  return trials[cell?.trial ?? (of.cells ? -1 : (of.trials?.[0] ?? -1))];
}

/** @param {Case} of @param {number} model */
function gridCell(of, model) {
  const cell = of.cells?.find((c) => c.model === model);
  const trial = openingTrial(of, cell);
  const attributes = { class: "cell", tabindex: -1, href: trial && linkTo(trial) };
  if (!cell) return el("a", attributes, el("span", { class: "muted" }, of.cells ? "not run" : "no verdict"));
  const label = `${of.name}: ${cell.verdict}, passes ${cell.candidate}${cell.baseline ? `, baseline ${cell.baseline}` : ""}`;
  return el("a", { ...attributes, "aria-label": label },
    badge(cell.verdict),
    cell.baseline && el("span", { class: "muted" }, `${cell.baseline} → `),
    el("b", {}, cell.candidate));
}

/** Focuses a model's cell, or the nearest that there is. @param {number} row @param {number} column */
function focusCell(row, column) {
  if (!rows.length) return;
  row = Math.max(0, Math.min(row, rows.length - 1));
  growGrid(row);
  const cells = grid.tBodies[0].rows[row].querySelectorAll("a");
  cells[Math.max(0, Math.min(column, cells.length - 1))]?.focus();
}

/** Returns the place of the cell that has the focus, or last had it. */
function gridPlace() {
  const cell = grid.querySelector('[tabindex="0"]')?.closest("td");
  return { row: cell?.closest("tr")?.sectionRowIndex ?? 0, column: (cell?.cellIndex ?? 1) - 1 };
}
