"use strict";
// Where the desk gets its pairs: from the server. report_source.js gives a `source` of the same shape.

const NOTE_PAUSE_MILLISECONDS = 1500;
const both = ([a, b]) => `${a} and ${b}`;
const aboutPair = ([a, b]) => ({ a, b, ...(page.check && { check: page.check }) });

// A note belongs to its writer's verdict. Until there is one, it is a draft that this tab keeps.
const note = {
  field: byId("note"),
  drafts: new Map(kept.get("drafts")),
  judged: new Map(), // By key, whether this page's last verdict stands, which the server may not have said yet.
  sent: "",
  timer: null,

  keep() {
    if (this.field.value && this.field.value !== this.sent) this.drafts.set(panel.key, this.field.value);
    else this.drafts.delete(panel.key);
    kept.set("drafts", [...this.drafts]);
    byId("note-words").textContent = this.drafts.has(panel.key) && !this.hasVerdict() ? "This note will be saved with your verdict." : "";
  },

  hasVerdict: () => note.judged.get(panel.key) ?? Boolean(panel.pair.own),

  // Empties the field, and returns what has not been sent of it.
  take() {
    const text = this.field.value === this.sent ? "" : this.field.value.trim();
    this.field.value = this.sent = "";
    this.keep();
    return text;
  },

  // After a mere pause the text stays, since its writer may go on.
  save({ pause = false } = {}) {
    clearTimeout(this.timer);
    if (!panel.pair || !this.hasVerdict()) return;
    const text = pause ? (this.sent = this.field.value).trim() : this.take();
    this.keep();
    if (text) outbox.send("note", { ...aboutPair(panel.pair.accounts), note: text }, `your note “${text}” on ${both(panel.pair.accounts)}`);
  },
};

note.field?.addEventListener("input", () => {
  note.keep();
  clearTimeout(note.timer);
  note.timer = setTimeout(() => note.save({ pause: true }), NOTE_PAUSE_MILLISECONDS);
});
// Enter leaves the focus in the note, so that further letters are never taken for verdicts.
note.field?.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && note.save());
note.field?.addEventListener("blur", (event) => event.relatedTarget?.dataset.verdict || note.save());
byId("done").addEventListener("click", () => note.judged.clear());
addEventListener("pagehide", () => note.field && note.save());

const source = {
  root: "",
  accountPage: "person",
  pending: "Saved. The next run will take it into account.",
  address: () => location.pathname.split("/").pop() + location.search,
  listed: null, // Kept until someone decides, so that the slider and the filter need no server.

  queue() {
    this.listed ??= desk.ask("queue").then(({ pairs }) => pairs, (error) => {
      this.listed = null;
      throw error;
    });
    return this.listed;
  },

  find: (q, exact) => desk.ask("accounts", { query: { q, exact } }),

  async pair(names) {
    const pair = await desk.ask("parts", { query: aboutPair(names) });
    return { ...pair, parts: Object.fromEntries(Object.entries(pair.html).map(([id, markup]) => [id, nodesOf(markup)])) };
  },

  enter(pair) {
    byId("case").href = `case?${new URLSearchParams(aboutPair(pair.accounts))}`;
    if (!note.field) return;
    if (!outbox.waiting.length) note.judged.clear();
    Object.assign(note.field, { value: note.drafts.get(panel.key) ?? "", readOnly: false });
    note.sent = "";
    note.keep();
  },

  leave() {
    if (!note.field) return;
    note.save();
    note.field.readOnly = true;
  },

  decide({ accounts, run }, verdict) {
    if (["dismiss", "reopen"].includes(verdict)) {
      const change = (dismissed) => desk.ask("dismiss", { method: "POST", body: { ...aboutPair(accounts), dismissed } });
      const dismissed = verdict === "dismiss";
      return change(dismissed).then(() => {
        if (dismissed) desk.offerUndo(`Dismissed the alert on ${both(accounts)}.`, () => change(false));
        desk.changed();
      }, (error) => showProblem(error.message));
    }
    const text = verdict === "withdrawn" && !note.hasVerdict() ? "" : note.take();
    note.judged.set(panel.key, ["same", "different"].includes(verdict));
    const what = `${{ same: "“same person”", different: "“different people”" }[verdict] ?? "your withdrawal"} for ${both(accounts)}${text && `, with the note “${text}”`}`;
    const done = verdict === "open" ? `Withdrew all verdicts on ${both(accounts)}.` : null;
    outbox.send("decide", { ...aboutPair(accounts), verdict, note: text, run: run.id }, what, done);
  },

  follow(refresh) {
    desk.followers.push(() => {
      this.listed = null;
      return refresh();
    });
  },

  accountButton({ name: account, watched }) {
    if (watched || page.read_only) return watched && html("span", { class: "tag" }, "watched");
    const click = () => desk.ask("watch", { method: "POST", body: { account } }).then(() => desk.changed(), (error) => showProblem(error.message));
    return html("button", { type: "button", click }, "Watch");
  },
};

// A check's page has one pair, and no list.
if (page.pair) {
  source.follow(() => panel.refresh());
  panel.open(page.pair);
}
