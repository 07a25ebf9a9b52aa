// Elements, words and requests. Text enters the page only as text nodes, never as HTML.

export const $ = (id) => document.getElementById(id);

const fill = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
};

/** `el("p.note", {title}, "text", child)`: the attributes may be left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  if (classes.length) node.className = classes.join(" ");
  return fill(node, children[0]?.constructor === Object ? children.shift() : {}, children);
}

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const variantName = (variant) => (variant === "ak47" ? "AK47" : capital(variant.replaceAll("_", " ")));
export const number = (value) => value.toLocaleString("en");
export const signed = (value) => (value > 0 ? "+" : value < 0 ? "−" : "") + number(Math.abs(value));

const SEAT_COLOURS = ["#f2c75c", "#ef8a9b", "#6cb8f0", "#b79cf2", "#f59e5b", "#62d2b4", "#c5d86d"];
export const colour = (seat) => SEAT_COLOURS[seat];

const SUITS = { s: "spades", h: "hearts", d: "diamonds", c: "clubs" };
const RANKS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };

/** A card such as "Ks", or the back of one. */
export function card(name) {
  if (!name) return el(".card.back", { role: "img", "aria-label": "face-down card" });
  const [rank, suit] = name;
  const pip = (kind) => svg("svg", { class: kind }, svg("use", { href: `#suit-${suit}` }));
  return el(
    `.card.face.${SUITS[suit]}`,
    { role: "img", "aria-label": `${RANKS[rank] ?? rank} of ${SUITS[suit]}` },
    el("b", rank === "T" ? "10" : rank),
    pip("index"),
    pip("pip"),
  );
}

export function dropDown(id, title, values, current, text, choose) {
  const node = el("select", { id }, values.map((value) => el("option", text(value))));
  node.selectedIndex = values.indexOf(current);
  node.onchange = () => choose(values[node.selectedIndex]);
  return el("label", el("span", title), node);
}

export function notify(text) {
  $("notice").textContent = text ? capital(text) : "";
  $("notice").hidden = !text;
}

export const UNREACHABLE =
  "the table does not answer. Run teenpatti play --web again, and it offers to carry your match on.";

let requests = 0; // that the person is waiting for
let warming = false;

/** Say that the server is at work. The style sheet shows this only once it has taken a while. */
export function showWork(stillWarming = warming) {
  warming = stillWarming;
  const text = warming ? "Getting ready, in a minute or less…" : "Working…";
  if ($("working").textContent !== text) $("working").textContent = text; // or it is read out again
  $("working").hidden = !warming && !requests;
}

/** GET, or POST a file or an object. A stale request (409) is answered with the current state. */
export async function api(path, body, signal) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const options = body && { method: "POST", ...(body instanceof Blob ? { body } : json) };
  const awaited = (change) => {
    if (body) requests += change;
    showWork();
  };
  awaited(1);
  const response = await fetch(`/api/${path}`, { ...options, signal })
    .catch(() => {
      throw new Error(UNREACHABLE);
    })
    .finally(() => awaited(-1));
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

export function showScreen(name) {
  const changed = document.body.dataset.screen !== name;
  document.body.dataset.screen = name;
  if (changed) scrollTo(0, 0);
  return changed;
}

export function describeRules(rules) {
  $("ranking").replaceChildren(
    ...rules.ranking.map((hand) => el("li", el(".cards", hand.cards.map(card)), capital(hand.name))),
  );
  $("table-rules").replaceChildren(...rules.text.map((line) => el("p", capital(line))));
}
