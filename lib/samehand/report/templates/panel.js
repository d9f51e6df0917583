"use strict";
// The open pair, and the reviewer's verdict on it.

const STANDINGS = { confirmed: "Same person", "ruled out": "Different people", disputed: "Disputed" };
const VERDICT_TAGS = { confirmed: "same", "ruled out": "different", disputed: "disputed" };

const panel = {
  key: null,
  pair: null, // What the reviewer sees. While the next pair loads there is none, and so nothing to judge.
  opening: null,
  turn: 0, // Answers can overtake each other, and only the latest is shown.

  open(names) {
    const key = names && pairKey(names);
    if (key && key === this.key) return;
    source.leave?.();
    [this.key, this.pair, byId("pair").ariaBusy] = [key, null, "true"];
    const turn = ++this.turn;
    const asked = names ? source.pair(names) : Promise.reject(new Error("No pair to show."));
    this.opening = asked.then(
      (pair) => turn === this.turn && this.show(pair),
      (error) => turn === this.turn && this.showNothing(error.message));
  },

  show(pair) {
    [byId("open-pair").hidden, byId("no-pair").hidden, byId("pair").ariaBusy] = [false, true, null];
    this.fill(pair);
    byId("pair").scrollTop = 0;
    source.enter?.(pair);
  },

  showNothing(words) {
    [byId("open-pair").hidden, byId("no-pair").hidden, byId("pair").ariaBusy] = [true, false, null];
    [byId("no-pair").textContent, this.key] = [words, null];
  },

  fill(pair) {
    const hadFocus = byId("pair").contains(document.activeElement);
    for (const [id, nodes] of Object.entries(pair.parts)) {
      if (!pair.html || pair.html[id] !== this.pair?.html[id]) byId(id).replaceChildren(...nodes);
    }
    this.pair = pair;
    const { status, decided, own } = pair;
    const isInRun = decided ? status === decided : !(status in STANDINGS);
    byId("standing").textContent = STANDINGS[decided] ?? (pair.dismissed ? "Alert dismissed" : "No verdict");
    byId("standing").dataset.decided = VERDICT_TAGS[decided] ?? "";
    byId("standing-words").textContent = decided === "disputed" ? "Reviewers disagree, so it trains nothing." : isInRun ? "" : source.pending;
    const offered = { withdrawn: own, open: decided, dismiss: pair.alert && !decided, reopen: pair.dismissed && !decided };
    for (const button of byId("pair").querySelectorAll("[data-verdict]")) {
      const { verdict } = button.dataset;
      if (verdict in offered) button.hidden = !offered[verdict];
      else button.ariaPressed = verdict === own;
    }
    if (hadFocus && !document.activeElement.closest("#pair :not([hidden])")) byId("pair").focus({ preventScroll: true });
  },

  // Renews what verdicts change, and leaves the reader where they are.
  async refresh() {
    await this.opening;
    if (!this.pair) return;
    const turn = ++this.turn;
    const pair = await source.pair(this.pair.accounts);
    if (turn === this.turn) this.fill(pair);
  },

  // Nobody should judge a pair that they cannot see.
  judge(verdict) {
    const button = byId("pair").querySelector(`[data-verdict=${verdict}]`);
    if (this.pair && button && byId("pair").offsetParent) source.decide(this.pair, verdict);
  },
};

const KEYS = new Map([
  ["s", (event) => event.repeat || panel.judge("same")],
  ["d", (event) => event.repeat || panel.judge("different")],
  ["u", (event) => event.repeat || panel.judge("withdrawn")],
  ["n", () => byId("note")?.focus()],
]);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("pair").closest(".view").hidden) return;
  if (event.target === byId("note") && event.key === "Escape") return byId("pair").focus({ preventScroll: true });
  if (event.target.matches("select, textarea, input:not([type=range])") || !KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)(event);
});
for (const button of byId("pair").querySelectorAll("[data-verdict]")) {
  button.addEventListener("click", () => panel.judge(button.dataset.verdict));
}
byId("evidence").addEventListener("pointerover", ({ target }) => {
  const habit = target.closest(".habits li")?.dataset.habit;
  for (const mark of byId("evidence").querySelectorAll(".post mark")) mark.classList.toggle("lit", mark.dataset.habit === habit);
});
const stampPrint = () => (byId("printed").textContent = `Printed on ${new Date().toISOString().slice(0, 10)}.`);
addEventListener("beforeprint", stampPrint);
stampPrint();
