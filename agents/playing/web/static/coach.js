// The coach's panel: a hint, a hand's review, and a match's costliest decisions.
// The server counts in boots. The page shows chips, like the rest of the table.

import { $, api, capital, card, el, number, signed } from "./dom.js";

const MEANING = "A move's value is the chips it wins on average from here on. Packing is 0.";
const COSTLIEST = 6;

let question = new AbortController(); // the latest: an answer to any other comes too late
let subject = null;
let prepared = Promise.resolve();
let turn = null;

const chips = (boots, boot) => Math.round(boots * boot * (boot < 10 ? 10 : 1)) / (boot < 10 ? 10 : 1);
const margin = (boots, boot) => (chips(boots, boot) ? ` ±${number(chips(boots, boot))}` : "");
const bestHand = (advice) => `${Math.round(100 * advice.best_hand)}% to hold the best hand`;
const note = (text) => el("p.note", text);

function show(title, ...content) {
  $("coach").replaceChildren(el("h2", title), ...content.flat().filter(Boolean));
}

function newQuestion() {
  question.abort();
  question = new AbortController();
  return question.signal;
}

/** Clear the panel, and forget any question that is still open. */
export function rest(cardsOpen) {
  newQuestion();
  subject = null;
  $("glance").replaceChildren();
  for (const label of document.querySelectorAll(".move .value")) label.textContent = "";
  const offer = "Ask for a hint on your turn. Each hand is reviewed when it ends.";
  show("Coach", note(cardsOpen ? "All cards are open. To see a review, step through the history from one seat." : offer));
}

/** The server's answer, or null if the table has moved on or there is none. */
async function consult(title, path) {
  const signal = newQuestion();
  show(title, note("Working it out…"));
  try {
    return await api(path, null, signal);
  } catch (error) {
    if (!signal.aborted) show(title, note(capital(error.message)));
    return null;
  }
}

/** A bar for each legal move, from zero to its value. */
function values(advice, boot) {
  const all = Object.values(advice.values);
  const low = Math.min(0, ...all);
  const span = Math.max(0, ...all) - low || 1;
  const rows = Object.entries(advice.values).flatMap(([move, value]) => {
    const cell = move === advice.played ? "span.played" : "span";
    const bar = {
      "--start": `${(98 * (Math.min(value, 0) - low)) / span}%`,
      "--length": `${(98 * Math.abs(value)) / span}%`,
    };
    return [
      el(cell, capital(move)),
      el(move === advice.best ? "span.bar.best" : "span.bar", el("i", bar)),
      el(cell, signed(chips(value, boot)), el("small", margin(advice.errors[move], boot))),
    ];
  });
  return el(".values", rows);
}

const doubt = ({ unexplained }) =>
  unexplained.length > 0 && note("A rival made a move that its agent never would, so trust this less.");

/** Have this turn weighed while the person thinks, so that its hint and its review need no wait. */
export function prepare({ version }) {
  turn = version;
  const ask = () => turn === version && api(`hint?version=${version}`);
  prepared = prepared.then(ask).catch(() => {}); // whoever asks for the hint will hear of a fault
}

/** Put each move's value on its button, and return the gist. */
export async function hint({ version, table }) {
  const advice = await consult("Hint", `hint?version=${version}`);
  if (!advice) return;
  const { boot } = table.rules;
  const level = Object.keys(advice.values).filter(
    (move) => move === advice.best || advice.costs[move] <= advice.cost_errors[move],
  );
  const verdict = `${capital(level.join(" or "))} ${level.length > 1 ? "(too close to tell)" : "is best"}`;
  for (const [move, value] of Object.entries(advice.values)) {
    const label = $(move).querySelector(".value");
    label.textContent = signed(chips(value, boot));
    label.classList.toggle("best", level.includes(move));
  }
  const heading = el(".heading", el("", el("b", verdict), note(bestHand(advice))));
  show("Hint", el(".decision", heading, values(advice, boot), doubt(advice)), note(`${MEANING} ${advice.assumes}`));
  return `${verdict}. ${bestHand(advice)}.`;
}

function judgement({ played, best, mistake, cost, cost_error }, boot) {
  if (mistake) return el("span.loss", `cost ${number(chips(cost, boot))}${margin(cost_error, boot)}`);
  return el("span.gain", played === best ? "✓ best" : "✓ fine");
}

