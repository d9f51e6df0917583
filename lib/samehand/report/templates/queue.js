"use strict";
// The list of pairs, with its search, filter and order.

const VERDICT_TAGS = { confirmed: "same", "ruled out": "different", disputed: "disputed" };
const fewerPosts = (pair) => Math.min(...pair.posts.map((posts) => posts ?? 0));

// Each order as first clicked. The pairs come likeliest first, and a stable sort keeps that among equals.
const ORDERS = {
  probability: { direction: "descending", compare: () => 0 },
  posts: { direction: "descending", compare: (x, y) => fewerPosts(y) - fewerPosts(x) },
  names: { direction: "ascending", compare: (x, y) => x.accounts[0].localeCompare(y.accounts[0]) },
};
const FILTERS = {
  all: () => true,
  open: (pair) => !pair.decided,
  judged: (pair) => pair.decided,
  disputed: (pair) => pair.decided === "disputed",
  alerts: (pair) => pair.alert,
  changed: (pair) => pair.change,
  thin: (pair) => pair.status === "not enough evidence",
};

const queue = {
  pairs: [],
  found: null, // What the search gave, while there is one.
  listed: new Map(), // By key, in order: { names, row }.
  place: null, // The key of the row that j and k go on from.
  order: "probability",
  reversed: false,
  loading: null,

  // Answers can overtake each other, so every call waits for that of the latest.
  async load() {
    const text = byId("search").value.trim();
    const quoted = /^"(.+)"$/s.exec(text)?.[1];
    this.loading = Promise.all([source.queue(), text ? source.find(quoted ?? text, Boolean(quoted)) : null]);
    for (let awaited = null; awaited !== this.loading;) {
      const answer = await (awaited = this.loading);
      if (awaited === this.loading) [this.pairs, this.found] = answer;
    }
  },

  // With `keepPlace`, the reviewer's row stays although a verdict has just taken it out of the filter.
  draw({ keepPlace = false } = {}) {
    const level = byId("threshold").valueAsNumber;
    const filter = byId("filter").value;
    // Whoever looks for an account, or for pairs of one kind, wants them whatever the slider says.
    const unlimited = Boolean(this.found) || !["all", "open", "changed"].includes(filter);
    const reaches = (pair) => unlimited || pair.alert || ["confirmed", "disputed"].includes(pair.decided) || (pair.level ?? 0) >= level;
    const stays = (pair) => keepPlace && pairKey(pair.accounts) === this.place;
    const pairs = (this.found?.pairs ?? this.pairs).filter((pair) => stays(pair) || (reaches(pair) && FILTERS[filter](pair)));
    pairs.sort(ORDERS[this.order].compare);
    if (this.reversed) pairs.reverse();
    this.fill(pairs);

    showAccounts(this.found?.accounts ?? []);
    byId("empty").hidden = pairs.length > 0;
    byId("level").value = `${level}%`;
    byId("threshold").disabled = unlimited;
    byId("tally").textContent = this.found ? foundWords(this.found) : unlimited ? `${counted(pairs.length, "pair")}.` : tallyWords(level);
    for (const heading of document.querySelectorAll("[data-sort]")) {
      const ascending = (ORDERS[this.order].direction === "ascending") !== this.reversed;
      heading.ariaSort = heading.dataset.sort === this.order ? (ascending ? "ascending" : "descending") : null;
    }
  },

  // Rows that stay are left in the page, so that a colleague's verdict disturbs neither the focus nor a click.
  fill(pairs) {
    const body = byId("list").tBodies[0];
    const before = this.listed;
    this.listed = new Map(pairs.map((pair) => {
      const key = pairKey(pair.accounts);
      const entry = before.get(key) ?? { names: pair.accounts, row: listRow(pair, key) };
      const tag = entry.row.querySelector(".judged");
      tag.textContent = tag.dataset.decided = VERDICT_TAGS[pair.decided] ?? "";
      return [key, entry];
    }));
    for (const [key, { row }] of before) if (!this.listed.has(key)) row.remove();
    let next = body.firstChild;
    for (const { row } of this.listed.values()) {
      if (row === next) next = row.nextSibling;
      else body.insertBefore(row, next);
    }
    this.setPlace(this.place);
  },

  // The list is one stop of the Tab key.
  setPlace(key) {
    this.place = key;
    const stop = this.listed.has(key) ? key : this.neighbour(0);
    for (const [own, { row }] of this.listed) {
      row.ariaCurrent = own === key ? "true" : null;
      row.querySelector("button").tabIndex = own === stop ? 0 : -1;
    }
  },

  neighbour(step) {
    const keys = [...this.listed.keys()];
    return keys[this.listed.has(this.place) ? keys.indexOf(this.place) + step : 0];
  },
};

function listRow(pair, key) {
  return html("tr", { "data-key": key },
    html("td", {}, html("button", { type: "button" }, pair.accounts.map(accountName))),
    html("td", { class: "number muted" }, pair.posts.map((posts) => html("div", {}, posts === null ? "–" : thousands(posts)))),
    html("td", { class: "number" },
      html("div", { class: pair.level === null ? "muted words" : "level", style: `--level:${pair.level ?? 0}%` }, pair.label),
      pair.alert && html("span", { class: "tag warning" }, "alert"),
      pair.change && html("span", { class: "tag" }, pair.change),
      pair.cautions.length && html("span", { class: "tag warning", title: pair.cautions.join("; ") }, "caution"),
      html("span", { class: "tag judged" })));
}

function showAccounts(accounts) {
  const controls = () => [...byId("found").querySelectorAll("a, button")];
  const focused = controls().indexOf(document.activeElement);
  byId("found").replaceChildren(...accounts.map(foundAccount));
  controls()[focused]?.focus();
}

function foundAccount(account) {
  const about = [counted(account.posts, "post"), account.not_compared && `not compared: ${account.not_compared}`];
  return html("li", {},
    html("span", {},
      html("a", { href: `${source.root}pairs?${new URLSearchParams({ account: account.name })}` }, accountName(account.name)),
      html("small", { class: "muted" }, about.filter(Boolean).join("; "))),
    source.accountButton?.(account));
}

function foundWords({ total, accounts, pairs, advice }) {
  const some = total > accounts.length ? `, of which ${accounts.length} are shown,` : "";
  return `${total ? `${counted(total, "account")}${some} and ${counted(pairs.length, "pair")}. ` : ""}${advice ?? ""}`;
}

function tallyWords(level) {
  const [leads, expectedFalse] = page.at_least[level];
  const here = queue.pairs.filter((pair) => pair.status === "lead" && pair.level >= level).length;
  const wrong = expectedFalse < 1 ? "fewer than 1" : `about ${thousands(Math.round(expectedFalse))}`;
  const rest = here < leads ? ` The top ${thousands(here)} are here, all in links.parquet.` : "";
  return leads ? `${counted(leads, "lead")}; expect ${wrong} to be false.${rest}` : "No lead is this likely.";
}
