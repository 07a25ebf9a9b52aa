// Advice as elements, for the coach and the explorer. The server counts in boots, and the page in chips.

import { capital, el, number, signed } from "./dom.js";

export const MEANING =
  "Worth is the chips that a move wins on average from here on, so packing is 0. ± is an estimate's margin of error.";

export const chips = (boots, boot) => Math.round(boots * boot * (boot < 10 ? 10 : 1)) / (boot < 10 ? 10 : 1);
export const margin = (boots, boot) => (chips(boots, boot) ? ` ±${number(chips(boots, boot))}` : "");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const note = (text) => el("p.note", text);
export const doubt = ({ unexplained }) =>
  unexplained.length > 0 && note("A move was made that its agent never would, so trust this less.");

/** The explorer's address for a line of betting. */
export const exploring = (line) => `#explore/${encodeURIComponent(JSON.stringify(line))}`;

/** A row for each legal move: how often it is made, and a bar from zero to its value. */
export function values(advice, boot) {
  const all = Object.values(advice.values);
  const low = Math.min(0, ...all);
  const span = Math.max(0, ...all) - low || 1;
  const rows = Object.entries(advice.values).flatMap(([move, value]) => {
    const cell = move === advice.played ? "span.played" : "span";
    const kind = advice.sound?.includes(move) ? ".sound" : move === advice.exploit ? ".exploits" : "";
    const bar = {
      "--start": `${(98 * (Math.min(value, 0) - low)) / span}%`,
      "--length": `${(98 * Math.abs(value)) / span}%`,
    };
    return [
      el(cell, capital(move)),
      el(cell, percent(advice.probabilities[move])),
      el(`span.bar${kind}`, { "data-action": move }, el("i", bar)),
      el(cell, signed(chips(value, boot)), el("small", margin(advice.errors[move], boot))),
    ];
  });
  const titles = ["", advice.sound ? "Sound" : "Played", "", "Worth"].map((title) => el("small", title));
  return el(".values", titles, rows);
}
