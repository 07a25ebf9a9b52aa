"""The conversation with the person who plays."""

from contextlib import suppress
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.core.player import advice
from teenpatti_env.rendering.ansi import aligned, news_lines, table_lines
from teenpatti_env.text.phrases import legal_text
from teenpatti_env.text.prompt import move_lines, rules_text

from ..analysis import Coach
from ..analysis.text import advice_lines
from ..interrupts import deferred_interrupts
from ..storage.outputs import check_place
from .match import PERSON, Match, NamedAgent, policies
from .saving import MatchFile
from .telling import result_lines
from .terminal import compiling, listen, say

_HOW = (
    "Type a move, or its first letters.",
    "At any turn: help, hint, standings, table, rules, save FILE, quit.",
)
_CHAALS_TOLD = 9  # of a run of the opponents' chaals, which can go on for hundreds
_HANDS_TOLD = 5  # of a run of hands in which nobody has a decision


class Dialogue:
    """All that it tells is what the person's seat may know."""

    def __init__(self, match: Match, adviser: NamedAgent, history: Path | None) -> None:
        self._match = match
        self._adviser = adviser
        own, *rivals = policies(match.game.rules, [adviser.agent, *match.agents])
        self._coach = Coach(match.game.rules, rivals, own)
        self._file = MatchFile(history) if history else None
        self._chaals = 0

    def run(self) -> None:
        """Play until the match ends or the person leaves. The history is saved come what may."""
        try:
            self._play()
        except KeyboardInterrupt:
            say("")
        finally:
            if self._file:
                with deferred_interrupts():
                    self._file.save(self._match.history())
        say("", self._match.verdict(self._match.names), *self._standings())
        if self._file:
            say(self._file.whereabouts)

    def _play(self) -> None:
        match, game = self._match, self._match.game
        say("Teen Patti, for chips only.", rules_text(game.rules), *_HOW, *self._news())
        with compiling():
            self._coach.prepare()
        while not match.over:
            action = self._ask() if game.seat == PERSON else match.agent_move()
            if action is None:
                return
            if news := self._move(action):
                say(*news)

    def _move(self, action: tp.Action) -> list[str]:
        """Make the move of the seat to act, and tell what came of it."""
        game = self._match.game
        routine, ended = action == tp.Action.CHAAL and game.seat != PERSON, game.hands_ended
        with deferred_interrupts() as interrupted:  # half a move could not be saved
            self._match.play(action)
        if interrupted.is_set():
            raise KeyboardInterrupt
        if self._file and game.hands_ended > ended:  # so a closed terminal loses at most one hand
            with suppress(OSError):  # the last save reports it; until then the match goes on
                self._file.save(self._match.history())
        if routine and game.hands_ended == ended:
            self._chaals += 1
            return self._news() if self._chaals <= _CHAALS_TOLD else []
        untold, self._chaals = self._chaals - _CHAALS_TOLD, 0
        return [f"... and {untold:,} more like that"] * (untold > 0) + self._news()

    def _news(self) -> list[str]:
        """What the first deal, or the latest move, brought."""
        game, lines = self._match.game, []
        for count, view in enumerate(self._match.news()):
            if count < _HANDS_TOLD or view.hand >= game.hands_ended:
                lines += news_lines(view, self._match.names)
                if view.to_act is None and view.last_hand and view.last_hand.shown:
                    lines += result_lines(view, self._match.names)
            elif count == _HANDS_TOLD:
                lines += ["", "More hands went by in which nobody had a decision."]
        return lines

    def _ask(self) -> tp.Action | None:
        """The person's move, or None to leave."""
        view = self._match.view
        say("", *table_lines(view, self._match.names))
        while (answer := listen(f"Your move ({legal_text(view)}): ")) is not None:
            if answer.lower() in ("quit", "q", "exit"):
                break
            try:
                if told := self._command(answer, view):
                    say(*told)
                elif answer:
                    return tp.parse_move(answer, view)
            except ValueError as error:  # the prompt lists the legal moves again
                say(str(error).partition("; the legal moves are")[0])
        return None

    def _command(self, answer: str, view: tp.View) -> list[str]:
        word, _, rest = answer.partition(" ")
        match word.lower():
            case "help" | "h" | "?":
                return [*move_lines(view), *_HOW]
            case "hint":
                advised = self._coach.advise(view)
                told = [*advice_lines(advised, self._match.names), advised.assumes]
                return told + self._players_hint(view)
            case "standings" | "score":
                return self._standings()
            case "table":
                return table_lines(view, self._match.names)
            case "rules":
                return [rules_text(view.rules)]
            case "save":
                return [self._save_as(rest.strip())]
        return []

    def _players_hint(self, view: tp.View) -> list[str]:
        """An adviser with a memory cannot stand for sound play, but can still be asked."""
        if not isinstance(self._adviser.agent, tp.Player):
            return []
        probabilities = advice(self._adviser.agent, view)
        likeliest = sorted(view.legal, key=lambda action: -probabilities[action])
        moves = ", ".join(
            f"{action.name.lower()} {probabilities[action]:.0%}" for action in likeliest
        )
        return [f"In your seat {self._adviser.name} would play: {moves}"]

    def _standings(self) -> list[str]:
        game, names = self._match.game, self._match.names
        start = self._match.stacks
        rows = [
            [
                f"  {place}.",
                names[seat],
                f"chips {start[seat] + gain:,}" if start else "",
                f"{gain:+,}",
            ]
            for place, seat, gain in self._match.standings()
        ]
        hands = f"{game.hands_ended:,} of {game.rules.hands:,}"
        return [f"Standings after {hands} hands:", *aligned(rows)]

    def _save_as(self, name: str) -> str:
        try:
            file = MatchFile(Path(name).expanduser()) if name else self._file
            if file is None:
                return "Name a file, as in: save match.toml"
            if self._file and file.wanted in (self._file.wanted, self._file.path):
                file = self._file
            check_place(file.wanted)
            file.save(self._match.history())
        except (OSError, RuntimeError) as error:
            return f"Not saved: {error}"
        self._file = file
        return f"{file.whereabouts}. It is kept up to date from now on"
