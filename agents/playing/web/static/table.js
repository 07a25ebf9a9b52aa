// Drawing a frame on the felt, and acting out the step from one frame to the next.

import { $, capital, card, colour, describeRules, el, number, signed, variantName } from "./dom.js";

// Where the other seats are, clockwise, by how many there are: "x y" in % of a wide table,
// then of a tall one. The right half mirrors the left.
const LEFT_HALF = {
  1: ["50 14 50 13"],
  2: ["20 23 18 24"],
  3: ["10.5 46 16 40", "50 14 50 12"],
  4: ["10 53 16 50", "31 15 28 14"],
  5: ["11 65 16 60", "18 24 16 33", "50 14 50 11"],
  6: ["14 71 16 60", "10 33 16 36.5", "36 14 31 12"],
};
const OWN_PLACE = [50, 80, 50, 84];
const STILL = matchMedia("(prefers-reduced-motion: reduce)");

function places(others) {
  const left = LEFT_HALF[others].map((place) => place.split(" ").map(Number));
  const right = left.slice(0, Math.floor(others / 2)).reverse();
  return [OWN_PLACE, ...left, ...right.map(([x, y, tx, ty]) => [100 - x, y, 100 - tx, ty])];
}

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

let table, seats, middle;
let shown = null;

/** Set out the seats, with the viewer's at the bottom. */
export function layOut(next) {
  if (JSON.stringify(next) === JSON.stringify(table)) return describeRules(table.rules);
  table = next;
  shown = null;
  const count = table.players.length;
  const spots = places(count - 1);
  seats = table.players.map(({ name, agent }, seat) => {
    const place = (seat - (table.seat ?? 0) + count) % count;
    const [x, y, tx, ty] = spots[place].map((share) => `${share}%`);
    const position = { "--x": x, "--y": y, "--tx": tx, "--ty": ty };
    const parts = {
      cards: el(".cards"),
      stack: el(".stack"),
      state: el(".state"),
      bubble: el(".bubble"),
      dealer: el(".dealer", { title: "Dealer" }, "D"),
      holds: el(".holds"),
    };
    const avatar = el(".avatar", { "aria-hidden": true }, [...name][0].toUpperCase());
    const who = el(".who", { title: `${name} ${agent}` }, el("b", name), el("small", agent));
    const facts = el(".facts", who, el(".line", parts.stack, parts.state));
    parts.plate = el(".plate", avatar, facts, parts.dealer);
    parts.node = el(
      place ? ".seat" : ".seat.own",
      { role: "group", "aria-label": name, "data-place": place, "--colour": colour(seat), ...position },
      parts.cards, parts.plate, parts.holds, parts.bubble,
    );
    return parts;
  });
  middle = { chips: el(".heap"), pot: el(".pot"), stake: el(".stake"), turnUp: el(".turn-up") };
  const { variant, summary } = table.rules;
  $("variant").replaceChildren(...(variant === "classic" ? [] : [el("b", variantName(variant)), summary && `: ${summary}`]));
  $("table").dataset.seats = count;
  $("table").replaceChildren(
    el(".felt"),
    el(".middle", el(".pile", middle.turnUp, middle.chips), middle.pot, middle.stake),
    ...seats.map((seat) => seat.node),
  );
  describeRules(table.rules);
}

/** Show a frame at once. */
export function draw(frame) {
  const { rules } = table;
  $("progress").textContent = `Hand ${number(frame.hand)} of ${number(rules.hands)}`;
  frame.seats.forEach((facts, seat) => drawSeat(frame, facts, seat));
  const { result } = frame;
  middle.chips.replaceChildren(...(result ? [] : heap(frame.pot / rules.boot)));
  middle.pot.classList.toggle("result", Boolean(result));
  if (result) {
    const [main, ...sides] = result.parts;
    const winners = Object.keys(main).map((seat) => table.players[seat].name);
    const side = sum(sides.flatMap(Object.values));
    const who = winners.length > 2 ? `${winners.length} players` : winners.join(" and ");
    middle.pot.replaceChildren(el("small", `${who} ${winners.length > 1 ? "split" : "won"}`), number(frame.pot - side));
    middle.stake.replaceChildren(
      result.ending === "all packed" ? "all others packed" : result.ending,
      el("small", side ? `side pot${sides.length > 1 ? "s" : ""} ${number(side)}` : ""),
    );
  } else {
    middle.pot.replaceChildren(el("small", "Pot"), number(frame.pot));
    const limit = rules.pot_limit ? `pot limit ${number(rules.pot_limit * rules.boot)}` : "";
    middle.stake.replaceChildren(`stake ${number(frame.stake)}`, el("small", limit));
  }
  middle.turnUp.replaceChildren(...(frame.turnUp ? [card(frame.turnUp), el("small", "wild")] : []));
  shown = frame;
}

function drawSeat(frame, facts, seat) {
  const parts = seats[seat];
  const { move, result } = frame;
  const dealt = facts.state === "sitting out" ? [] : Array(table.rules.cards).fill(null);
  const cards = facts.cards ?? dealt;
  const showing = [cards, facts.wild].join();
  if (parts.showing !== showing) parts.cards.replaceChildren(...cards.map((name, at) => held(name, facts.wild?.[at])));
  parts.showing = showing;
  parts.stack.textContent = (table.rules.chips ? number : signed)(facts.chips);
  parts.state.textContent = facts.state === "sitting out" ? "Out" : capital(facts.state);
  parts.node.dataset.state = facts.state;
  parts.dealer.hidden = seat !== frame.dealer;
  const beats = seat === table.seat && frame.strength !== null && !result;
  parts.holds.replaceChildren(
    facts.handName ? capital(facts.handName).replaceAll("-", "-\u2060") : "", // K-10-2 on one line
    beats ? el("small", ` beats ${Math.floor(100 * frame.strength)}% of hands`) : "",
  );
  parts.node.classList.toggle("turn", seat === frame.toAct);
  parts.node.classList.toggle("winner", Boolean(result && seat in result.parts[0]));
  const duel = ["sideshow", "accept"].includes(move?.action) && !result;
  parts.node.classList.toggle("duel", duel && (seat === move.seat || seat === move.rival));
  say(parts.bubble, ...words(frame, seat));
}

