"use strict";
// The pages that the server draws whole: a person, the groups, the watch list and the form for new posts.

const PREVIEW_PAUSE_MILLISECONDS = 400;
const boxes = () => [...document.querySelectorAll("[name=member]")];
const ticked = () => boxes().filter((box) => box.checked).map((box) => box.value);
const change = (path, options) => desk.ask(path, options).then(
  () => (showProblem(""), desk.changed(), true),
  (error) => (showProblem(error.message), false));

// The part called `live` follows everyone's changes, and keeps the reviewer's ticks and focus.
let drawn = null;
let turn = 0;
desk.followers.push(async () => {
  if (!byId("live")) return;
  const own = ++turn;
  const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html").getElementById("live");
  if (own !== turn || fresh.innerHTML === (drawn ?? byId("live").innerHTML)) return;
  drawn = fresh.innerHTML;
  const chosen = new Map(boxes().filter((box) => box.checked !== box.defaultChecked).map((box) => [box.value, box.checked]));
  const focused = document.activeElement.closest("#live [data-account]")?.dataset.account;
  byId("live").replaceChildren(...fresh.childNodes);
  for (const box of boxes()) box.checked = chosen.get(box.value) ?? box.checked;
  if (focused) byId("live").querySelector(`[data-account="${CSS.escape(focused)}"] button`)?.focus();
});

function decideAll(pairs, verdict, done) {
  if (!pairs.length) return showProblem("Tick the accounts that you mean first.");
  showProblem("");
  outbox.send("decide-all", { pairs, verdict, note: byId("group-note").value }, `your verdict on ${counted(pairs.length, "pair")}`, done);
  byId("group-note").value = "";
}

const ACTIONS = {
  watch: (account) => change("watch", { method: "POST", body: { account } }),
  unwatch: (account) => change("watch", { method: "DELETE", query: { account } }),
  keep: () => change("keep", { method: "POST", body: { check: page.check, kept: true } }),
  lapse: () => change("keep", { method: "POST", body: { check: page.check, kept: false } }),
  async "watch-all"() {
    for (const account of ticked()) await this.watch(account);
  },
  together() {
    const pairs = ticked().flatMap((a, at) => ticked().slice(at + 1).map((b) => [a, b]));
    decideAll(pairs, "same", `Recorded ${counted(ticked().length, "account")} as one person.`);
  },
  apart(account) {
    const others = ticked().filter((other) => other !== account);
    decideAll(others.map((other) => [account, other]), "different", `Recorded that ${account} is not ${others.join(", ")}.`);
  },
};

addEventListener("click", ({ target }) => {
  if (target.dataset.action) ACTIONS[target.dataset.action](target.closest("[data-account]")?.dataset.account);
});

byId("watch-form")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const account = event.target.elements.account.value.trim();
  if (!account) showProblem("Type the name of the account to watch.");
  else if (await ACTIONS.watch(account)) event.target.reset();
});

const checkForm = byId("check-form");
checkForm?.addEventListener("submit", (event) => {
  const { file, signals, text } = checkForm.elements;
  if (new Blob([text.value, ...file.files, ...signals.files]).size <= page.upload_limit) return;
  event.preventDefault();
  showProblem(`The desk takes up to ${page.upload_limit / 1e6} MB at once. Give it the new accounts’ posts alone.`);
});

let previewing = null;
checkForm?.addEventListener("input", () => {
  clearTimeout(previewing);
  const own = previewing = setTimeout(async () => {
    const body = { text: checkForm.elements.text.value, account: checkForm.elements.account.value };
    const nodes = await desk.ask("preview", { method: "POST", body }).then((answer) => nodesOf(answer.html), (error) => [error.message]);
    if (own === previewing) byId("preview").replaceChildren(...nodes);
  }, PREVIEW_PAUSE_MILLISECONDS);
});
