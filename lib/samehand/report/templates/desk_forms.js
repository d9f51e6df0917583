"use strict";
// The watch list, and the form for new posts.

const changeWatched = (change) => desk.ask("watch", change).then(() => desk.reload(), (error) => showProblem(error.message));

byId("watch-form")?.addEventListener("submit", (event) => {
  event.preventDefault();
  changeWatched({ method: "POST", body: { account: event.target.elements.account.value.trim() } });
});
byId("watched")?.addEventListener("click", ({ target: { dataset: { account } } }) => {
  if (account) changeWatched({ method: "DELETE", query: { account } });
});

byId("check-form")?.addEventListener("submit", (event) => {
  const { file, signals, text } = event.target.elements;
  if (new Blob([text.value, ...file.files, ...signals.files]).size <= page.upload_limit) return;
  event.preventDefault();
  showProblem(`The desk takes up to ${page.upload_limit / 1e6} MB at once. Give more to “samehand check”.`);
});
desk.isBusy = () => page.tab === "check";
