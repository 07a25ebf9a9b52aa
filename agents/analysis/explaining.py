"""Advice in a few sentences, which the terminal and the browser both show."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .advice import Advice

Amount = Callable[[float], str]
"""From boots to the words for them."""

_WORTH_TELLING = 0.03  # of the time


class Explanation(NamedTuple):
    sound: str
    """What sound play does, and how often."""
    reason: str
    """The price against the pot, and the chance of the best hand."""
    rivals: str
    """What their betting suggests, and how often they pack."""
    exploit: str | None
    """What would gain more against these rivals only."""


def explain(advice: Advice, names: Sequence[str], amount: Amount) -> Explanation:
    likeliest = sorted(advice.probabilities.items(), key=lambda each: -each[1])
    moves = ", ".join(
        f"{move} {share:.0%}" + " (a bluff)" * (move in advice.bluffs)
        for move, share in likeliest
        if share >= _WORTH_TELLING
    )
    return Explanation(
        f"Sound play: {moves}.",
        _reason(advice, names, amount),
        _rivals(advice, names),
        advice.exploit and _exploit(advice, advice.exploit, amount),
    )


def _reason(advice: Advice, names: Sequence[str], amount: Amount) -> str:
    chance, pot = f"{advice.best_hand:.0%}", amount(advice.pot)
    if asker := next((read for read in advice.reads if read.asks), None):
        return (
            f"You would win the sideshow with {names[asker.seat]} {asker.beaten:.0%} of the time,"
            f" and your chance of the best hand of all, for a pot of {pot}, is {chance}."
        )
    if "chaal" not in advice.prices:
        return f"You may not bet blind again, and a look is free. The pot is {pot}."
    if advice.sound[0] == "look":
        return (
            "A look doubles the price of your bets, but lets you pack a weak hand."
            f" Blind, you pay {amount(advice.prices['chaal'])} for a pot of {pot},"
            f" and your chance of the best hand is {chance}."
        )
    move = next((each for each in advice.sound if advice.prices[each]), "chaal")
    price = advice.prices[move]
    return (
        f"A {move} costs {amount(price)} for a pot of {pot}. To break even at a show, your"
        f" chance of the best hand must be {price / (advice.pot + price):.0%}, and it is {chance}."
    )


def _rivals(advice: Advice, names: Sequence[str]) -> str:
    told = [f"{x.at_least} or better for {names[x.seat]}" for x in advice.reads if x.at_least]
    untold = [names[read.seat] for read in advice.reads if not read.at_least]
    sentences = [f"The betting suggests {_listed(told)}."] if told else []
    if untold:
        sentences.append(f"{_listed(untold)} could hold anything.")
    if "raise" in advice.all_pack and advice.exploit != "raise":
        sentences.append(f"{_packing(advice, 'raise').capitalize()}.")
    return " ".join(sentences)


def _exploit(advice: Advice, move: str, amount: Amount) -> str:
    gain = amount(advice.gains[move])
    gist = f"Against these rivals only, {move} is worth {gain} more than {advice.sound[0]}"
    if move in advice.bluffs:
        return f"{gist}. It is a bluff: {_packing(advice, move)}."
    return f"{gist}: {_packing(advice, move)}." if move == "raise" else f"{gist}."


def _packing(advice: Advice, bet: str) -> str:
    who = "your rival packs" if len(advice.reads) == 1 else "they all pack"
    return f"{who} to a {bet} {advice.all_pack[bet]:.0%} of the time"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
