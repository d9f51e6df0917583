"use strict";
// The evidence for one pair. `actions` are the list's: judge(verdict), open(names), has(names).

function pairView(pair, actions) {
  const both = pair.names.map((name) => accounts.get(name));
  const common = pair.common;
  return [
    pairHeading(pair, both, actions),
    pair.cautions.map((caution) => html("p", { class: "note" }, `Caution: ${caution}`)),
    html("div", { class: "columns" },
      section("What spoke for and against", pair.weight, pair.evidence.length && evidenceChart(pair)),
      common && section("How they type", "Share of each account’s posts. The line is the average account.", mannersChart(both))),
    common ? [
      habitsSection(pair),
      common.timeline && section("When they post", common.timeline.words,
        activityCharts(common.timeline, both.map((account) => account.hours))),
      html("div", { class: "columns" }, contactsSection(pair), runnersUpSection(pair, both, actions)),
    ] : html("p", { class: "muted" }, "One of these accounts was not compared, so there are no posts to show."),
  ];
}

function section(title, words, ...content) {
  return html("section", {}, html("h3", {}, title), words && html("p", { class: "muted" }, words), content);
}

function pairHeading(pair, both, actions) {
  const about = (account) => account && [counted(account.posts, "post"), account.span].filter(Boolean).join(", ");
  const button = (verdict, words) => html("button", {
    type: "button", "data-verdict": verdict, "aria-pressed": verdicts.of(pair) === verdict,
    click: () => actions.judge(verdict),
  }, words);
  return html("header", {},
    html("div", { class: pair.status === "lead" ? "label" : "label words" }, pair.label),
    html("h2", {}, pair.names.map((name, side) => html("div", {},
      accountName(name, side),
      html("small", { class: "muted" }, about(both[side])),
      both[side]?.group && html("a", { href: `#groups/${both[side].group}`, class: "tag" }, `group ${both[side].group}`)))),
    html("div", { class: "verdict", role: "group", "aria-label": "Your verdict" },
      button("same", "Same person"), button("different", "Different people")));
}

function habitsSection(pair) {
  const { habits, posts } = pair.common;
  const marked = ([text, habit]) => (habit === null ? text : html("mark", { "data-habit": habit }, text));
  const post = ({ parts, time, thread }) => html("li", {},
    html("p", { class: "post", dir: "auto" }, parts.map(marked)),
    html("small", { class: "muted" }, time, time && thread && " · ", thread && html("bdi", {}, thread)));
  const columns = html("div", { class: "posts" }, posts.map((own, side) =>
    html("ul", { class: SIDES[side], "aria-label": `Posts by ${pair.names[side]}` }, own.map(post))));
  const light = (habit) => {
    for (const mark of columns.querySelectorAll("mark")) mark.classList.toggle("lit", mark.dataset.habit === habit);
  };
  const chip = ({ habit, uses, accounts: users }) => html("li", {
    title: `In ${counted(uses[0], "post")} and ${counted(uses[1], "post")}; ${users} of ${thousands(report.everyone)} accounts have this habit`,
    mouseenter: () => light(habit), mouseleave: () => light(null),
  },
    html("mark", {}, html("bdi", {}, habit.replace(/^ /, "␣"))),
    uses.map((count, side) => html("span", { class: SIDES[side] }, `${count}×`)),
    html("span", { class: "muted" }, users === 2 ? "nobody else" : counted(users - 2, "other")));
  const words = habits.length
    ? `Each account’s uses, and how many of the other ${thousands(report.everyone - 2)} have the habit. Strangers share a few by chance.`
    : "None found. Here are some of their posts.";
  return section("Rare habits they share", words, html("ul", { class: "habits" }, habits.map(chip)), columns);
}

function contactsSection(pair) {
  const { contacts, addressed } = pair.common;
  const direct = addressed.map((posts, side) => posts > 0 && html("p", {},
    accountName(pair.names[side], side), " addressed ", accountName(pair.names[1 - side], 1 - side),
    ` in ${counted(posts, "post")}.`));
  const row = ({ contact, posts, accounts: others }) => html("tr", {},
    html("td", {}, accountName(contact)),
    posts.map((count, side) => html("td", { class: `number ${SIDES[side]}` }, counted(count, "post"))),
    html("td", { class: "number muted" }, others === 2 ? "nobody else" : counted(others - 2, "other")));
  const words = contacts.length ? "Whom both address, and how many others do." : "None among those they address most.";
  return section("Shared contacts", words, direct, html("table", {}, contacts.map(row)));
}

function runnersUpSection(pair, both, actions) {
  const column = (account, side) => html("table", {},
    html("tr", {}, html("th", { colspan: 2 }, accountName(account.name, side))),
    account.partners.map(([partner, label]) => {
      const names = [account.name, partner];
      const isThisPair = partner === pair.names[1 - side];
      const name = !isThisPair && actions.has(names)
        ? html("button", { type: "button", class: "link", click: () => actions.open(names) }, accountName(partner))
        : accountName(partner);
      return html("tr", { class: isThisPair ? "this" : null },
        html("td", {}, name), html("td", { class: "number" }, label));
    }));
  return section("Runners-up", "Each account’s likeliest partners.", html("div", { class: "partners" }, both.map(column)));
}
