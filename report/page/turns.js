// @ts-check
// A trial's turns: the original and the replay side by side.

/** @param {Trial} trial @param {Turn} turn */
function turnView(trial, turn) {
  const [original, replay] = [part(turn.original), part(turn.replay)];
  const diverges = turn.number === trial.divergedAt;
  const told = diverges ? trial.difference ?? "" : "";
  const remarks = (replay?.remarks ?? []).filter((remark) => remark !== told && remark !== turn.reason);
  return el("section", { class: diverges ? "box turn diverges" : "box turn", id: diverges && "divergence", tabindex: diverges && -1 },
    el("header", {},
      el("h4", {}, `Turn ${turn.number}`),
      badge(turn.outcome ?? "not reached"),
      turn.reason && el("span", {}, turn.reason),
      el("span", { class: "facts" }, ...factList(turnFacts(turn)))),
    diverges && el("p", { class: "mark" }, el("strong", {}, "First divergence"), " ", told),
    original?.prompt && el("p", { class: "prompt" }, el("small", {}, "Prompt"), original.prompt),
    (original || replay) && stepTable(original ?? {}, replay ?? {}),
    remarks.length && el("ul", { class: "remarks" }, ...remarks.map((remark) => el("li", {}, remark))),
    !original && !replay && trial.partial && el("p", { class: "muted" }, "Left out of the page."));
}

/** @param {Turn} turn */
function turnFacts(turn) {
  return [
    turn.path && `path \x1f${turn.path}\x1f`,
    turn.fit && `fit \x1f${turn.fit}\x1f`,
    turn.drift && `drift ${turn.drift}`,
    turn.outcome && turn.outcome !== "error" && (turn.gradedBy ? `graded by ${turn.gradedBy}` : "not graded"),
  ].flatMap((fact) => fact || []);
}

/** @param {Side} original @param {Side} replay */
function stepTable(original, replay) {
  const [left, right] = [[...(original.calls ?? [])], [...(replay.calls ?? [])]];
  const steps = [];
  for (const mark of replay.rows ?? (right.length ? "" : "-".repeat(left.length))) {
    // Past the end of a side that was cut, nothing can be aligned.
    if ((mark !== "+" && !left.length) || (mark !== "-" && !right.length)) break;
    steps.push(el("tr", {},
      mark === "+" ? gapCell() : callCell(left.shift(), mark),
      mark === "-" ? gapCell() : callCell(right.shift(), mark)));
  }
  const unshown = [left.length + (original.more ?? 0), right.length + (replay.more ?? 0)];
  return el("table", { class: "steps" },
    el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Original"), el("th", { scope: "col" }, "Replay"))),
    el("tbody", {}, ...steps,
      unshown.some(Boolean) && el("tr", {}, ...unshown.map((n) => el("td", { class: "muted" }, n && `${count(n, "more call")} in session.jsonl`))),
      (original.reply || replay.reply) && el("tr", {}, ...[original, replay].map((side) => el("td", { class: "reply" }, side.reply)))));
}

function gapCell() {
  return el("td", { class: "gap", "aria-label": "no such call" });
}

/** @param {Call | undefined} call @param {string} mark Its row's character in Side.rows. */
function callCell(call, mark) {
  if (!call) return gapCell();
  const tags = [call.delegated && "sub-agent", mark === "~" && "moved", mark === "-" && "not in the replay", mark === "+" && "not in the original"];
  const line = [
    el("span", { class: "kind" }, call.kind),
    el("code", {}, call.target),
    call.failed && badge("failed"),
    ...tags.map((tag) => tag && el("small", {}, tag)),
  ];
  return el("td", { class: (mark === "-" && "removed") || (mark === "+" && "added") },
    call.output
      ? el("details", {}, el("summary", { class: "call" }, ...line), el("pre", {}, call.output))
      : el("div", { class: "call" }, ...line));
}
