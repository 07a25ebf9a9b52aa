"""A match between a person, in seat 0, and agents."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.agent import ask
from teenpatti_env.core.game import Game
from teenpatti_env.rendering.ansi import aligned, news_lines
from teenpatti_env.rendering.replay import latest_views
from teenpatti_env.text.phrases import seat_names

from ..storage.locks import deferred_interrupts
from .opponents import Player

PERSON = 0

_CHAALS_TOLD = 9  # of a run of the opponents' chaals, which can go on for hundreds
_HANDS_TOLD = 5  # of a run of hands in which nobody has a decision


class Match:
    """All that it tells is what the person's seat may know."""

    def __init__(
        self, rules: tp.Rules, name: str, opponents: Sequence[Player], seed: int | None
    ) -> None:
        self.game = Game(rules, seed)
        self.game.reset()
        self.names = seat_names(rules, [name, *(each.name for each in opponents)])
        self._opponents = dict(enumerate(opponents, 1))
        self._rng = np.random.default_rng(seed)
        self.broke = False
        self._told = 0
        self._chaals = 0

    @property
    def view(self) -> tp.View:
        return self.game.view(PERSON)

    def play(self, action: tp.Action | int) -> list[str]:
        """Make the move of the seat to act, and tell what came of it."""
        game = self.game
        routine = action == tp.Action.CHAAL and game.seat != PERSON
        with deferred_interrupts() as interrupted:  # half a move could not be saved
            game.step(action)
        if interrupted.is_set():
            raise KeyboardInterrupt
        if routine and game.hands_ended == self._told:
            self._chaals += 1
            return self.news() if self._chaals <= _CHAALS_TOLD else []
        untold, self._chaals = self._chaals - _CHAALS_TOLD, 0
        return [f"... and {untold:,} more like that"] * (untold > 0) + self.news()

    def opponent_move(self) -> int:
        probabilities = self._probabilities(self._opponents[self.game.seat].agent)
        return int(tp.sample_actions(probabilities, self._rng)[0])

    def news(self) -> list[str]:
        """What the first deal, or the latest move, brought."""
        lines: list[str] = []
        for count, view in enumerate(latest_views(self.game, self._told, PERSON)):
            if view.status[PERSON] == "sitting out":
                break
            if count < _HANDS_TOLD or view.hand >= self.game.hands_ended:
                lines += news_lines(view, self.names)
            elif count == _HANDS_TOLD:
                lines += ["", "More hands went by in which nobody had a decision."]
        self._told = self.game.hands_ended
        self.broke = -self.view.winnings[PERSON] == self.game.rules.chips
        return lines

    def hint(self, adviser: Player) -> str:
        probabilities = self._probabilities(adviser.agent)[0]
        likeliest = sorted(self.view.legal, key=lambda action: -probabilities[action])
        moves = ", ".join(
            f"{action.name.lower()} {probabilities[action]:.0%}" for action in likeliest
        )
        return f"In your seat {adviser.name} would play: {moves}"

    def standings(self) -> list[str]:
        """The players by what they gained in the hands that have ended. Equals share a place."""
        gains, chips = self.view.winnings, self.game.rules.chips
        rows = [
            [
                f"  {1 + sum(other > gain for other in gains)}.",
                name,
                f"chips {chips + gain:,}" if chips else "",
                f"{gain:+,}",
            ]
            for gain, name in sorted(zip(gains, self.names, strict=True), key=lambda pair: -pair[0])
        ]
        hands = f"{self.game.hands_ended:,} of {self.game.rules.hands:,}"
        return [f"Standings after {hands} hands:", *aligned(rows)]

    def verdict(self) -> str:
        gains = self.view.winnings
        if self.broke:
            return "You are out of chips, so your match ends here."
        if not self.game.over:
            return "You left the table."
        leaders = [name for name, gain in zip(self.names, gains, strict=True) if gain == max(gains)]
        return f"{' and '.join(leaders)} {'won' if len(leaders) == 1 else 'shared'} the match."

    def save(self, path: Path) -> None:
        tp.History.of(self.game, self.names).save(path)

    def _probabilities(self, agent: tp.Agent) -> NDArray[np.float32]:
        observation, mask = self.game.observe(self.game.seat)
        return ask(agent, observation[None], mask[None])
