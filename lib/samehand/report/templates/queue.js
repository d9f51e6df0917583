"use strict";
// The list of pairs, with its search, filter and order.

const fewerPosts = (pair) => Math.min(...pair.posts.map((posts) => posts ?? 0));

// Each order as first clicked. The pairs come likeliest first, and a stable sort keeps that among equals.
const ORDERS = {
  probability: { direction: "descending", compare: () => 0 },
  posts: { direction: "descending", compare: (x, y) => fewerPosts(y) - fewerPosts(x) },
  names: { direction: "ascending", compare: (x, y) => x.accounts[0].localeCompare(y.accounts[0]) },
};
// Why a pair waits for a reviewer, if it does.
function kindOf(pair) {
  if (pair.decided) return pair.decided === "disputed" ? "dispute" : null;
  return pair.alert ? "alert" : pair.level === null || pair.dismissed ? null : "lead";
}
const FILTERS = {
  inbox: kindOf,
  all: () => true,
  open: (pair) => !pair.decided,
  judged: (pair) => pair.decided || pair.dismissed,
  disputed: (pair) => pair.decided === "disputed",
  alerts: (pair) => kindOf(pair) === "alert",
  leads: (pair) => kindOf(pair) === "lead",
  changed: (pair) => pair.change,
  thin: (pair) => pair.status === "not enough evidence",
};

const queue = {
  pairs: [],
  found: null, // What the search gave, while there is one.
  listed: new Map(), // By key, in order: { drawn, row }.
  place: null, // The key of the row that j and k go on from.
  walk: [], // The listed keys, and the place even if a verdict has taken its row away.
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

  draw() {
    const level = byId("threshold").valueAsNumber;
    const filter = byId("filter").value;
    // Whoever looks for an account, or for pairs of one kind, wants them whatever the slider says.
    const unlimited = Boolean(this.found) || !["inbox", "leads", "all", "open", "changed"].includes(filter);
    const reaches = (pair) => unlimited || pair.alert || ["confirmed", "disputed"].includes(pair.decided) || (pair.level ?? 0) >= level;
    const pairs = this.found ? [...this.found.pairs] : this.pairs.filter((pair) => reaches(pair) && FILTERS[filter](pair));
    pairs.sort(ORDERS[this.order].compare);
    if (this.reversed) pairs.reverse();
    this.fill(pairs);

    showAccounts(this.found?.accounts ?? []);
    byId("empty").hidden = pairs.length > 0;
    byId("level").value = `${level}%`;
    byId("threshold").disabled = unlimited;
    byId("filter").disabled = Boolean(this.found);
    byId("empty").textContent = filter === "inbox" && !this.found ? "Nothing waits. Move the slider to see weaker leads." : "No pair matches.";
    byId("tally").textContent = this.found ? foundWords(this.found) : tallyWords(pairs, unlimited ? null : level);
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
      const drawn = JSON.stringify([pair.label, pair.alert]);
      const entry = before.get(key)?.drawn === drawn ? before.get(key) : { drawn, row: listRow(pair, key) };
      const tag = entry.row.querySelector(".judged");
      tag.textContent = tag.dataset.decided = VERDICT_TAGS[pair.decided] ?? (pair.dismissed ? "dismissed" : "");
      return [key, entry];
    }));
    for (const [key, { row }] of before) if (this.listed.get(key)?.row !== row) row.remove();
    const after = this.walk.slice(this.walk.indexOf(this.place)).find((key) => this.listed.has(key));
    const wasListed = this.walk.includes(this.place);
    this.walk = [...this.listed.keys()];
    if (wasListed && !this.listed.has(this.place)) this.walk.splice(after ? this.walk.indexOf(after) : Infinity, 0, this.place);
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
    this.walk = this.walk.filter((own) => own === key || this.listed.has(own));
    const stop = this.listed.has(key) ? key : this.neighbour(1) ?? this.neighbour(-1);
    for (const [own, { row }] of this.listed) {
      row.ariaCurrent = own === key ? "true" : null;
      row.querySelector("button").tabIndex = own === stop ? 0 : -1;
    }
  },

  neighbour(step) {
    return this.walk[this.walk.includes(this.place) ? this.walk.indexOf(this.place) + step : 0];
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
  const partners = account.confirmed?.length && `the same person as ${account.confirmed.join(", ")}`;
  const about = [counted(account.posts, "post"), partners, account.not_compared && `not compared: ${account.not_compared}`];
  return html("li", {},
    html("span", {},
      html("a", { href: `${source.accountPage}?${new URLSearchParams({ account: account.name })}` }, accountName(account.name)),
      html("small", { class: "muted" }, about.filter(Boolean).join("; "))),
    source.accountButton?.(account));
}

function foundWords({ total, accounts, pairs, advice }) {
  const some = total > accounts.length ? `, of which ${accounts.length} are shown,` : "";
  return `${total ? `${counted(total, "account")}${some} and ${counted(pairs.length, "pair")}. ` : ""}${advice ?? ""}`;
}

// Counts what the list shows. `level` is the slider's, where it applies.
function tallyWords(pairs, level) {
  const ofKind = (kind) => pairs.filter((pair) => kindOf(pair) === kind);
  const counts = ["alert", "dispute", "lead"].map((kind) => [ofKind(kind).length, kind]);
  const others = ofKind(null).length;
  counts.push([others, others < pairs.length ? "other pair" : "pair"]);
  const told = counts.filter(([count]) => count).map((count) => counted(...count)).join(", ");
  const expectedFalse = ofKind("lead").reduce((sum, pair) => sum + (99.5 - pair.level) / 100, 0);
  const wrong = expectedFalse < 1 ? "fewer than 1 lead" : `about ${counted(Math.round(expectedFalse), "lead")}`;
  const held = queue.pairs.filter((pair) => pair.status === "lead" && (pair.alert || pair.level >= level)).length;
  const beyond = level === null ? 0 : page.at_least[level][0] - held;
  return `${told || "No pairs"}.${expectedFalse ? ` Expect ${wrong} to be false.` : ""}${beyond > 0 ? ` The run has ${thousands(beyond)} weaker ones, in links.csv.` : ""}`;
}
