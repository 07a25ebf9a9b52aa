// A spot as a chart, with a column for each group of hands from the weakest to the best.

import { MEANING, doubt, note, percent, values } from "./advice.js";
import { capital, colour, el } from "./dom.js";

const WIDE = 6; // columns under which a category's name lies flat
const CATEGORIES_TOLD = 3;

/** How often each move is made, over all that the seat holds. */
export const overall = ({ hands }, move) => hands.reduce((sum, hand) => sum + hand.share * hand.probabilities[move], 0);

const share = (part) => `${(100 * part).toFixed(1)}%`;

/** One segment for each move, as long as its probability. */
const segments = ({ probabilities }) =>
  Object.entries(probabilities).map(([move, part]) => el("i", { "data-action": move, "--part": part }));

function axis(groups) {
  const runs = [];
  for (const { category } of groups) {
    if (runs.at(-1)?.category !== category) runs.push({ category, columns: 0 });
    runs.at(-1).columns++;
  }
  const name = ({ category, columns }) =>
    el(columns < WIDE ? ".narrow" : "", { "--part": columns }, el("span", category));
  return el(".axis", runs.map(name));
}

/** The likeliest categories of a range, in words. */
function mostly(groups, shares) {
  const sums = new Map();
  for (const { name, category } of groups) sums.set(category, (sums.get(category) ?? 0) + (shares[name] ?? 0));
  const likeliest = [...sums].sort((a, b) => b[1] - a[1]).slice(0, CATEGORIES_TOLD);
  return likeliest.map(([category, part]) => `${category} ${percent(part)}`).join(", ");
}

export function chart(spot, { names, rules }) {
  const { groups, hands, held, ranges, seat } = spot;
  const byName = new Map(hands.map((hand) => [hand.name, hand]));
  const blind = !groups.some(({ name }) => byName.has(name));
  const own = blind ? {} : { [seat]: Object.fromEntries(hands.map((hand) => [hand.name, hand.share])) };
  const holders = Object.entries({ ...own, ...ranges });
  const picker = el("select", { "aria-label": "Hands" }, groups.map(({ name }) => el("option", capital(name))));
  const figures = el(".advice");

  const columns = (kind, attributes, content) =>
    el(
      `.columns-of.${kind}`,
      attributes,
      groups.map(({ name }, place) => {
        const onclick = () => choose(place);
        return el(name === held ? ".held" : "", { title: capital(name), onclick, "data-place": place }, content(name));
      }),
    );
  // Against the deck's own shares, so that a seat that has told nothing has a level strip.
  const strip = ([holder, shares]) => {
    const odds = new Map(groups.map(({ name, dealt }) => [name, (shares[name] ?? 0) / dealt]));
    const most = Math.max(...odds.values());
    const about = { role: "img", "aria-label": `The range of ${names[holder]}`, "--colour": colour(holder) };
    const title = el("p.note", el("b", names[holder]), `: ${mostly(groups, shares)}`);
    return [title, columns("range", about, (name) => el("i", { "--part": odds.get(name) / most }))];
  };
  const moves = Object.keys(hands[0].values);
  const key = moves.map((move) => el("span", el("i", { "data-action": move }), `${capital(move)} ${percent(overall(spot, move))}`));
  const about = { role: "img", "aria-label": "How often each move is made, from the weakest hand to the best" };
  const plays = el(
    "section.sheet",
    el("h2", `${names[seat]}, ${blind ? "blind" : "from the weakest hand to the best"}`),
    el(".key", key),
    blind
      ? el(".whole", about, segments(hands[0]))
      : [columns("plays", about, (name) => byName.has(name) && segments(byName.get(name))), axis(groups)],
  );
  const strips = el(
    "section.sheet",
    el("h2", "Ranges"),
    note("The taller the bar, the better those hands fit that seat's betting."),
    holders.flatMap(strip),
    axis(groups),
  );

  function choose(place) {
    const { name } = groups[place];
    const hand = blind ? hands[0] : byName.get(name);
    picker.selectedIndex = place;
    for (const column of [plays, strips].flatMap((each) => [...each.querySelectorAll("[data-place]")])) {
      column.classList.toggle("chosen", Number(column.dataset.place) === place);
    }
    const holding = holders.map(([holder, shares]) => `${share(shares[name] ?? 0)} for ${names[holder]}`);
    const own = name === held ? "Your hand is among these. " : "";
    figures.replaceChildren(
      note(`${own}Their share of each range: ${holding.join(", ")}.`),
      ...(blind ? [el("b", "Blind, all hands play alike")] : []),
      hand ? values(hand, rules.boot) : note(`${names[seat]} cannot hold these here.`),
    );
  }
  picker.onchange = () => choose(picker.selectedIndex);
  const place = groups.findIndex(({ name }) => name === held);
  choose(place < 0 ? groups.length >> 1 : place);

  const meaning = note(`${MEANING} ${spot.assumes}`);
  const worth = el("section.sheet.figures", el("h2", "What the moves are worth"), picker, figures, doubt(spot), meaning);
  return [plays, worth, strips];
}
