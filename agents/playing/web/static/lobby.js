// Setting up a match.

import { $, api, capital, card, describeRules, dropDown, el, number, showScreen, variantName } from "./dom.js";

const LEVELS = {
  easy: "Beginners, who love to play blind and hate to pack.",
  medium: "Regulars, who pack bad hands but go too far with fair ones.",
  hard: "Our strongest agent, which learnt by self-play. It bluffs.",
};
const ABOUT = {
  easy: "easy: a beginner",
  medium: "medium: a regular",
  hard: "hard: plays as pretrained",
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
const WORDS = { null: "no limit", true: "yes", false: "no", second: "second highest" };

const menu = await api("menu");
// What has been chosen, as for the latest match if there has been one. `stacks` and `dealer` count
// from the person's seat, and null is the usual. No choice ever rewrites another.
const form = menu.chosen.form ?? {
  rules: Object.fromEntries(Object.keys(menu.offered).map((rule) => [rule, menu.rules[rule]])),
  agents: menu.seated,
  opponents: menu.rules.players - 1,
  name: menu.name,
  stacks: menu.stacks,
  dealer: menu.dealer,
};
const { rules, agents } = form;
const askPossible = () => api(`possible/${form.opponents + 1}`, rules);
let possible = await askPossible();

const chosenAgents = (watch) => agents.slice(0, form.opponents + watch);
/** A chosen agent that plays only the game that it solves, which is then the game. */
const solution = (watch) => chosenAgents(watch).find((agent) => Object.hasOwn(menu.tables, agent));

/** The agents that play. A solution's table may have fewer seats than were chosen, or more. */
function lineUp(watch) {
  const [chosen, solved] = [chosenAgents(watch), solution(watch)];
  const seats = solved ? menu.tables[solved].players - !watch : chosen.length;
  while (chosen.length > seats) chosen.splice(chosen.findIndex((_, at) => at !== chosen.indexOf(solved)), 1);
  while (chosen.length < seats) chosen.push(solved);
  return chosen;
}

/** What the server needs to start a match. A watcher's own seat goes to one more agent, the last. */
export function choices(watch) {
  const seated = lineUp(watch);
  const seats = seated.length + !watch;
  const places = Array.from({ length: seats }, (_, seat) => (seat + watch) % seats);
  const stacks = rules.chips && !solution(watch) ? places.map((place) => form.stacks[place] ?? null) : null;
  const dealer = places.includes(form.dealer) ? places.indexOf(form.dealer) : null;
  return { watch, name: form.name, rules, agents: seated, stacks, dealer, form };
}

export const describeChoices = async () => describeRules(menu.tables[solution(false)] ?? (await api("rules", rules)));

/** `saved` is the match that an earlier server played last. */
export function showLobby(saved) {
  showScreen("lobby");
  $("progress").textContent = "";
  drawForm();
  $("last-match").hidden = !saved;
  if (saved) drawSaved(saved);
  $("start").focus({ preventScroll: true });
}

function drawSaved({ file, hand, hands, finished, gain, obstacle }) {
  const standing = gain ? `, with you ${number(Math.abs(gain))} ${gain > 0 ? "up" : "down"}` : "";
  const end = finished ? "It is over" : `It stopped in hand ${number(hand)} of ${number(hands)}`;
  $("became").textContent = `${end}${standing}.${obstacle ? ` ${capital(obstacle)}.` : ""}`;
  $("whereabouts").textContent = `Its hands are in ${file}`;
  $("resume").textContent = finished ? "See how it ended" : "Carry it on";
  $("resume").classList.toggle("primary", !finished);
  $("resume").hidden = Boolean(obstacle);
}

export function label(rule, value, boot = menu.rules.boot) {
  if (rule === "variant") return variantName(value);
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

const select = (title, ...rest) => dropDown(`choose-${title}`, title, ...rest);

const redrawing = (change) => async (value) => {
  change(value);
  drawForm();
  const answer = await askPossible();
  if (JSON.stringify(answer) === JSON.stringify(possible)) return;
  possible = answer;
  drawForm();
};

/** Nothing, if the other choices leave this rule none. */
function control(kind, title, rule) {
  const choose = redrawing((value) => (rules[rule] = value));
  return possible[rule].length > 1 && kind(title, possible[rule], rules[rule], (value) => label(rule, value), choose);
}

function drawForm() {
  const focused = document.activeElement.id;
  const fill = (id, ...nodes) => $(id).replaceChildren(...nodes.flat().filter(Boolean));
  const { opponents } = form;
  const level = menu.levels.find((each) => chosenAgents(false).every((agent) => agent === each));
  const counts = possible.players.map((players) => players - 1);
  fill(
    "basics",
    pills("Difficulty", menu.levels, level, String, redrawing((each) => agents.fill(each))),
    el("p.note", LEVELS[level] ?? "The opponents are those under Who plays."),
    pills("Opponents", counts, opponents, String, redrawing((count) => (form.opponents = count))),
    control(pills, "Chips", "chips"),
    control(pills, "Hands", "hands"),
    control(pills, "Variant", "variant"),
    el("p.note", capital(menu.variants[rules.variant] || "the usual ranking") + "."),
  );
  const own = el("input", { id: "name", value: form.name, maxlength: 24, oninput: () => (form.name = own.value) });
  fill(
    "seating",
    el("label", el("span", "Your name"), own),
    chosenAgents(true).map((agent, place) => {
      const title = place < opponents ? `Opponent ${place + 1}` : "In your seat, if you watch";
      const about = (each) => (Object.hasOwn(ABOUT, each) ? ABOUT[each] : each);
      return select(title, menu.agents, agent, about, redrawing((each) => (agents[place] = each)));
    }),
  );
  const places = [...Array(lineUp(false).length + 1).keys()];
  const who = (place) => (place === null ? "The last opponent" : place ? `Opponent ${place}` : "You");
  const dealer = places.includes(form.dealer) ? form.dealer : null;
  fill(
    "stacks",
    select("First dealer", [null, ...places], dealer, who, (place) => (form.dealer = place)),
    rules.chips && !solution(false) && places.map(stack),
  );
  fill("house-rules", Object.entries(HOUSE_RULES).map(([rule, title]) => control(select, title, rule)));
  drawOwnTable();
  $(focused)?.focus({ preventScroll: true });
}

function stack(place) {
  const limits = { type: "number", min: place ? 0 : 1, placeholder: rules.chips, value: form.stacks[place] ?? "" };
  const oninput = () => (form.stacks[place] = input.value === "" ? null : Number(input.value));
  const input = el("input", { id: `stack-${place}`, ...limits, oninput });
  return el("label", el("span", place ? `Opponent ${place}'s chips` : "Your chips"), input);
}

/** Say what table a solution brings, and grey out the choices that have to wait. */
function drawOwnTable() {
  const solved = solution(true);
  $("own-table").hidden = !solved;
  if (!solved) return;
  const { players, chips, text } = menu.tables[solved];
  const stacks = chips ? `${number(chips)} chips each` : "unlimited chips";
  const when = solution(false) ? "" : "If you watch: ";
  $("own-table").textContent =
    `${when}${solved} plays only the game that it solves: ${players} players; ${stacks}; ${text[0]} ` +
    "Your other choices are kept for other opponents.";
  if (!solution(false)) return;
  const waiting = ["Opponents", "Chips", "Variant", ...(chips ? ["Hands"] : [])].map((name) => `[name=${name}]`);
  for (const node of $("setup").querySelectorAll([...waiting, "#house-rules select"].join())) node.disabled = true;
}

$("fan").append(el(".cards", ["Ah", "As", "Ad"].map(card)));
