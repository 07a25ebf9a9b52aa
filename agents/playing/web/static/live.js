// The match that is on: the server's state, shown at a pace that a person can follow.

import * as coach from "./coach.js";
import { $, UNREACHABLE, api, capital, el, notify, number, showScreen, showWork } from "./dom.js";
import { showLobby } from "./lobby.js";
import { showSummary } from "./summary.js";
import { actOut, draw, layOut, tell } from "./table.js";

const KEYS = { pack: "p", look: "l", chaal: "c", raise: "r", sideshow: "d", show: "s" };
const ANSWERS = { refuse: "f", accept: "a" };
const POLL_MS = 1500; // for what another tab has done
const RESULT_MS = 1500; // after a skip, for which the next hand cannot be dealt

let state = null;
let shown = 0; // the number of the latest frame that has been shown
let busy = false; // a request is out, or frames are being acted out
let skipping = false;
let looking = false; // the person has asked to look, and waits for the move that is being shown
let leaving = false;
let skipped = false; // to the result that is on the table, a moment ago
let active = false;
let remark = ""; // what the prompt says while no move is pointed at
let wake = () => {};

const beat = () => (skipping || leaving || !active || document.hidden ? 0 : Number($("pace").value));
const watching = () => state.table?.seat === null;
const wait = (ms) =>
  new Promise((resolve) => {
    wake = resolve;
    setTimeout(resolve, ms);
  });
// A pause belongs to one match, and outlasts a reload.
const paused = () => localStorage.getItem("paused") === String(state.match);
const held = () => active && !skipping && !leaving && (paused() || document.querySelector("dialog[open]"));

async function pause(beats) {
  if (beat()) await wait(beats * beat());
}

/** Take up the match where it stands, as after a reload. */
export async function enter() {
  active = true;
  state = await api("state");
  showWork(state.warming);
  shown = state.frames?.at(-1).number;
  if (state.phase === "lobby") return showLobby(state.saved);
  if (state.phase === "over") return showSummary(state);
  await exclusively(catchUp);
}

export function exit() {
  active = false;
  showWork(false);
  wake();
}

/** Ask the server for a change, and show what comes of it. */
export function send(wish) {
  return exclusively(async () => {
    await ask(wish);
    if (wish.do === "resume") shown = state.frames?.at(-1).number;
    await catchUp();
  });
}

async function ask(wish) {
  state = await api("state", { ...wish, version: state.version, slowly: beat() > 0 });
  notify(state.problem);
}

async function exclusively(work) {
  if (busy) return;
  busy = true;
  $("controls").dataset.phase = "waiting";
  try {
    await work();
  } finally {
    skipped = skipping;
    busy = skipping = looking = false;
    if (active && state.table && document.body.dataset.screen === "live") offer();
  }
}

async function catchUp() {
  if (state.phase === "lobby") return location.reload(); // another server, with its own flags
  showScreen("live");
  layOut(state.table);
  $("controls").classList.toggle("watching", watching());
  $("pause").hidden = !watching();
  labelPause();
  while (active && state.frames) {
    const { frames } = state;
    const seen = frames.filter((frame) => frame.number <= shown);
    if (seen.length) draw(seen.at(-1));
    tell(seen);
    coach.rest(watching());
    for (const frame of frames.slice(seen.length)) {
      if (!active) return;
      withhold(frame.text);
      if (!frame.result) tell([...seen, frame]);
      await actOut(frame, beat(), pause);
      seen.push(frame);
      shown = frame.number;
    }
    tell(frames);
    // Play stops only between moves, so that the server is never ahead of what has been shown.
    if (state.phase === "waiting") withhold(frames.at(-1).text);
    while (state.phase === "waiting" && held()) await wait(100);
    const looks = looking && state.mayLook;
    looking = false;
    if (!active || leaving || (!looks && state.phase !== "waiting")) break;
    await ask({ do: looks ? "look" : "continue" });
  }
  if (state.phase === "lobby") location.reload();
  if (state.phase === "over" && !state.frames.at(-1).result) showSummary(state);
}

const buttons = Object.entries({ ...KEYS, ...ANSWERS }).map(([move, key]) => {
  const explain = () => {
    if (busy || !state.moves) return;
    const { legal, why } = state.moves[move];
    $("prompt").textContent = legal ? `${capital(move)}: ${why}.` : `No ${move} now: ${why}.`;
  };
  const button = el(
    "button.move",
    { id: move, "data-key": key, onpointermove: explain, onfocus: explain },
    el("b", capital(move)),
    el("span.price"),
    el("span.effect"),
    el("span.value"),
  );
  button.onpointerleave = () => !busy && state.moves && ($("prompt").textContent = remark);
  button.onclick = () => {
    if (busy) return move === "look" && lookNow();
    return state.moves?.[move].legal ? send({ do: "move", move }) : explain();
  };
  return button;
});
$("moves").append(...buttons);

