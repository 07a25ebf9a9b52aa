// Stepping through a history. The address holds the place: #history/KEY/SEAT/HAND/MOVE.

import * as coach from "./coach.js";
import { $, api, el, showScreen } from "./dom.js";
import { draw, layOut, tell } from "./table.js";

let place, loaded, source;

export const address = ({ key, seat, hand, move }) => `#history/${key}/${seat}/${hand}/${move}`;

/** Send a history to the server, and go to a place in it. */
export async function open(file, at = {}) {
  const { key } = await api("histories", file);
  location.hash = address({ key, seat: 0, hand: 1, move: 0, ...at });
}

export async function openLastMatch(at) {
  await open(await (await fetch("/api/history")).blob(), at);
}

export async function enter() {
  const hash = location.hash;
  const [, key, seat, hand, move] = hash.split("/");
  const path = `histories/${encodeURIComponent(key)}/${Number(hand)}`;
  const query = seat === "all" ? "" : `?seat=${Number(seat)}`;
  const fresh = source !== path + query || document.body.dataset.screen !== "replay";
  if (fresh) {
    const answer = await api(path + query);
    if (location.hash !== hash) return;
    [loaded, source] = [answer, path + query];
  }
  const { table, frames, hands } = loaded;
  place = { key, seat, hand: Number(hand), move: Math.min(Number(move) || 0, frames.length - 1) };
  if (showScreen("replay")) $("move-after").focus({ preventScroll: true });
  const frame = frames[place.move];
  layOut(table);
  draw(frame);
  tell(frames.slice(0, place.move + 1));
  $("caption").textContent = frame.result?.text ?? frame.text;
  $("hand-before").ariaDisabled = place.hand === 1;
  $("hand-after").ariaDisabled = place.hand === hands;
  if (!fresh) return coach.mark(place.move);
  $("viewpoint").replaceChildren(
    ...table.players.map(({ name }, value) => el("option", { value }, `Seat: ${name}`)),
    el("option", { value: "all" }, "All cards open"),
  );
  $("viewpoint").value = seat;
  coach.rest(true);
  if (seat === "all") return;
  await coach.review(`${path}/review${query}`, table, ({ move }) => go({ move }));
  coach.mark(place.move);
}

function go(change) {
  const next = { ...place, ...change };
  if (next.hand >= 1 && next.hand <= loaded.hands) location.replace(address(next));
}

const LAST = 1e6;
$("move-after").onclick = () =>
  go(place.move < loaded.frames.length - 1 ? { move: ++place.move } : { hand: place.hand + 1, move: 0 });
$("move-before").onclick = () =>
  go(place.move ? { move: --place.move } : { hand: place.hand - 1, move: LAST });
$("hand-after").onclick = () => go({ hand: place.hand + 1, move: 0 });
$("hand-before").onclick = () => go({ hand: place.hand - 1, move: 0 });
$("viewpoint").onchange = () => go({ seat: $("viewpoint").value });
