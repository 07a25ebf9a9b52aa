// The coach's panel: a hint, a hand's review, and a match's costliest decisions.

import { MEANING, chips, doubt, exploring, margin, note, percent, values } from "./advice.js";
import { $, api, capital, card, el, number, signed } from "./dom.js";

const COSTLIEST = 6;
const RETRY_MS = 1000;

let question = new AbortController(); // the latest: an answer to any other comes too late
let subject = null;
let prepared = Promise.resolve();
let turn = null;

const fill = (id, title, ...content) => $(id).replaceChildren(el("h2", title), ...content.flat().filter(Boolean));
const show = (...content) => fill("coach", ...content);
const toCoach = () => $("coach").scrollIntoView({ behavior: "smooth" });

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
  $("why")?.remove();
  for (const label of document.querySelectorAll(".move .value")) label.textContent = "";
  const offer = "Ask for a hint on your turn. Each hand is reviewed when it ends.";
  show("Coach", note(cardsOpen ? "All cards are open. To see a review, step through the history from one seat." : offer));
}

/** A review, or null once the table has moved on. It asks twice, and then whenever the person says to. */
async function insist(path, signal, waiting, tell) {
  for (let failures = 0; !signal.aborted; failures++) {
    tell(note(waiting));
    try {
      return await api(path, null, signal);
    } catch (error) {
      if (signal.aborted) break;
      await new Promise((onclick) => {
        if (!failures) return setTimeout(onclick, RETRY_MS);
        tell(note(`The review failed: ${error.message}`), el("button", { onclick }, "Try again"));
      });
    }
  }
  return null;
}

/** Why sound play does what it does, what these rivals allow besides, and the figures. */
function reasons(advice, boot) {
  const { reason, rivals, exploit } = advice.told;
  return el(
    ".advice",
    note(`${reason} ${rivals}`),
    exploit && el("p.exploit", exploit),
    values(advice, boot),
    doubt(advice),
    el("a.button", { href: exploring(advice.line) }, "Explore with every hand"),
  );
}

/** Have this turn weighed while the person thinks, so that its hint and its review need no wait. */
export function prepare({ version }) {
  turn = version;
  const ask = () => turn === version && api(`hint?version=${version}`);
  prepared = prepared.then(ask).catch(() => {}); // whoever asks for the hint will hear of a fault
}

/** Put on each move's button how often sound play makes it, and return the gist. */
export async function hint({ version, table }) {
  const signal = newQuestion();
  show("Hint", note("Working it out…"));
  const advice = await api(`hint?version=${version}`, null, signal).catch((error) => {
    if (!signal.aborted) show("Hint", note(capital(error.message)));
  });
  if (!advice) return;
  for (const [move, share] of Object.entries(advice.probabilities)) {
    const label = $(move).querySelector(".value");
    label.textContent = percent(share);
    label.classList.toggle("best", advice.sound.includes(move));
  }
  const body = el(".decision", el("b", advice.told.sound), reasons(advice, table.rules.boot));
  show("Hint", body, note(`${MEANING} ${advice.assumes}`));
  $("why")?.remove();
  $("hint").after(el("button.narrow-only", { id: "why", onclick: toCoach }, "Why ↓"));
  return advice.told.sound;
}

function judgement(made, boot) {
  const gain = chips(made.gain, boot);
  const amount = `${number(Math.abs(gain))}${margin(made.gain_error, boot)}`;
  const bluff = made.bluffs.includes(made.played);
  if (made.sound.includes(made.played)) return el("span.gain", bluff ? "✓ a sound bluff" : "✓ sound");
  if (made.mistake) return el("span.loss", `${bluff ? "a bluff that " : ""}cost ${amount}`);
  const kind = bluff ? "a bluff" : "unusual";
  if (gain > 0 && made.gain > made.gain_error) return el("span.works", `${kind}, and worth ${amount} more against these rivals`);
  return el("span.works", `${kind}, but no clear mistake (${signed(gain)}${margin(made.gain_error, boot)})`);
}

/** A move that was made or, with no `played`, the one at which a history stops. */
function decision(made, { rules }, visit, place = "Pot") {
  const held = made.cards ?? Array(rules.cards).fill(null);
  const title = made.played ? [el("b", `${capital(made.played)}: `), judgement(made, rules.boot)] : el("b", "Your turn");
  const facts = note(`${place} ${number(chips(made.pot, rules.boot))}`);
  const button = visit && el("button", { onclick: () => visit(made) }, "View");
  const why = el("details", el("summary", made.told.sound), reasons(made, rules.boot));
  why.open = !made.played || made.mistake || made.played === made.exploit;
  return el(
    "li.decision",
    { "data-move": made.move },
    el(".heading", el(".cards", held.map(card)), el("", el("", title), facts), button),
    why,
  );
}

