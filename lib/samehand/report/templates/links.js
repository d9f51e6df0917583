"use strict";
// The list of pairs, the tabs and the keys.

const byId = (id) => document.getElementById(id);
const pairsByKey = new Map(report.pairs.map((pair) => [pairKey(pair.names), pair]));
const folded = (text) => text.normalize("NFKC").toLowerCase();
const fewerPosts = (pair) => Math.min(...pair.names.map((name) => accounts.get(name)?.posts ?? 0));

// Each order as first clicked. The pairs come likeliest first, and a stable sort keeps that among equals.
const ORDERS = {
  probability: { direction: "descending", compare: () => 0 },
  posts: { direction: "descending", compare: (x, y) => fewerPosts(y) - fewerPosts(x) },
  names: { direction: "ascending", compare: (x, y) => x.names[0].localeCompare(y.names[0]) },
};
const FILTERS = {
  all: () => true,
  open: (pair) => !verdicts.of(pair),
  judged: (pair) => verdicts.of(pair),
  changed: (pair) => pair.change,
  thin: (pair) => pair.status === "not enough evidence",
};
const state = { order: "probability", reversed: false, listed: [], current: null };
const rows = new Map(report.pairs.map((pair) => [pair, listRow(pair)]));

function listRow(pair) {
  return html("tr", { click: () => show(pair) },
    html("td", {}, html("button", { type: "button" }, pair.names.map((name) => accountName(name)))),
    html("td", { class: "number muted" },
      pair.names.map((name) => html("div", {}, accounts.has(name) ? thousands(accounts.get(name).posts) : "–"))),
    html("td", { class: "number" },
      html("div", { class: pair.level === null ? "muted words" : "level", style: `--level:${pair.level ?? 0}%` }, pair.label),
      pair.change && html("span", { class: "tag" }, pair.change),
      pair.cautions.length && html("span", { class: "tag warning", title: pair.cautions.join("; ") }, "caution"),
      html("span", { class: "tag judged" })));
}

function refreshList() {
  const level = byId("threshold").valueAsNumber;
  const filter = byId("filter").value;
  const terms = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const found = (pair) => terms.every((term) => pair.names.some((name) => folded(name).includes(term)));
  // Whoever looks for an account, or for pairs without a number, wants them whatever the slider says.
  const unlimited = terms.length > 0 || filter === "thin" || filter === "judged";
  const reaches = (pair) => unlimited || pair.status === "confirmed" || (pair.level ?? 0) >= level;
  state.listed = report.pairs.filter((pair) => found(pair) && reaches(pair) && FILTERS[filter](pair));
  state.listed.sort(ORDERS[state.order].compare);
  if (state.reversed) state.listed.reverse();

  byId("list").tBodies[0].replaceChildren(...state.listed.map((pair) => rows.get(pair)));
  byId("empty").hidden = state.listed.length > 0;
  byId("level").value = `${level}%`;
  byId("threshold").disabled = unlimited;
  byId("tally").textContent = unlimited ? searchWords() : tallyWords(level);
  for (const heading of document.querySelectorAll("[data-sort]")) {
    const ascending = (ORDERS[state.order].direction === "ascending") !== state.reversed;
    heading.ariaSort = heading.dataset.sort === state.order ? (ascending ? "ascending" : "descending") : null;
  }
  if (!state.listed.includes(state.current)) show(state.listed[0] ?? null);
}

function searchWords() {
  const found = `${counted(state.listed.length, "pair")} of the ${thousands(report.pairs.length)} in this report.`;
  return byId("search").value ? `${found} “samehand explain” knows every account.` : found;
}

function tallyWords(level) {
  const [leads, expectedFalse] = report.at_least[level];
  const here = report.pairs.filter((pair) => pair.level !== null && pair.level >= level).length;
  const wrong = expectedFalse < 1 ? "fewer than 1" : `about ${thousands(Math.round(expectedFalse))}`;
  const rest = here < leads ? ` The top ${thousands(here)} are here, all in links.parquet.` : "";
  return leads ? `${counted(leads, "lead")}; expect ${wrong} to be false.${rest}` : "No lead is this likely.";
}

function show(pair) {
  rows.get(state.current)?.removeAttribute("aria-current");
  state.current = pair;
  const panel = byId("pair");
  panel.replaceChildren();
  panel.scrollTop = 0;
  if (!pair) return filled(panel, {}, [html("p", { class: "muted" }, "No pair to show. Lower the threshold or clear the search.")]);
  rows.get(pair).setAttribute("aria-current", true);
  rows.get(pair).scrollIntoView({ block: "nearest" });
  return filled(panel, {}, pairView(pair, { judge, open: openPair, has: (names) => pairsByKey.has(pairKey(names)) }));
}

function openPair(names) {
  show(pairsByKey.get(pairKey(names)));
}

function judge(verdict) {
  if (!state.current) return;
  verdicts.toggle(state.current, verdict);
  refreshVerdicts();
}

function refreshVerdicts() {
  for (const [pair, row] of rows) {
    const tag = row.querySelector(".judged");
    tag.textContent = tag.dataset.verdict = verdicts.of(pair) ?? "";
  }
  for (const button of byId("pair").querySelectorAll("[data-verdict]")) {
    button.ariaPressed = button.dataset.verdict === verdicts.of(state.current);
  }
  byId("progress").textContent = counted(verdicts.byPair.size, "verdict");
  byId("export").disabled = verdicts.byPair.size === 0;
}

function move(step) {
  const next = state.listed[state.listed.indexOf(state.current) + step];
  if (next) show(next);
}

function showTab() {
  const [wanted, group] = location.hash.slice(1).split("/");
  const tab = byId(`${wanted}-view`) ? wanted : "pairs";
  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== `${tab}-view`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  byId(`group-${group}`)?.scrollIntoView({ block: "center" });
}

const KEYS = new Map([
  ["j", () => move(1)],
  ["k", () => move(-1)],
  ["s", () => judge("same")],
  ["d", () => judge("different")],
  ["/", () => byId("search").focus()],
]);

addEventListener("keydown", (event) => {
  const typing = event.target === byId("search") || event.target === byId("filter");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || byId("pairs-view").hidden) return;
  if (!KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)();
});
addEventListener("hashchange", showTab);
for (const id of ["search", "filter", "threshold"]) byId(id).addEventListener("input", refreshList);
byId("export").addEventListener("click", () => verdicts.download());
for (const heading of document.querySelectorAll("[data-sort]")) {
  heading.addEventListener("click", () => {
    state.reversed = state.order === heading.dataset.sort && !state.reversed;
    state.order = heading.dataset.sort;
    refreshList();
  });
}
for (const node of document.querySelectorAll("[data-account]")) {
  node.addEventListener("click", () => {
    byId("search").value = node.dataset.account;
    byId("filter").value = "all";
    refreshList();
  });
}

// Start at even odds, or lower where that would leave next to nothing to read.
byId("threshold").value = [50, 10].find((level) => report.at_least[level][0] >= 5) ?? 0;
showTab();
refreshList();
show(state.current);
refreshVerdicts();
