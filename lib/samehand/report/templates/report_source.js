"use strict";
// Where report.html gets its pairs: from the file itself. Verdicts stay in the browser until they are exported.
// desk_source.js gives a `source` of the same shape.

const STATUS_OF = { same: "confirmed", different: "ruled out" };
const ACCOUNTS_SHOWN = 6;
const known = new Map(page.known.map(([a, b, status]) => [pairKey([a, b]), status]));
const places = new Map(page.pairs.map((pair, place) => [pairKey(pair.accounts), place]));
const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/^@(?=.)/, "");
const verdictOf = (status) => Object.keys(STATUS_OF).find((verdict) => STATUS_OF[verdict] === status);

// Each mark is stored apart, so that two tabs lose nothing, and under the file's path, so that it outlives the run.
const marks = {
  prefix: `samehand-mark ${location.pathname} `,
  byKey: new Map(),
  unsaved: false,

  load() {
    try {
      // The report of an earlier samehand kept one list for each run.
      for (const earlier of page.runs.map((run) => `samehand-verdicts-${run}`)) {
        for (const [a, b, verdict] of JSON.parse(localStorage.getItem(earlier)) ?? []) this.set(pairKey([a, b]), verdict);
        localStorage.removeItem(earlier);
      }
      const stored = Object.entries(localStorage).filter(([name]) => name.startsWith(this.prefix));
      this.byKey.clear();
      for (const [name, verdict] of stored) this.set(name.slice(this.prefix.length), verdict);
    } catch {
      // Some browsers give a local file no storage.
    }
  },

  // A mark that the run already agrees with is no longer needed.
  set(key, verdict) {
    const needed = STATUS_OF[verdict] !== known.get(key);
    if (needed) this.byKey.set(key, verdict);
    else this.byKey.delete(key);
    try {
      if (needed) localStorage.setItem(this.prefix + key, verdict);
      else localStorage.removeItem(this.prefix + key);
    } catch {
      this.unsaved = true;
    }
  },

  // All verdicts, the run's too, so that an export can replace the file that the run was given.
  rows() {
    const told = [...known].map(([key, status]) => [key, verdictOf(status)]);
    return [...new Map([...told, ...this.byKey])].filter(([, verdict]) => verdict);
  },
};

function withVerdict(pair) {
  const key = pairKey(pair.accounts);
  const decided = marks.byKey.has(key) ? STATUS_OF[marks.byKey.get(key)] : known.get(key);
  return { ...pair, decided, own: verdictOf(decided) ?? decided };
}

function exportVerdicts() {
  const safe = (name) => name.replace(/^(?='*(\s*[=+\-@＝＋－＠]|[\t\r\n]))/, "'"); // As spreadsheet.py does.
  const cell = (name) => `"${safe(name).replaceAll('"', '""')}"`;
  const rows = marks.rows().map(([key, verdict]) => [...JSON.parse(key).map(cell), verdict].join()).sort();
  const file = new Blob([["\ufeffaccount_a,account_b,verdict", ...rows, ""].join("\r\n")], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: "verdicts.csv" }).click();
  marks.unsaved = false;
}

const source = {
  root: "#",
  accountPage: "#pairs",
  pending: "Marked in this browser. Export the verdicts, and give them to the next run.",
  address: () => location.hash.slice(1),

  async queue() {
    const rows = marks.rows();
    byId("progress").textContent = counted(rows.filter(([, verdict]) => verdict !== "open").length, "verdict");
    byId("export").disabled = rows.length === 0;
    return page.pairs.map(withVerdict);
  },

  async find(text, exact) {
    const terms = exact ? [] : text.split(/\s+/).map(folded);
    const fits = (name) => (exact ? name === text : terms.every((term) => folded(name).includes(term)));
    const inPair = (names) => (exact ? names.includes(text) : terms.every((term) => names.some((name) => folded(name).includes(term))));
    const found = page.accounts.filter(([name]) => fits(name));
    found.sort(([x], [y]) => (folded(y) === folded(text)) - (folded(x) === folded(text)));
    const pairs = page.pairs.filter((pair) => inPair(pair.accounts)).map(withVerdict);
    const among = page.accounts.length < page.all_accounts
      ? `None of the ${thousands(page.accounts.length)} busiest accounts, which are all that this report names,`
      : "No account in this run";
    return {
      accounts: found.slice(0, ACCOUNTS_SHOWN).map(([name, posts, why]) => ({ name, posts, not_compared: page.reasons[why] })),
      total: found.length,
      pairs,
      advice: pairs.length ? `Only the likeliest ${counted(page.pairs.length, "pair")} are in this report.`
        : found.length ? "No pair of theirs is in this report. “samehand serve” and “samehand explain” open any pair."
        : `${among} has such a name. Check the spelling. If the names here are pseudonyms, search for the pseudonym.`,
    };
  },

  async pair(names) {
    const place = places.get(pairKey(names));
    if (place === undefined) throw new Error("This pair is not in this report. “samehand serve” opens any pair.");
    const [heading, evidence] = byId(`pair-${place}`).content.cloneNode(true).children;
    const pair = withVerdict(page.pairs[place]);
    if (marks.byKey.has(pairKey(names))) {
      heading.firstElementChild.className = "label words";
      heading.firstElementChild.textContent = pair.decided ?? "no verdict";
    }
    return { ...pair, parts: { heading: [heading], evidence: [evidence] } };
  },

  async decide(pair, verdict) {
    marks.set(pairKey(pair.accounts), verdict === "withdrawn" ? "open" : verdict);
    this.refresh();
  },

  follow(refresh) {
    this.refresh = refresh;
    addEventListener("storage", () => {
      marks.load();
      refresh();
    });
  },
};

marks.load();
byId("export").addEventListener("click", exportVerdicts);
addEventListener("beforeunload", (event) => marks.unsaved && event.preventDefault());
