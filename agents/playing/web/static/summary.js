// After a match: the standings, a chart of the stacks, and the costliest decisions.

import * as coach from "./coach.js";
import { $, colour, describeRules, el, notify, number, showScreen, signed, svg } from "./dom.js";
import { openLastMatch } from "./replay.js";

export function showSummary({ table, standings, verdict, gains, stacks, file, problem, unseen }) {
  const { players, rules } = table;
  showScreen("summary");
  notify(problem);
  describeRules(rules);
  $("progress").textContent = `${number(gains.length - 1)} of ${number(rules.hands)} hands`;
  $("verdict").textContent = verdict;
  $("unseen").textContent = unseen ? `Hands that then went by with no decision to make: ${number(unseen)}. They count too.` : "";
  $("standings").replaceChildren(
    ...standings.map(({ place, seat, gain }) =>
      el(
        seat === table.seat ? "li.own" : "li",
        { "--colour": colour(seat) },
        el("span.place", place),
        el(".avatar", { "aria-hidden": true }, [...players[seat].name][0].toUpperCase()),
        el(".who", el("b", players[seat].name), el("small", players[seat].agent)),
        stacks && el("span", number(stacks[seat] + gain)),
        el(gain < 0 ? "b.loss" : "b.gain", signed(gain)),
      ),
    ),
  );
  $("chart-title").textContent = `${rules.chips ? "Stacks" : "Winnings"} after each hand`;
  window.onresize = () => $("chart").replaceChildren(chart(gains, stacks, table));
  window.onresize();
  $("saved").textContent = file ? `Saved in ${file}` : "";
  $("step-through").onclick = () => openLastMatch({ seat: table.seat ?? "all" });
  $("again").focus({ preventScroll: true });
  $("costliest").hidden = table.seat === null;
  if (table.seat !== null) coach.costliest(gains.length - 1, table, openLastMatch);
}

/** The round number, 1, 2 or 5 times a power of ten, that is next above a step. */
function round(step) {
  const power = 10 ** Math.floor(Math.log10(Math.max(step, 1)));
  return power * [1, 2, 5, 10].find((times) => times * power >= step);
}

function chart(gains, start, { players, rules, seat: own }) {
  const width = Math.max(280, $("chart").clientWidth);
  const [height, left, right, top, bottom] = [240, 48, 70, 12, 24];
  const stacks = gains.map((row) => row.map((gain, seat) => gain + (start?.[seat] ?? 0)));
  const most = Math.max(...stacks.map((row) => Math.max(...row)));
  const least = Math.min(...stacks.map((row) => Math.min(...row)));
  const step = round(Math.max(most - least, rules.boot) / 4);
  const low = step * Math.floor(least / step);
  const high = Math.max(step * Math.ceil(most / step), low + step);
  const last = stacks.length - 1;
  const x = (hand) => left + ((width - left - right) * hand) / Math.max(last, 1);
  const y = (chips) => top + ((height - top - bottom) * (high - chips)) / (high - low);

  const marks = [];
  for (let chips = low; chips <= high; chips += step) {
    marks.push(svg("line", { x1: left, x2: width - right, y1: y(chips), y2: y(chips) }));
    marks.push(svg("text", { x: left - 8, y: y(chips) + 4, "text-anchor": "end" }, number(chips)));
  }
  for (let hand = 0; hand <= last; hand += round(last / 8)) {
    marks.push(svg("text", { x: x(hand), y: height - 4, "text-anchor": "middle" }, hand));
  }
  // Each line ends in its name, and names are kept a line apart.
  const order = players.map((_, seat) => seat).sort((a, b) => stacks[last][b] - stacks[last][a]);
  let above = 0;
  order.forEach((seat, place) => {
    const points = stacks.map((row, hand) => `${x(hand)},${y(row[seat])}`).join(" ");
    const lowest = height - bottom + 4 - 13 * (order.length - 1 - place);
    above = Math.min(Math.max(y(stacks[last][seat]) + 4, above + 13), lowest);
    const paint = { "--colour": colour(seat), class: seat === own ? "series own" : "series" };
    const name = svg("text", { x: x(last) + 8, y: above }, players[seat].name.slice(0, 9));
    marks.push(svg("g", paint, svg("polyline", { points }), name));
  });
  const about = { role: "img", "aria-labelledby": "chart-title" };
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, ...about }, marks);
}
