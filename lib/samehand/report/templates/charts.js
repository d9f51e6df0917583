"use strict";

const ODDS_TICKS = [[-6, "1 in a million"], [-4, "1 in 10,000"], [-2, "1%"], [0, "50%"], [2, "99%"]];

// A waterfall in log odds: from the prior, each kind of evidence moves the pair right (for) or left (against).
function evidenceChart(pair) {
  const isLead = pair.status === "lead";
  const start = isLead ? report.prior.log_odds : 0;
  let reached = start;
  const steps = pair.evidence.map((item) => ({ ...item, from: reached, to: (reached += item.weight) }));
  const points = [start, ...steps.map((step) => step.to), ...(isLead ? [pair.log_odds, 2] : [])];
  const low = Math.min(...points) - 0.4;
  const high = Math.max(...points) + 0.4;
  const share = (length) => `${(100 * length) / (high - low)}%`;
  const ticks = isLead ? ODDS_TICKS.filter(([at]) => low < at && at < high) : [[0, ""]];

  const row = (kind, words, shape, value) =>
    html("div", { class: `step ${kind}` },
      html("span", {}, words),
      html("span", { class: "track" },
        ticks.map(([at]) => html("i", { class: at ? "rule" : "rule even", style: `left:${share(at - low)}` })),
        shape),
      html("b", { class: "number" }, value));
  const point = (at) => html("i", { class: "point", style: `left:${share(at - low)}` });
  const bar = ({ from, to }) =>
    html("i", { class: "bar", style: `left:${share(Math.min(from, to) - low)};width:${share(Math.abs(to - from))}` });
  const direction = (step) => (step.factor === "no effect" ? "neutral" : step.weight > 0 ? "for" : "against");

  return html("div", { class: "waterfall" },
    isLead && row("end", "Any two accounts", point(start), report.prior.words),
    steps.map((step) => row(direction(step), step.words, bar(step), step.factor)),
    isLead && row("end", "This pair", point(pair.log_odds), pair.label),
    isLead && html("div", { class: "step axis", "aria-hidden": true }, html("span"), html("span", { class: "track" },
      ticks.map(([at, words]) => html("small", { style: `left:${share(at - low)}` }, words)))));
}

// The first account above the line and the second below, each scaled to its own busiest bar.
function mirroredBars(sides, labels, describe) {
  const bars = sides.map((counts, side) => {
    const most = Math.max(...counts, 1);
    return counts.map((count, place) => {
      const height = Math.max((24 * count) / most, 1.5);
      const box = { x: place + 0.08, width: 0.84, y: side ? 25.5 : 24.5 - height, height, class: SIDES[side] };
      return count > 0 && drawn("rect", box, drawn("title", {}, `${describe(place)}: ${counted(count, "post")}`));
    });
  });
  const width = sides[0].length;
  return html("figure", { class: "mirrored" },
    drawn("svg", { viewBox: `0 0 ${width} 50`, preserveAspectRatio: "none" },
      drawn("rect", { x: 0, y: 24.7, width, height: 0.6, class: "ground" }), bars),
    html("figcaption", {}, labels.map((label) => html("span", {}, label))));
}

function activityCharts(timeline, hours) {
  const day = (place) => new Date(Date.parse(timeline.first) + place * timeline.step * 864e5).toISOString().slice(0, 10);
  const period = (place) => (timeline.step > 1 ? `${timeline.step} days from ${day(place)}` : day(place));
  return html("div", { class: "activity" },
    mirroredBars(timeline.bars, [timeline.first, timeline.last], period),
    mirroredBars(hours, ["0 h", "12 h UTC", "24 h"], (hour) => `${hour}:00 to ${hour + 1}:00 UTC`));
}

// On a square-root scale, which leaves room for the ways of typing that are rare in everyone's posts.
function mannersChart(both) {
  const percent = (share) => `${Math.round(share * 100)}%`;
  const at = (share) => 100 * Math.sqrt(share);
  const rows = report.typing.map(([words, average], place) => {
    const shares = both.map((account) => account.typing[place]);
    const [left, right] = [Math.min(...shares), Math.max(...shares)].map(at);
    return right > 0 && html("div", { class: "step" },
      html("span", {}, words),
      html("span", { class: "track", title: `The average account: ${percent(average)}` },
        html("i", { class: "gap", style: `left:${left}%;width:${right - left}%` }),
        html("i", { class: "rule even", style: `left:${at(average)}%` }),
        shares.map((share, side) => html("i", { class: `point ${SIDES[side]}`, style: `left:${at(share)}%` }))),
      shares.map((share, side) => html("span", { class: `number ${SIDES[side]}` }, percent(share))));
  });
  return html("div", { class: "typing" }, rows);
}
