// @ts-check
// The dialog of one trial. The URL's fragment says which, if any, is open.

const dialog = byId("trial", HTMLDialogElement);

function setUpTrials() {
  addEventListener("hashchange", followFragment);
  dialog.addEventListener("click", ({ target }) => target === dialog && closeTrial());
  dialog.addEventListener("cancel", closeTrial);
  followFragment();
}

function followFragment() {
  const trial = linkedTrial();
  if (!trial) {
    dialog.close();
    dialog.replaceChildren();
    return;
  }
  dialog.replaceChildren(...trialView(trial));
  if (!dialog.open) dialog.showModal();
  byId("trial-body", HTMLElement).focus();
}

/** Shows another trial, or none, in place of the open one. @param {Trial} [trial] */
function goTo(trial) {
  history.replaceState(null, "", trial ? linkTo(trial) : location.href.split("#")[0]);
  followFragment();
}

function closeTrial() {
  const row = rowOf(linkedTrial());
  goTo();
  if (row >= 0) focusCell(row, gridPlace().column);
}

/** @param {Trial | undefined} trial */
function rowOf(trial) {
  return rows.findIndex((row) => trial && row.of === cases[trial.case]);
}

/** Returns a case's trials by arm, the candidates first. @param {Case} of */
function trialsByArm(of) {
  /** @type {Map<string, Trial[]>} */
  const groups = new Map();
  const all = (of.trials ?? []).map((i) => trials[i]);
  for (const trial of all.sort((a, b) => b.role.localeCompare(a.role) || a.model.localeCompare(b.model) || a.index - b.index)) {
    const arm = `${trial.role} ${trial.model}`;
    groups.set(arm, [...(groups.get(arm) ?? []), trial]);
  }
  return [...groups.values()];
}

/** @param {1 | -1} step */
function stepTrial(step) {
  const trial = linkedTrial();
  if (!trial) return;
  const siblings = trialsByArm(cases[trial.case]).flat();
  goTo(siblings[siblings.indexOf(trial) + step] ?? trial);
}

/** @param {1 | -1} step */
function stepCase(step) {
  for (let at = rowOf(linkedTrial()) + step; rows[at]; at += step) {
    const trial = openingTrial(rows[at].of, rows[at].cells[0]);
    if (trial) return goTo(trial);
  }
}

/** @param {string} id */
function jumpTo(id) {
  document.getElementById(id)?.focus({ preventScroll: true });
  document.getElementById(id)?.scrollIntoView();
}

/** @param {Trial} trial */
function trialView(trial) {
  const of = cases[trial.case];
  const { turns = [], checks = [], requirements = [] } = trial;
  /** @param {string} title @param {Child[]} content */
  const section = (title, ...content) => el("section", {}, el("h3", { id: title.toLowerCase(), tabindex: -1 }, title), ...content);
  return [
    el("header", {},
      el("h2", { id: "trial-title" }, el("code", {}, of.name)),
      turns.some((turn) => turn.number === trial.divergedAt) && button("First divergence", () => jumpTo("divergence"), "d"),
      button("Diffs", () => jumpTo("diffs")),
      checks.length && button("Checks", () => jumpTo("checks")),
      button("Close", closeTrial, "Escape")),
    el("div", { id: "trial-body", tabindex: -1 },
      trialPicker(of, trial),
      el("p", { class: "outcome" }, badge(trial.outcome), " ", trial.reason, trial.outcome === "error" && " (not scored)"),
      el("p", { class: "facts" }, ...factList([`trial ${trial.index} of \x1f${trial.model}\x1f`, ...trial.facts])),
      ...(trial.problems ?? []).map(notice),
      trial.partial && notice(`Some of this trial did not fit in the page. All of it is in \x1f${trial.dir}\x1f, in the run's folder.`),
      requirements.length && section("Requirements", el("ul", { class: "requirements" }, ...requirements.map(requirementView))),
      section("Turns", ...turns.map((turn) => turnView(trial, turn)), !turns.length && el("p", { class: "muted" }, "No turn was replayed.")),
      section("Diffs", ...diffsView(trial)),
      checks.length && section("Checks", ...checks.map(checkView)),
      el("footer", {},
        paragraph(`The whole files are in the run's folder: \x1f${trial.dir}\x1f and \x1f${trial.originalDir}\x1f.`),
        el("p", { class: "keys" }, ...[["n", "p", "trial"], ["j", "k", "case"], ["d", "first divergence"], ["Esc", "close"]].flatMap((hint, i) => [
          i && " · ", ...hint.slice(0, -1).flatMap((key) => [el("kbd", {}, key), " "]), hint.at(-1),
        ])))),
  ];
}

/** @param {Case} of @param {Trial} current */
function trialPicker(of, current) {
  /** @param {Trial} trial */
  const link = (trial) => el("a", {
    ...lookOf(trial.outcome),
    href: linkTo(trial),
    "aria-label": `${trial.role} ${trial.model}, trial ${trial.index}: ${trial.outcome}`,
    "aria-current": trial === current && "true",
  }, String(trial.index));
  return el("nav", { "aria-label": "Trials of this case" }, ...trialsByArm(of).flatMap((arm) => [
    el("div", {}, el("code", {}, arm[0].model), " ", el("span", { class: "muted" }, arm[0].role)),
    el("div", { class: "chips" }, ...arm.map(link)),
  ]));
}

/** @param {Requirement} requirement */
function requirementView({ text, quote, verdict, evidence }) {
  return el("li", {}, badge(verdict),
    el("div", {}, el("p", {}, text),
      quote && el("p", { class: "muted" }, "The user's words: ", el("q", {}, quote)),
      evidence && el("p", { class: verdict === "met" && "muted" }, `Evidence: ${evidence}`)));
}

/** @param {Check} check */
function checkView(check) {
  const output = part(check.output);
  return fold(!check.passed,
    [badge(check.passed ? "pass" : check.excused ? "excused" : "fail"), el("code", {}, check.command), el("small", {}, `after turn ${check.turn}`), check.reason && el("span", {}, check.excused ?? check.reason)],
    () => (output ? el("pre", {}, output) : el("p", { class: "muted" }, output === "" ? "No output." : "The output is not in the page.")));
}
