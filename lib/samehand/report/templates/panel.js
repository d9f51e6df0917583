"use strict";
// The open pair, and the reviewer's verdict on it.

const STANDINGS = { confirmed: "Same person", "ruled out": "Different people", disputed: "Disputed" };

const panel = {
  key: null,
  opening: Promise.resolve(null), // Gives the open pair, or null.
  drafts: new Map(), // By key, the notes that are not saved yet.
  saving: Promise.resolve(),
  unsaved: 0,

  isBusy() {
    return this.unsaved + this.drafts.size > 0;
  },

  open(names) {
    const key = names && pairKey(names);
    if (key && key === this.key) return;
    this.key = key;
    const asked = names ? source.pair(names) : Promise.reject(new Error("No pair to show. Lower the threshold or clear the search."));
    const opening = this.opening = asked.then(
      (pair) => (opening === this.opening && this.show(pair), pair),
      (error) => (opening === this.opening && this.showNothing(error.message), null));
  },

  show(pair) {
    const hadFocus = byId("pair").contains(document.activeElement);
    for (const [id, nodes] of Object.entries(pair.parts)) byId(id).replaceChildren(...nodes);
    if (hadFocus && !byId("pair").contains(document.activeElement)) byId("pair").focus({ preventScroll: true });
    [byId("open-pair").hidden, byId("no-pair").hidden, byId("pair").scrollTop] = [false, true, 0];
    byId("case")?.setAttribute("href", `case?${pairQuery(pair.accounts)}`);
    if (byId("note")) byId("note").value = this.drafts.get(this.key) ?? "";
    this.showStanding(pair);
  },

  showNothing(words) {
    [byId("open-pair").hidden, byId("no-pair").hidden, byId("no-pair").textContent, this.key] = [true, false, words, null];
  },

  showStanding({ status, decided, own }) {
    const isInRun = decided ? status === decided : !(status in STANDINGS);
    byId("standing").textContent = STANDINGS[decided] ?? "No verdict";
    byId("standing").dataset.decided = VERDICT_TAGS[decided] ?? "";
    byId("standing-words").textContent = decided === "disputed" ? "Reviewers disagree, so it trains nothing." : isInRun ? "" : source.pending;
    for (const button of byId("pair").querySelectorAll("[data-verdict]")) {
      const { verdict } = button.dataset;
      if (verdict === "withdrawn") button.hidden = !own;
      else if (verdict === "open") button.hidden = !decided;
      else button.ariaPressed = verdict === own;
    }
  },

  // Renews the verdicts alone, and leaves the reader where they are.
  async refresh() {
    const opening = this.opening;
    const open = await opening;
    const pair = open && await source.pair(open.accounts);
    if (!pair || opening !== this.opening) return;
    Object.assign(open, { decided: pair.decided, own: pair.own });
    if (pair.parts.history) byId("history").replaceChildren(...pair.parts.history);
    this.showStanding(pair);
  },

  // The verdict goes to the pair that is open now, whatever opens before it is saved. Without one, only the note is.
  judge(verdict) {
    const { opening, key } = this;
    const note = this.drafts.get(key) ?? "";
    this.unsaved++;
    this.saving = this.saving.then(async () => {
      const pair = await opening;
      if (!pair || !(verdict ?? pair.own)) return;
      pair.own = (await source.decide(pair, verdict ?? pair.own, note))?.own;
      if (this.drafts.get(key) === note) this.drafts.delete(key);
      if (note && key === this.key && !this.drafts.has(key)) byId("note").value = "";
      showProblem("");
    }).catch((error) => showProblem(`Your verdict was not saved. ${error.message}`));
    this.saving.then(() => --this.unsaved || refresh());
  },
};

async function refresh() {
  try {
    await Promise.all([queue.load(), panel.refresh()]);
    queue.draw({ keepPlace: true });
  } catch (error) {
    if (byId("problem").hidden) showProblem(error.message);
  }
}

for (const button of byId("pair").querySelectorAll("[data-verdict]")) {
  button.addEventListener("click", () => panel.judge(button.dataset.verdict));
}
byId("note")?.addEventListener("input", ({ target }) => {
  if (target.value) panel.drafts.set(panel.key, target.value);
  else panel.drafts.delete(panel.key);
});
byId("note")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  byId("pair").focus({ preventScroll: true });
  panel.judge(null);
});
byId("evidence").addEventListener("pointerover", ({ target }) => {
  const habit = target.closest(".habits li")?.dataset.habit;
  for (const mark of byId("evidence").querySelectorAll(".post mark")) mark.classList.toggle("lit", mark.dataset.habit === habit);
});
const stampPrint = () => (byId("printed").textContent = `Printed on ${new Date().toISOString().slice(0, 10)}.`);
addEventListener("beforeprint", stampPrint);
stampPrint();
