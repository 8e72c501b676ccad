// @ts-check
// Both diffs of a trial, file by file.

/** Files start folded once this many bytes of them are open. */
const unfoldedBytes = 40_000;

/** @param {Trial} trial @returns {Child[]} */
function diffsView(trial) {
  const sides = [
    { name: "Original", dir: trial.originalDir, diff: part(trial.originalDiff) },
    { name: "Replay", dir: trial.dir, diff: part(trial.replayDiff) },
  ];
  const paths = [...new Set(sides.flatMap(({ diff }) => diff?.files ?? []).map((file) => file.path))].sort();
  const notes = sides.map(({ name, dir, diff }) => {
    const why = diff ? diff.problem || (diff.more && `${count(diff.more, "more file")} in \x1f${dir}/final.diff\x1f.`) : "the diff is not in the page.";
    return why && notice(`${name}: ${why}`);
  });
  let room = unfoldedBytes;
  const files = paths.map((path) => {
    const changes = sides.map(({ name, diff }) => ({
      name,
      file: diff?.files?.find((file) => file.path === path),
      whole: Boolean(diff && !diff.more && !diff.problem),
    }));
    const [a, b] = changes.map(({ file }) => file);
    const same = Boolean(a && b && a.hunks && a.hunks === b.hunks && a.note === b.note && !a.cut);
    if (!same) room -= (a?.hunks?.length ?? 0) + (b?.hunks?.length ?? 0);
    const only = changes.every(({ whole }) => whole) && ((!a && "only in the replay") || (!b && "only in the original"));
    return fold(!same && room > 0,
      [el("code", {}, path), el("small", {}, same ? "the same change" : only)],
      () => el("div", { class: "pair" }, ...changes.map(changeView)));
  });
  const empty = !paths.length && !notes.some(Boolean);
  return [...notes, ...files, empty && el("p", { class: "muted" }, "Neither side changed a file.")];
}

/** Builds its content when it is first open. @param {boolean} open @param {Child[]} summary @param {() => Node} content */
function fold(open, summary, content) {
  const details = el("details", { class: "box", open: open && "" }, el("summary", {}, ...summary), open && content());
  if (!open) details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}

/** @param {{name: string, file: ChangedFile | undefined, whole: boolean}} change */
function changeView({ name, file, whole }) {
  const figures = file ? [`+${file.added} −${file.removed}`, file.note] : [whole ? "unchanged" : "not shown"];
  return el("div", {},
    el("div", { class: "side" }, el("b", {}, name), " ", figures.filter(Boolean).join(", ")),
    file?.hunks && el("pre", { class: "diff" }, ...file.hunks.replace(/\n$/, "").split("\n").map(diffLine)));
}

/** @param {string} line */
function diffLine(line) {
  /** @type {Record<string, string | undefined>} */
  const kinds = { "+": "added", "-": "removed", "@": "muted", "[": "muted", "\\": "muted" };
  return el("div", { class: kinds[line[0]] }, line || " ");
}
