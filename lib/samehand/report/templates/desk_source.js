"use strict";
// Where the desk gets its pairs: from the server. report_source.js gives a `source` of the same shape.

// The server rendered this from the report's templates, which escape users' text.
function nodesOf(markup) {
  const holder = document.createElement("template");
  holder.innerHTML = markup;
  return [...holder.content.childNodes];
}

const source = {
  root: "",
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

  async pair([a, b]) {
    const pair = await desk.ask("parts", { query: { a, b } });
    return { ...pair, parts: Object.fromEntries(Object.entries(pair.html).map(([id, markup]) => [id, nodesOf(markup)])) };
  },

  async decide({ accounts: [a, b], run }, verdict, note) {
    const answer = await desk.ask("decide", { method: "POST", body: { a, b, verdict, note, run: run.id } });
    this.listed = null;
    return answer;
  },

  follow(refresh) {
    desk.isBusy = () => panel.isBusy();
    desk.changed = () => {
      this.listed = null;
      refresh();
    };
  },

  accountButton({ name: account, watched }) {
    const change = watched ? { method: "DELETE", query: { account } } : { method: "POST", body: { account } };
    const click = () => desk.ask("watch", change).then(refresh, (error) => showProblem(error.message));
    return html("button", { type: "button", click }, watched ? "Stop watching" : "Watch");
  },
};