function turnText() {
  const { move, seats, toAct } = state.frames.at(-1);
  if (state.moves.accept.legal) return `${state.table.players[move.seat].name} asks you for a sideshow.`;
  return seats[toAct].state === "blind" ? "Your turn. Look, or bet blind at half price." : "Your turn.";
}

/** While moves are acted out, the only choices are to skip and to look. */
function withhold(text) {
  $("prompt").textContent = text;
  $("hint").hidden = $("onward").hidden = true;
  $("skip").hidden = $("moves").hidden = false;
  for (const button of buttons) {
    button.setAttribute("aria-disabled", !(button.id === "look" && state.mayLook));
    button.hidden = button.id in ANSWERS;
    for (const label of button.querySelectorAll(".price, .effect")) label.textContent = "";
  }
}

function offer() {
  const { moves, phase } = state;
  const { result, hand } = state.frames.at(-1);
  $("controls").dataset.phase = phase;
  $("skip").hidden = true;
  $("hint").hidden = $("moves").hidden = !moves;
  $("onward").hidden = !result;
  if (moves) {
    $("prompt").textContent = remark = turnText();
    $("hint").ariaDisabled = false;
    coach.prepare(state);
    for (const button of buttons) {
      const { legal, price, allIn, forcesShow, why } = moves[button.id];
      button.hidden = button.id in ANSWERS !== moves.accept.legal;
      button.title = capital(why);
      button.setAttribute("aria-disabled", !legal);
      const cost = price ? `${allIn ? "all-in " : ""}${number(price)}` : "free";
      button.querySelector(".price").textContent = cost;
      button.querySelector(".effect").textContent = forcesShow ? "forces show" : "";
    }
  } else if (result) {
    $("prompt").textContent = result.text;
    $("next").textContent = phase === "over" ? "See the standings" : "Next hand";
    // The key and the tap that skip also deal, so one too many would take the result away unseen.
    $("next").ariaDisabled = skipped;
    if (skipped) setTimeout(() => ($("next").ariaDisabled = false), RESULT_MS);
    if (!document.querySelector("dialog[open]")) $("next").focus({ preventScroll: true });
    if (watching()) dealSoon();
    else coach.review(`review/${hand}`, state.table);
  }
}

/** Agents who play each other go on by themselves, unless the watcher has paused them. */
function dealSoon() {
  const { version, phase } = state;
  const timer = setInterval(() => {
    if (!active || state.version !== version || phase !== "between") clearInterval(timer);
    else if (!held() && !document.hidden) send({ do: "deal" });
  }, 400 + 2.5 * beat());
}

function labelPause() {
  $("pause").textContent = paused() ? "Play on" : "Pause";
}

function skip() {
  skipping = true;
  wake();
}

function lookNow() {
  if (!state.mayLook) return;
  looking = true;
  wake();
}

$("skip").onclick = skip;
$("stage").onclick = ({ target, detail }) => {
  if (active && state.mayLook && target.closest(".own .cards")) $("look").click();
  else if (busy && detail < 2) skip();
};
$("pause").onclick = () => {
  localStorage.setItem("paused", paused() ? "" : state.match);
  labelPause();
};
addEventListener("storage", () => state && labelPause());
$("hint").onclick = async () => {
  if (busy || $("hint").ariaDisabled === "true") return;
  $("hint").ariaDisabled = true;
  const { version } = state;
  $("prompt").textContent = remark = "Working out a hint…";
  const gist = await coach.hint(state);
  if (busy || state.version !== version) return;
  $("prompt").textContent = remark = gist || turnText();
  $("hint").ariaDisabled = Boolean(gist);
};
$("next").onclick = () => {
  if ($("next").ariaDisabled === "true") return;
  return state.phase === "over" ? showSummary(state) : send({ do: "deal" });
};
$("leave").onclick = () => (state.phase === "over" ? showSummary(state) : $("leaving").showModal());
$("really-leave").onclick = async () => {
  leaving = true;
  while (busy) {
    wake();
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  leaving = false;
  if (state.phase !== "over") await send({ do: "leave" });
  if (state.phase === "over") showSummary(state);
};
$("pace").value = localStorage.getItem("pace") ?? $("pace").value;
$("pace").onchange = () => localStorage.setItem("pace", $("pace").value);

setInterval(async () => {
  if (!active || !state || document.hidden) return;
  const known = state.version;
  const latest = await api(`state?known=${known}`);
  showWork(latest.warming);
  if ($("notice").textContent === capital(UNREACHABLE)) notify(null);
  if (!active || busy || state.version !== known) return;
  if (latest.version !== known) state = latest;
  else if (state.phase !== "waiting") return; // or else a request has failed, and play goes on
  await exclusively(catchUp);
}, POLL_MS);