function held(name, wild) {
  const node = card(name);
  if (!wild) return node;
  node.classList.add("wild");
  node.ariaLabel += ", wild";
  return node;
}

/** What a seat's bubble says, and its kind. */
function words({ move, result, seats }, seat) {
  if (result) {
    if (!result.won[seat]) return [];
    if (!(seat in result.parts[0])) return [`Side pot ${number(result.won[seat])}`, "side"];
    return [result.parts.length > 1 ? `Won ${number(result.won[seat])}` : signed(result.net[seat]), "won"];
  }
  if (move?.action === "accept" && (seat === move.seat || seat === move.rival)) {
    if (move.loser === null) return seat === move.seat ? ["Accept", "sideshow"] : [];
    return seat === move.loser ? ["Lost sideshow", "pack"] : ["Won sideshow", "won"];
  }
  if (seat !== move?.seat || (seat === table.seat && move.action === "look")) return [];
  if (move.action === "sideshow") return ["Sideshow?", "sideshow"];
  if (move.paid && seats[seat].state === "all-in") return [`All-in ${number(move.paid)}`, "raise"];
  return [capital(move.action) + (move.paid ? ` ${number(move.paid)}` : ""), move.action];
}

function say(bubble, text = "", kind = "") {
  bubble.textContent = text;
  bubble.dataset.kind = kind;
}

/** Stacks of chips worth 1, 5, 25 and 100 boots. */
function heap(boots) {
  const stacks = [];
  let left = Math.max(1, Math.round(boots));
  for (const worth of [100, 25, 5, 1]) {
    const count = worth === 1 ? left : Math.max(0, Math.floor(left / worth) - 1);
    left -= count * worth;
    const chips = Array.from({ length: Math.min(count, 9) }, () => el(`i.chip.worth-${worth}`));
    if (count) stacks.push(el(".column", chips));
  }
  return stacks;
}

/** Act out the step to a frame. `pause(beats)` waits; `beat` is one beat in ms, 0 for no motion. */
export async function actOut(frame, beat, pause) {
  const before = shown;
  const ms = STILL.matches ? 0 : Math.min(beat, 700);
  const { move, result } = frame;
  if (!move) {
    draw(frame);
    deal(ms);
    return pause(result ? 2 : 1.3);
  }
  if (move.paid) fly(seats[move.seat].plate, middle.pot, move.action === "raise" ? 4 : 2, ms);
  if (before && (result || move.action === "accept")) {
    // First the move alone; then the cards that it turns over; then who won.
    const { chips, state } = before.seats[move.seat];
    const mover = { chips: chips - move.paid, state: move.action === "accept" ? state : frame.seats[move.seat].state };
    const paid = before.seats.map((facts, seat) => (seat === move.seat ? { ...facts, ...mover } : facts));
    draw({ ...before, seats: paid, pot: frame.pot, toAct: null, move: { ...move, loser: null } });
    await pause(1);
    const turned = paid.map((facts, seat) => {
      const { cards, wild, handName } = frame.seats[seat];
      return { ...facts, cards, wild, handName };
    });
    if (turned.some(({ cards }, seat) => cards && !before.seats[seat].cards)) {
      draw({ ...shown, seats: turned });
      await pause(1.6);
    }
  }
  result?.won.forEach((won, seat) => won && fly(middle.pot, seats[seat].plate, 8, ms));
  draw(frame);
  if (move.seat === table.seat && move.action === "look") return;
  await pause({ look: 0.6, accept: 1.8, sideshow: 1.4 }[move.action] ?? 1);
}

function centre(node) {
  const box = node.getBoundingClientRect();
  const origin = $("table").getBoundingClientRect();
  return [box.x + box.width / 2 - origin.x, box.y + box.height / 2 - origin.y];
}

function fly(from, to, count, ms) {
  if (!ms) return;
  const translate = [from, to].map((node) => centre(node).join("px ") + "px");
  for (let index = 0; index < count; index++) {
    const chip = $("table").appendChild(el(`i.chip.flying.worth-${index % 2 ? 5 : 1}`));
    const timing = { duration: 0.7 * ms, delay: index * 0.07 * ms, easing: "ease-in-out" };
    chip.animate({ translate, opacity: [1, 1] }, timing).onfinish = () => chip.remove();
  }
}

function deal(ms) {
  if (!ms) return;
  const [x, y] = centre(middle.pot);
  seats.forEach(({ cards }, seat) =>
    [...cards.children].forEach((node, round) => {
      const [toX, toY] = centre(node);
      const from = { translate: `${x - toX}px ${y - toY}px`, opacity: 0, offset: 0 };
      const delay = ((round + seat / seats.length) * ms) / 3;
      node.animate([from], { duration: ms / 2, delay, easing: "ease-out", fill: "backwards" });
    }),
  );
}

/** List the moves of a hand, the latest last. */
export function tell(frames) {
  const lines = frames.flatMap(({ text, move, result }) => [
    el("li", { "--colour": move ? colour(move.seat) : "transparent" }, text),
    ...(result?.lines ?? []).map((line) => el("li.outcome", line)),
  ]);
  $("log").replaceChildren(...lines);
  $("scroll").scrollTop = 0;
}
