"use strict";
// Everything on the page is built through these two, which take users' text only as text nodes.

const report = JSON.parse(document.getElementById("page-data").textContent);
const accounts = new Map(report.accounts.map((account) => [account.name, account]));
const SIDES = ["a", "b"];

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function drawn(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const thousands = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
const pairKey = (names) => JSON.stringify([...names].sort());
const accountName = (name, side) => html("bdi", { class: `name ${SIDES[side] ?? ""}`, title: name }, name);
