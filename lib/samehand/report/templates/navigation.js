"use strict";
// Addresses, keys and clicks. On a narrow screen the list and the open pair take turns.

const narrow = matchMedia("(max-width: 899px)");
const isReading = () => document.body.classList.contains("reading");
const isDetour = () => panel.key !== queue.place && queue.walk.includes(queue.place);
const placeButton = () => byId("list").querySelector("tbody [tabindex='0']");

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
  const names = isDetour() && JSON.parse(queue.place);
  byId("pair").classList.toggle("detour", Boolean(names));
  byId("back").lastElementChild.replaceChildren(...(names ? ["Back to ", accountName(names[0]), " and ", accountName(names[1])] : ["The list"]));
}

// Makes a row the reviewer's place, and opens its pair.
function select(key, { read = false } = {}) {
  queue.setPlace(key);
  panel.open(JSON.parse(key));
  showMoves();
  queue.listed.get(key)?.row.scrollIntoView({ block: "nearest" });
  if (!read && narrow.matches && !isReading()) return;
  setAddress(`pair?${pairQuery(JSON.parse(key))}`, { push: narrow.matches && !isReading() });
  setReading(true);
}

function move(step, { read = true } = {}) {
  const key = queue.neighbour(step);
  if (!key) return void (narrow.matches && isReading() && step > 0 && back());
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

// The address always names the pair that is on the screen.
function openFirstUnlessListed() {
  if (!queue.listed.has(queue.place)) queue.setPlace(queue.listed.keys().next().value ?? null);
  panel.open(JSON.parse(queue.place));
  showMoves();
  if (byId("pairs-view").hidden) return;
  setAddress(queue.place && (!narrow.matches || isReading()) ? `pair?${pairQuery(JSON.parse(queue.place))}` : "pairs");
}

async function relist() {
  try {
    await queue.load();
    queue.draw();
    openFirstUnlessListed();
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
  setReading(Boolean(names));
  if (names) {
    if (queue.listed.has(pairKey(names)) && !history.state?.detour) queue.setPlace(pairKey(names));
    panel.open(names);
    showMoves();
    queue.listed.get(queue.place)?.row.scrollIntoView({ block: "nearest" });
  } else if (asked.has("account")) {
    byId("search").value = `"${asked.get("account")}"`;
    await relist();
  } else {
    openFirstUnlessListed();
  }
}

KEYS.set("j", () => move(1)).set("k", () => move(-1)).set("Escape", back);
KEYS.set("/", () => (narrow.matches && setReading(false), byId("search").select(), byId("search").focus()));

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
    queue.draw();
  });
}
addEventListener("popstate", route);

// Start at even odds, or lower where that would leave next to nothing to read.
byId("threshold").value = [50, 10].find((level) => page.at_least[level][0] >= 5) ?? 0;
source.follow(async () => {
  await Promise.all([queue.load(), panel.refresh()]);
  queue.draw();
});
queue.load().then(() => queue.draw(), (error) => showProblem(error.message)).then(route);
