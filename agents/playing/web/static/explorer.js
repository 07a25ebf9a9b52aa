// The explorer. Its address holds the table, the agents and the line of betting, so Back undoes a move.

import { exploring, note, percent } from "./advice.js";
import { $, api, capital, colour, describeRules, dropDown, el, number, showScreen } from "./dom.js";
import { HOUSE_RULES, label } from "./lobby.js";
import { chart, overall } from "./strategy.js";

const POLL_MS = 500;
const MIXED = "as at the table";
const RULES = { chips: "Chips", ...HOUSE_RULES };

const spots = new Map(); // by address
let working = Promise.resolve(); // one spot at a time, and none that has been clicked past
let moreRules = false;

const go = (line) => (location.hash = exploring(line));

addEventListener("hashchange", ({ oldURL }) => {
  const { hash } = new URL(oldURL);
  if (!hash.startsWith("#explore")) $("close-explorer").href = hash || "#";
});

export async function enter() {
  const { hash } = location;
  const current = () => location.hash === hash;
  let line, node;
  try {
    line = { moves: [], ...JSON.parse(decodeURIComponent(hash.slice("#explore/".length)) || '{"rules": {}}') };
    node = await api("explorer/line", line);
  } catch (error) {
    if (!current()) return;
    showScreen("explorer");
    const afresh = el("a.button", { href: "#explore" }, "Start afresh");
    return $("explorer").replaceChildren(el("section.sheet", failure(error), afresh));
  }
  if (!current()) return;
  draw(line, node);

  const ask = async () => {
    if (spots.has(hash)) return;
    if (Number.isInteger(line.solved)) await solve(line, current);
    if (current()) spots.set(hash, await api("explorer/spot", line));
  };
  const error = await (working = working.then(ask).then(() => null, (fault) => fault));
  if (!current()) return;
  $("spot").ariaBusy = false;
  $("solving").hidden = true;
  if (error) return $("spot").replaceChildren(el("section.sheet", failure(error)));
  $("spot").replaceChildren(...chart(spots.get(hash), node));
  for (const button of $("onward-moves").querySelectorAll("button:not(.outcome)")) {
    button.querySelector("small").textContent = percent(overall(spots.get(hash), button.dataset.action));
  }
}

/** Wait for the line's solution. The server drops one that it is no longer asked about. */
async function solve(line, current) {
  while (current()) {
    const { share, done } = await api("explorer/solve", line);
    if (done || !current()) return;
    const bar = el("progress", share ? { value: share } : {});
    $("solving").replaceChildren(share ? "Solving… " : "Getting ready, which the first time takes up to a minute… ", bar);
    $("solving").hidden = false;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

const failure = (error) =>
  el("", { role: "alert" }, el("p", capital(error.message)), el("button", { onclick: enter }, "Try again"));

function draw(line, node) {
  const focused = document.activeElement.id;
  const stale = !showScreen("explorer") && $("spot"); // it stays, dimmed, so that the page does not jump
  const spot = stale || el("", { id: "spot" }, el("section.sheet", note("Working it out…")));
  spot.ariaBusy = true;
  $("progress").textContent = "Explorer";
  describeRules(node.rules);
  $("explorer").replaceChildren(choices(line, node), betting(line, node), spot);
  $("line").firstChild.scrollTop = $("line").firstChild.scrollHeight; // the latest moves
  ($(focused) ?? $("onward-moves")).focus({ preventScroll: true });
}

const select = (title, values, current, text, choose) =>
  values.length > 1 && dropDown(`explore-${title}`, title, values, current, (value) => capital(text(value)), choose);

/** Other rules start a new hand. Another agent keeps the line. */
function choices(line, { rules, presets, possible, policies, agents, turnUp, turnUps }) {
  const own = Object.fromEntries(Object.keys(presets.standard).map((rule) => [rule, rules[rule]]));
  const agent = new Set(agents).size > 1 ? MIXED : agents[0];
  const seated = (name, { players }) => (name === MIXED ? null : Array(players).fill(name));
  const restart = (next, more) => go({ rules: next, agents: seated(agent, next), ...more });
  const rule = (name, title) =>
    select(title, possible[name], rules[name], (value) => label(name, value, rules.boot), (value) => restart({ ...own, [name]: value }));
  const preset = Object.keys(presets).find((name) => JSON.stringify(presets[name]) === JSON.stringify(own)) ?? "other";
  const spaced = (name) => name.replaceAll("_", " ");
  const more = el(
    "details",
    { ontoggle: () => (moreRules = more.open) },
    el("summary", "House rules"),
    el(".fields", Object.entries(RULES).map(([name, title]) => rule(name, title))),
  );
  more.open = moreRules;
  return el(
    "section.sheet",
    { id: "table-choices" },
    el(
      ".fields",
      select("Table", [...new Set([...Object.keys(presets), preset])], preset, spaced, (name) => restart(presets[name])),
      rule("players", "Seats"),
      rule("variant", "Variant"),
      turnUp && select("Turned up", turnUps, `${turnUp[0]}s`, ([rank]) => rank.replace("T", "10"), (card) => restart(own, { turn_up: card })),
      select("Agent", [...new Set([...policies, agent])], agent, String, (name) => go({ ...line, agents: seated(name, own), solved: null })),
    ),
    more,
  );
}

function betting(line, { names, states, agents, seat, pot, past, onward }) {
  const solved = Number.isInteger(line.solved);
  // A solution knows nothing of the moves before its start.
  const back = (moves) => ({
    onclick: () => go({ ...line, moves: line.moves.slice(0, moves), solved: moves < line.solved ? null : line.solved }),
  });
  const steps = past.map(({ seat, text }, place) => el("button", { ...back(place + 1), "--colour": colour(seat) }, text));
  const step = ({ action, paid, loser, written }) => {
    const onclick = () => written && go({ ...line, moves: [...line.moves, written] });
    const detail = loser === null ? (paid ? number(paid) : "free") : `${names[loser]} loses`;
    const attributes = { onclick, "data-action": action, "aria-disabled": !written };
    return el(loser === null ? "button" : "button.outcome", attributes, el("b", capital(action)), el("span", written ? detail : "ends it"), el("small"));
  };
  const seated = new Set(agents).size > 1 ? names.map((name, at) => `${name} (${agents[at]})`).join(", ") : agents[0];
  const ranges = agents[past[line.solved]?.seat ?? seat];
  const about = solved
    ? `A quick solution${line.solved ? ` from move ${line.solved + 1} on, if all have played as ${ranges} until then` : ""}.`
    : `Played as ${seated}.`;
  const onclick = () => go({ ...line, solved: solved ? null : past.length });
  const toggle = el("button", { id: "solve", onclick }, solved ? "Back to the agent" : "Solve from here");
  return el(
    "section.sheet",
    { id: "line" },
    el(".past", el("button", back(0), "The deal"), steps),
    el("p", el("b", { "--colour": colour(seat) }, names[seat]), ` to act, ${states[seat]}, for a pot of ${number(pot)}. Choose a move to go on.`),
    el("", { id: "onward-moves", tabindex: -1 }, onward.map(step)),
    el(".solve", toggle, note(about)),
    el("p.note", { id: "solving", hidden: "" }),
  );
}