function decision(made, { rules }, visit, place = "Pot") {
  const held = made.cards ?? Array(rules.cards).fill(null);
  const title = el("", el("b", `${capital(made.played)} `), judgement(made, rules.boot));
  const facts = note(`${place} ${number(chips(made.pot, rules.boot))}, ${bestHand(made)}`);
  const button = visit && el("button", { onclick: () => visit(made) }, "View");
  return el(
    "li.decision",
    { "data-move": made.move },
    el(".heading", el(".cards", held.map(card)), el("", title, facts), button),
    values(made, rules.boot),
    doubt(made),
  );
}

function luck({ result, expected, luck, luck_error }, boot) {
  const [net, play, chance] = [result, expected, luck].map((boots) => signed(chips(boots, boot)));
  const error = margin(luck_error, boot);
  const figure = (name, ...value) => el("", note(name), el("b", ...value));
  return el(
    ".luck",
    figure("Result", net),
    "=",
    figure("Play", play, el("small", error)),
    "+",
    figure("Luck", chance, el("small", error)),
  );
}

/** Review a hand. `visit(decision)`, if given, goes to that moment. */
export async function review(path, table, visit) {
  if (subject === path) return;
  subject = path;
  const found = await consult("Review", path);
  if (!found) return;
  const { boot } = table.rules;
  const { decisions, hands, assumes, unrecorded } = found;
  const idle = unrecorded.length ? "" : "There was no decision to make in this hand.";
  show(
    "Review",
    hands.length > 0 && !unrecorded.length && luck(found, boot),
    el("ol", decisions.map((made) => decision(made, table, visit))),
    unrecorded.length > 0 && note("The history leaves out this seat's cards, so only blind moves are valued."),
    note(decisions.length ? `${MEANING} ${assumes}` : idle),
  );
  const [worst] = decisions.filter((made) => made.mistake).sort((a, b) => b.cost - a.cost);
  const gist = worst
    ? el("b.loss", `${capital(worst.played)} cost ${number(chips(worst.cost, boot))}: ${worst.best} was better`)
    : el("b.gain", decisions.length ? "No clear mistake" : "");
  const onclick = () => $("coach").scrollIntoView({ behavior: "smooth" });
  $("glance").replaceChildren(gist, el("button.narrow-only", { onclick }, "Review ↓"));
}

/** Light up the decision that faces the seat, or was just made, after so many moves. */
export function mark(moves) {
  const made = [...$("coach").querySelectorAll("li.decision")];
  const at = (move) => made.find((item) => Number(item.dataset.move) === move);
  const current = at(moves) ?? at(moves - 1);
  for (const item of made) item.classList.toggle("current", item === current);
  if (current) $("coach").scrollTop = current === made[0] ? 0 : current.offsetTop - 60;
}

export async function costliest(hands, table, open) {
  const signal = newQuestion();
  const title = el("h2", "Your costliest decisions");
  const reviews = [];
  for (let hand = 1; hand <= hands; hand++) {
    $("costliest").replaceChildren(title, note(`Reviewing hand ${hand} of ${hands}…`));
    reviews.push(await api(`review/${hand}`));
    if (signal.aborted) return;
  }
  const sum = (figure) => reviews.reduce((total, each) => total + figure(each), 0);
  const whole = Object.fromEntries(["result", "expected", "luck"].map((key) => [key, sum((each) => each[key])]));
  whole.luck_error = Math.sqrt(sum((each) => each.luck_error ** 2));
  const decisions = reviews.flatMap((each) => each.decisions);
  const mistakes = decisions.filter((made) => made.mistake).sort((a, b) => b.cost - a.cost);
  const visit = ({ hand, move }) => open({ hand, move });
  const worst = mistakes.slice(0, COSTLIEST).map((made) => decision(made, table, visit, `Hand ${made.hand}, pot`));
  $("costliest").replaceChildren(
    title,
    luck(whole, table.rules.boot),
    note(`Clear mistakes: ${mistakes.length} of ${decisions.length} decisions. ${MEANING} ${reviews[0]?.assumes ?? ""}`),
    el("ol", worst),
  );
}
