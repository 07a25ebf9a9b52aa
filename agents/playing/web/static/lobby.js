// Setting up a match.

import { $, api, capital, card, describeRules, el, number, showScreen } from "./dom.js";

const ABOUT = {
  mix: "a lively mix",
  pretrained: "pretrained: learnt by self-play",
  nash: "nash: the two-player solution",
  adaptive: "adaptive: learns your habits",
  textbook: "textbook: plays by the guides",
  odds: "odds: weighs the pot odds",
  tight: "tight: waits for a pair",
  caller: "caller: never packs",
  raiser: "raiser: always raises",
  blind: "blind: hates to look",
};
export const HOUSE_RULES = {
  pot_limit: "Pot limit",
  stake_limit: "Stake limit",
  blind_limit: "Blind bets each",
  a23: "A-2-3 as a sequence",
  tie: "A tie at a show",
  seen_can_show_blind: "Seen may show blind",
  suits_break_ties: "Suits break ties",
};
const WORDS = { null: "no limit", true: "yes", false: "no", second: "second highest", ak47: "AK47" };

const menu = await api("menu");
const { chosen } = menu; // for the latest match, if there has been one
const first = { ...menu.rules, ...chosen.rules };
const rules = Object.fromEntries(Object.keys(menu.offered).map((rule) => [rule, first[rule]]));
const agents = Object.assign([...menu.seated], chosen.agents);
let opponents = chosen.agents ? chosen.agents.length - Boolean(chosen.watch) : first.players - 1;
let name = chosen.name ?? menu.name;
// Both start from the person's seat. Null is the usual.
const start = chosen.start ?? { stacks: menu.stacks, dealer: menu.dealer };

/** What the server needs to start a match. A watcher's own seat goes to one more agent, the last. */
export function choices(watch) {
  const places = Array.from({ length: opponents + 1 }, (_, seat) => (seat + watch) % (opponents + 1));
  const stacks = rules.chips && places.map((place) => start.stacks[place] ?? null);
  const dealer = places.includes(start.dealer) ? places.indexOf(start.dealer) : null;
  return { watch, name, rules, agents: agents.slice(0, opponents + watch), stacks, dealer, start };
}

export const describeChoices = async () => describeRules(await api("rules", rules));

export function showLobby() {
  showScreen("lobby");
  $("progress").textContent = "";
  drawForm();
  $("start").focus();
}

export function label(rule, value, boot = menu.rules.boot) {
  if (typeof value !== "number") return WORDS[value] ?? value.replaceAll("_", " ");
  return number(["pot_limit", "stake_limit"].includes(rule) ? value * boot : value);
}

function pills(title, values, current, text, choose) {
  const options = values.map((value) => {
    const onchange = () => choose(value);
    const input = el("input", { type: "radio", name: title, id: `${title}-${value}`, onchange });
    input.checked = value === current;
    return el("label", input, el("span", capital(text(value))));
  });
  return el(".choice", { role: "radiogroup", "aria-label": title }, el("span", title), el(".pills", options));
}

function select(title, values, current, text, choose) {
  const options = values.map((value) => el("option", text(value)));
  const node = el("select", { id: `choose-${title}` }, options);
  node.selectedIndex = values.indexOf(current);
  node.onchange = () => choose(values[node.selectedIndex]);
  return el("label", el("span", title), node);
}

function drawForm() {
  const focused = document.activeElement.id;
  const redrawing = (change) => (value) => {
    change(value);
    drawForm();
  };
  const control = (kind, title, rule, values = menu.offered[rule]) =>
    kind(title, values, rules[rule], (value) => label(rule, value), redrawing((value) => (rules[rule] = value)));
  const stacks = menu.offered.chips.filter((chips) => chips || !rules.chips);
  $("basics").replaceChildren(
    pills("Opponents", [1, 2, 3, 4, 5, 6], opponents, String, redrawing((count) => (opponents = count))),
    control(pills, "Chips", "chips", stacks),
    control(pills, "Hands", "hands"),
    control(pills, "Variant", "variant"),
    el("p.note", capital(menu.variants[rules.variant] || "the usual ranking") + "."),
  );
  const own = el("input", { value: name, maxlength: 24, oninput: () => (name = own.value) });
  $("seating").replaceChildren(
    el("label", el("span", "Your name"), own),
    ...agents.slice(0, opponents + 1).map((agent, place) => {
      const title = place < opponents ? `Opponent ${place + 1}` : "In your seat, if you watch";
      const about = (each) => (Object.hasOwn(ABOUT, each) ? ABOUT[each] : each);
      return select(title, menu.agents, agent, about, redrawing((each) => seat(place, each)));
    }),
  );
  const places = [...Array(opponents + 1).keys()];
  const who = (place) => (place === null ? "The last opponent" : place ? `Opponent ${place}` : "You");
  const dealer = places.includes(start.dealer) ? start.dealer : null;
  $("stacks").replaceChildren(
    select("First dealer", [null, ...places], dealer, who, (place) => (start.dealer = place)),
    ...(rules.chips ? places.map(stack) : []),
  );
  $("house-rules").replaceChildren(
    ...Object.entries(HOUSE_RULES).map(([rule, title]) => control(select, title, rule)),
  );
  $(focused)?.focus();
}

function stack(place) {
  const limits = { type: "number", min: 0, placeholder: rules.chips, value: start.stacks[place] ?? "" };
  const oninput = () => (start.stacks[place] = input.value === "" ? null : Number(input.value));
  const input = el("input", { id: `stack-${place}`, ...limits, oninput });
  return el("label", el("span", place ? `Opponent ${place}'s chips` : "Your chips"), input);
}

function seat(place, agent) {
  agents[place] = agent;
  if (agent !== "nash") return;
  // It can play only the game that it solves.
  for (const rule in rules) if (rule !== "hands") rules[rule] = menu.nashRules[rule];
  if (place > 1) agents[0] = agent;
  opponents = 1;
}

$("fan").append(el(".cards", ["Ah", "As", "Ad"].map(card)));