/** What the result is made of. The figures add up as they are shown. */
function parts({ result, par, play, play_error, luck_error, decisions }, boot) {
  const shown = (boots) => chips(boots, boot) / boot;
  const amount = (boots) => signed(chips(boots, boot));
  const mistakes = decisions.reduce((sum, made) => sum + (made.mistake ? shown(made.gain) : 0), 0);
  const others = shown(play) - mistakes;
  const split = mistakes && chips(others, boot) ? `: mistakes ${amount(mistakes)}, the rest ${amount(others)}` : "";
  const row = (name, boots, error, meaning) => [
    el("span", name),
    el("b", amount(boots), el("small", margin(error, boot))),
    note(meaning),
  ];
  return el(
    ".parts",
    row("Result", result, 0, "the sum of these three"),
    row("Par", par, 0, "what sound play expects from your seat"),
    row("Play", play, play_error, `what leaving sound play gained or cost you${split}`),
    row("Luck", result - shown(par) - shown(play), luck_error, "the cards, and your rivals' choices"),
  );
}

const worstFirst = (decisions) => decisions.filter((made) => made.mistake).sort((a, b) => a.gain - b.gain);

/** Review a hand. `visit(decision)`, if given, goes to that moment. */
export async function review(path, table, visit) {
  if (subject === path) return;
  subject = path;
  const glance = (...gist) => $("glance").replaceChildren(...gist, el("button.narrow-only", { onclick: toCoach }, "Review ↓"));
  const found = await insist(path, newQuestion(), "Working it out…", (told, retry) => {
    show("Review", told, retry);
    if (retry) glance(el("b.loss", "The review failed"));
  });
  if (!found) return;
  const { boot } = table.rules;
  const { decisions, pending, hands, assumes, unrecorded } = found;
  const listed = [...decisions, pending].filter(Boolean);
  const idle = unrecorded.length ? "" : "There was no decision to make in this hand.";
  show(
    "Review",
    hands.length > 0 && !unrecorded.length && parts(found, boot),
    el("ol", listed.map((made) => decision(made, table, visit))),
    unrecorded.length > 0 && note("The history leaves out your cards, so only your blind moves are valued."),
    note(listed.length ? `${MEANING} ${assumes}` : idle),
  );
  const [worst] = worstFirst(decisions);
  if (!worst) return glance(el("b.gain", decisions.length ? "No clear mistake" : ""));
  glance(el("b.loss", `${capital(worst.played)} cost ${number(-chips(worst.gain, boot))}: ${worst.sound[0]} is sound`));
}

/** Light up the decision that faces the seat, or was just made, after so many moves. */
export function mark(moves) {
  const made = [...$("coach").querySelectorAll("li.decision")];
  const at = (move) => made.find((item) => Number(item.dataset.move) === move);
  const current = at(moves) ?? at(moves - 1);
  for (const item of made) item.classList.toggle("current", item === current);
  if (current) $("coach").scrollTop = moves ? current.offsetTop : 0; // the result, before any move
}

export async function costliest(hands, table, open) {
  const signal = newQuestion();
  const tell = (...content) => fill("costliest", "Your costliest decisions", ...content);
  const reviews = [];
  for (let hand = 1; hand <= hands; hand++) {
    reviews.push(await insist(`review/${hand}`, signal, `Reviewing hand ${hand} of ${hands}…`, tell));
    if (signal.aborted) return;
  }
  const all = (key) => reviews.flatMap((each) => each[key]);
  const whole = { decisions: all("decisions") };
  for (const key of ["result", "par", "play"]) whole[key] = all(key).reduce((sum, each) => sum + each, 0);
  for (const key of ["play_error", "luck_error"]) whole[key] = Math.hypot(...all(key));
  const mistakes = worstFirst(whole.decisions);
  const visit = ({ hand, move }) => open({ hand, move });
  const shown = mistakes.length > COSTLIEST ? `, of which these ${COSTLIEST} cost most` : "";
  tell(
    parts(whole, table.rules.boot),
    el("p", `Clear mistakes: ${mistakes.length} of ${whole.decisions.length} decisions${shown}.`),
    el("ol", mistakes.slice(0, COSTLIEST).map((made) => decision(made, table, visit, `Hand ${made.hand}, pot`))),
    note(`${MEANING} ${reviews[0]?.assumes ?? ""}`),
  );
}
