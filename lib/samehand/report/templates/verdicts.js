"use strict";
// The moderator's own verdicts. They start from the pairs that the run was told of, so an export replaces that file.

const verdicts = {
  storageKey: `samehand-verdicts-${report.identity}`,
  byPair: new Map(),
  unsaved: false,

  load() {
    let rows = report.known;
    try {
      rows = JSON.parse(localStorage.getItem(this.storageKey)) ?? rows;
    } catch {
      // Some browsers give a local file no storage.
    }
    this.byPair = new Map(rows.map((row) => [pairKey(row.slice(0, 2)), row]));
  },

  of(pair) {
    return this.byPair.get(pairKey(pair.names))?.[2];
  },

  toggle(pair, verdict) {
    if (this.of(pair) === verdict) this.byPair.delete(pairKey(pair.names));
    else this.byPair.set(pairKey(pair.names), [...pair.names, verdict]);
    try {
      localStorage.setItem(this.storageKey, JSON.stringify([...this.byPair.values()]));
    } catch {
      this.unsaved = true;
    }
  },

  download() {
    const guarded = new Map(report.cells);
    const cell = (text) => `"${(guarded.get(text) ?? text).replaceAll('"', '""')}"`;
    const reopened = report.known.map(([a, b]) => [a, b, "open"]).filter(([a, b]) => !this.byPair.has(pairKey([a, b])));
    const rows = [...this.byPair.values(), ...reopened].map(([a, b, verdict]) => `${cell(a)},${cell(b)},${verdict}`).sort();
    const file = new Blob([["\ufeffaccount_a,account_b,verdict", ...rows, ""].join("\r\n")], { type: "text/csv" });
    html("a", { href: URL.createObjectURL(file), download: "verdicts.csv" }).click();
    this.unsaved = false;
  },
};

verdicts.load();
addEventListener("beforeunload", (event) => verdicts.unsaved && event.preventDefault());
