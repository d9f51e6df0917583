"use strict";
// The desk's API, and keeping any of its pages in step with the server.

const POLL_MILLISECONDS = 2000;

const desk = {
  revision: null,
  writing: 0,
  unreachable: false,
  changed() {}, // Called after anyone's decision.
  isBusy: () => false, // Whether a reload would lose something.

  async ask(path, { method = "GET", query, body } = {}) {
    const content = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    this.writing += method !== "GET";
    try {
      const response = await fetch(`api/${path}${query ? `?${new URLSearchParams(query)}` : ""}`, { method, keepalive: Boolean(body), ...content })
        .catch(() => Promise.reject(new Error("The desk cannot be reached.")));
      const answer = await response.json().catch(() => ({ error: `The desk answered with status ${response.status}.` }));
      if (answer.error) throw Object.assign(new Error(answer.error), { status: response.status });
      return answer;
    } finally {
      this.writing -= method !== "GET";
    }
  },

  reload() {
    this.isBusy = () => false;
    document.querySelector("main").hidden = true;
    location.replace(location.href.split("#")[0]);
  },

  // A new run waits for what is being typed or saved. A forgotten account waits for nothing.
  async poll() {
    try {
      const { run, terms, revision } = await this.ask("run");
      if (terms !== page.terms || (run.id !== page.run && !this.isBusy() && !this.writing)) return this.reload();
      if (this.unreachable) showProblem("");
      if (revision !== this.revision) this.changed();
      [this.revision, this.unreachable] = [revision, false];
    } catch (error) {
      if ([401, 503].includes(error.status)) return this.reload();
      if (byId("problem").hidden) {
        showProblem(error.message);
        this.unreachable = true;
      }
    }
    setTimeout(() => this.poll(), POLL_MILLISECONDS);
  },
};

markTab(page.tab);
addEventListener("load", () => desk.poll());
