"use strict";
// The desk's API, and keeping any of its pages in step with the server.

const POLL_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 30_000;

// What a tab keeps across a reload, or a new sign-in.
const kept = {
  get: (name) => JSON.parse(sessionStorage.getItem(`${name} ${page.reviewer}`)) ?? [],
  set: (name, values) => sessionStorage.setItem(`${name} ${page.reviewer}`, JSON.stringify(values)),
};

// The server rendered this from the report's templates, which escape users' text.
function nodesOf(markup) {
  const holder = document.createElement("template");
  holder.innerHTML = markup;
  return [...holder.content.childNodes];
}

const desk = {
  revision: null,
  followers: [], // Each is called after anyone's change.

  async ask(path, { method = "GET", query, body } = {}) {
    const content = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const options = { method, keepalive: content?.body.length < 15_000, signal: AbortSignal.timeout(PATIENCE_MILLISECONDS), ...content };
    const response = await fetch(`api/${path}${query ? `?${new URLSearchParams(query)}` : ""}`, options)
      .catch(() => Promise.reject(new Error("The desk cannot be reached.")));
    const answer = await response.json().catch(() => ({ error: "The desk cannot be reached.", foreign: true }));
    if (answer.error) throw Object.assign(new Error(answer.error), { status: answer.foreign ? null : response.status });
    return answer;
  },

  // If this fails, the next poll tries again.
  changed() {
    return Promise.all(this.followers.map((follow) => follow())).catch(() => (this.revision = null));
  },

  reload() {
    document.querySelector("main").hidden = true;
    location.replace(location.href.split("#")[0]);
  },

  // A new run waits for what is being typed. A forgotten account waits for nothing.
  async poll() {
    try {
      const { run, terms, revision, trouble } = await this.ask("run");
      const isTyping = [...document.querySelectorAll("textarea, input:is([type=text], [type=file])")].some((field) => field.value !== field.defaultValue);
      if (terms !== page.terms || (run.id !== page.run && !isTyping)) return this.reload();
      [byId("trouble").textContent, byId("trouble").hidden] = [trouble, !trouble];
      if (outbox.waiting.length) outbox.flush();
      if (revision !== this.revision) {
        this.revision = revision;
        this.changed();
      }
    } catch (error) {
      if ([401, 503].includes(error.status)) return this.reload();
      [byId("trouble").textContent, byId("trouble").hidden] = [error.message, false];
    }
    setTimeout(() => this.poll(), POLL_MILLISECONDS);
  },

  // Says what was done, at a place where no second click can land.
  offerUndo(words, undo) {
    const click = () => {
      byId("done").hidden = true;
      undo().then(() => this.changed(), (error) => showProblem(error.message));
    };
    byId("done").replaceChildren(html("span", {}, words), html("button", { type: "button", click }, "Undo"));
    byId("done").hidden = false;
  },
};

// Verdicts and notes go out in order, and stay here, under a warning, until the desk has them.
const outbox = {
  waiting: kept.get("unsent"),
  sending: Promise.resolve(),

  // `what` names it in the warning. With `done`, the reviewer is told so, and offered an undo.
  send(path, body, what, done = null) {
    kept.set("unsent", this.waiting = [...this.waiting, { path, body, what, done }]);
    this.flush();
  },

  flush() {
    this.sending = this.sending.then(async () => {
      for (const item of this.waiting.filter(({ refused }) => !refused)) {
        try {
          const { changed: pairs } = await desk.ask(item.path, { method: "POST", body: item.body });
          this.waiting = this.waiting.filter((other) => other !== item);
          if (pairs?.length) byId("done").hidden = true;
          if (pairs?.length && item.done) desk.offerUndo(item.done, () => desk.ask("undo", { method: "POST", body: { pairs } }));
          desk.changed();
        } catch (error) {
          Object.assign(item, { failure: error.message, refused: [400, 403, 404].includes(error.status) });
          if (!item.refused) break;
        }
      }
      this.warn();
    });
  },

  warn() {
    kept.set("unsent", this.waiting);
    const failure = this.waiting.find((item) => item.failure)?.failure;
    byId("unsent").hidden = !failure;
    byId("unsent-words").textContent = failure ? `Not saved: ${this.waiting.map(({ what }) => what).join("; ")}. ${failure}` : "";
  },
};

// A change can move another button under a resting pointer, and a slow double click must not press that one too.
let pressed = null;
addEventListener("click", (event) => {
  const { action, verdict } = event.target.dataset ?? {};
  if (!(action ?? verdict) || !event.detail) return;
  const { x, y, timeStamp } = event;
  const what = `${action ?? verdict} ${event.target.closest("[data-account]")?.dataset.account}`;
  const isSlip = pressed && what !== pressed.what && Math.hypot(x - pressed.x, y - pressed.y) < 6 && timeStamp - pressed.timeStamp < 3000;
  if (isSlip) event.stopPropagation();
  else pressed = { what, x, y, timeStamp };
}, { capture: true });

byId("retry").addEventListener("click", () => {
  for (const item of outbox.waiting) item.refused = false;
  outbox.flush();
});
byId("discard").addEventListener("click", () => {
  outbox.waiting = [];
  outbox.warn();
});
addEventListener("beforeunload", (event) => {
  const isReloading = document.querySelector("main").hidden;
  if (!isReloading && !byId("unsent").hidden) event.preventDefault();
});
addEventListener("load", () => desk.poll());
outbox.warn();
markTab(page.tab);
