"use strict";
// What all scripts share. Elements are built through `html`, which takes users' text only as text nodes.

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("page-data").textContent);

function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const thousands = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
const pairKey = (names) => JSON.stringify([...names].sort());
const pairQuery = ([a, b]) => new URLSearchParams({ a, b });
const accountName = (name) => html("bdi", { class: "name" }, name);

function showProblem(words) {
  byId("problem").textContent = words;
  byId("problem").hidden = !words;
}

function markTab(tab) {
  for (const link of document.querySelectorAll("nav > a")) {
    link.ariaCurrent = link.getAttribute("href").replace("#", "") === tab ? "page" : null;
  }
}
