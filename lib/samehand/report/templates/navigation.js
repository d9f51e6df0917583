"use strict";
// Addresses, keys and clicks. On a narrow screen the list and the open pair take turns.

const narrow = matchMedia("(max-width: 899px)");
const isReading = () => document.body.classList.contains("reading");
const isDetour = () => panel.key !== queue.place && queue.listed.has(queue.place);
const placeButton = () => queue.listed.get(queue.place)?.row.querySelector("button");

function setAddress(address, { push = false, detour = false } = {}) {
  history[push ? "pushState" : "replaceState"]({ detour }, "", source.root + address);
}

function setReading(reading) {
  const turned = narrow.matches && reading !== isReading();
  document.body.classList.toggle("reading", reading);
  if (narrow.matches && reading) scrollTo(0, 0);
  if (turned) (reading ? byId("pair") : placeButton())?.focus({ preventScroll: reading });
}

function showMoves() {
  const names = isDetour() && queue.listed.get(queue.place).names;
  byId("pair").classList.toggle("detour", Boolean(names));
  byId("back").lastElementChild.replaceChildren(...(names ? ["Back to ", accountName(names[0]), " and ", accountName(names[1])] : ["All pairs"]));
}

// Makes a row the reviewer's place, and opens its pair.
function select(key, { read = false } = {}) {
  const { names, row } = queue.listed.get(key);
  queue.setPlace(key);
  panel.open(names);
  showMoves();
  row.scrollIntoView({ block: "nearest" });
  if (!read && narrow.matches && !isReading()) return;
  setAddress(`pair?${pairQuery(names)}`, { push: narrow.matches && !isReading() });
  setReading(true);
}

function move(step, { read = true } = {}) {
  const key = queue.neighbour(step);
  if (!key) return;
  const inList = byId("list").contains(document.activeElement);
  select(key, { read });
  if (inList) placeButton().focus();
}

function back() {
  if (isDetour()) return select(queue.place, { read: true });
  if (!narrow.matches) return placeButton()?.focus();
  setAddress("pairs");
  setReading(false);
}

function openFirstUnlessListed() {
  if (!queue.listed.has(queue.place)) queue.setPlace(queue.neighbour(0) ?? null);
  panel.open(queue.listed.get(queue.place)?.names ?? null);
  showMoves();
}

async function relist() {
  try {
    await queue.load();
    queue.draw();
    const before = panel.key;
    openFirstUnlessListed();
    if (panel.key !== before) setAddress("pairs");
  } catch (error) {
    showProblem(error.message);
  }
}

async function route() {
  const [name, query] = source.address().split(/\?(.*)/s);
  const asked = new URLSearchParams(query);
  const anchor = name.startsWith("group-") && byId(name);
  const view = anchor ? anchor.closest(".view") : byId(`${name}-view`) ?? byId("pairs-view");
  for (const other of document.querySelectorAll(".view")) other.hidden = other !== view;
  markTab(view.id.replace("-view", ""));
  if (anchor) anchor.scrollIntoView({ block: "center" });
  const names = name === "pair" && asked.has("a") && asked.has("b") && [asked.get("a"), asked.get("b")];
  if (names) {
    if (queue.listed.has(pairKey(names)) && !history.state?.detour) queue.setPlace(pairKey(names));
    panel.open(names);
    showMoves();
    queue.listed.get(queue.place)?.row.scrollIntoView({ block: "nearest" });
  } else if (asked.has("account")) {
    [byId("search").value, byId("filter").value] = [`"${asked.get("account")}"`, "all"];
    await relist();
  } else {
    openFirstUnlessListed();
  }
  setReading(Boolean(names));
}

function judge(verdict) {
  // Nobody should judge a pair that they cannot see.
  if (narrow.matches && !isReading() && queue.listed.has(queue.place)) select(queue.place, { read: true });
  panel.judge(verdict);
}

const KEYS = new Map([
  ["j", () => move(1)],
  ["k", () => move(-1)],
  ["s", () => judge("same")],
  ["d", () => judge("different")],
  ["u", () => judge("withdrawn")],
  ["n", () => byId("note")?.focus()],
  ["/", () => (narrow.matches && setReading(false), byId("search").select(), byId("search").focus())],
  ["Escape", back],
]);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("pairs-view").hidden) return;
  if (event.target === byId("note") && event.key === "Escape") return byId("pair").focus({ preventScroll: true });
  if (event.target.matches("select, [type=search], [type=text]") || !KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)();
});

const rows = byId("list").tBodies[0];
const keyOf = (event) => event.target.closest("tr").dataset.key;
rows.addEventListener("focusin", (event) => select(keyOf(event)));
rows.addEventListener("click", (event) => {
  select(keyOf(event), { read: true });
  if (event.detail === 0) byId("pair").focus({ preventScroll: true }); // By the keyboard.
});
rows.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  move(step, { read: false });
});

// A runner-up is a detour: the place in the list stays.
byId("pairs-view").addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href").replace(/^#/, "");
  if (!/^pairs?\?/.test(address) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  setAddress(address, { push: true, detour: true });
  route();
});

byId("back").addEventListener("click", back);
byId("previous").addEventListener("click", () => move(-1));
byId("next").addEventListener("click", () => move(1));
for (const id of ["search", "filter", "threshold"]) byId(id).addEventListener("input", relist);
byId("search").addEventListener("keydown", async (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  await relist();
  placeButton()?.focus();
});
for (const heading of document.querySelectorAll("[data-sort]")) {
  heading.addEventListener("click", () => {
    queue.reversed = queue.order === heading.dataset.sort && !queue.reversed;
    queue.order = heading.dataset.sort;
    queue.draw({ keepPlace: true });
  });
}
addEventListener("popstate", route);
addEventListener("beforeunload", (event) => panel.isBusy() && event.preventDefault());

// Start at even odds, or lower where that would leave next to nothing to read.
byId("threshold").value = [50, 10].find((level) => page.at_least[level][0] >= 5) ?? 0;
source.follow(refresh);
queue.load().then(() => queue.draw(), (error) => showProblem(error.message)).then(route);
