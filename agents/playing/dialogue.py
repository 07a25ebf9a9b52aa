"""The conversation with the person who plays."""

from contextlib import suppress
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.rendering.ansi import table_lines
from teenpatti_env.text.phrases import legal_text
from teenpatti_env.text.prompt import move_lines, rules_text

from ..storage.locks import deferred_interrupts
from .match import PERSON, Match
from .opponents import Player
from .terminal import listen, say

_HOW = (
    "Type a move, or its first letters.",
    "At any turn: help, hint, standings, table, rules, save FILE, quit.",
)


class Dialogue:
    def __init__(self, match: Match, adviser: Player, history: Path | None) -> None:
        self._match = match
        self._adviser = adviser
        self._history = history
        self._saved_hands = 0

    def run(self) -> None:
        """Play until the match ends or the person leaves. The history is saved come what may."""
        try:
            self._play()
        except KeyboardInterrupt:
            say("")
        finally:
            if self._history:
                with deferred_interrupts():
                    self._match.save(self._history)
        say("", self._match.verdict(), *self._match.standings())
        if self._history:
            say(f"Saved in {self._history}")

    def _play(self) -> None:
        match, game = self._match, self._match.game
        say("Teen Patti, for chips only.", rules_text(game.rules), *_HOW, *match.news())
        while not (game.over or match.broke):
            action = self._ask() if game.seat == PERSON else match.opponent_move()
            if action is None:
                return
            if news := match.play(action):
                say(*news)

    def _ask(self) -> tp.Action | None:
        """The person's move, or None to leave."""
        self._save_ended_hands()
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
                return [self._match.hint(self._adviser)]
            case "standings" | "score":
                return self._match.standings()
            case "table":
                return table_lines(view, self._match.names)
            case "rules":
                return [rules_text(view.rules)]
            case "save":
                return [self._save_as(rest.strip())]
        return []

    def _save_as(self, name: str) -> str:
        try:
            path = Path(name).expanduser() if name else self._history
            if path is None:
                return "Name a file, as in: save match.toml"
            if path != self._history and path.exists():
                return f"{str(path)!r} exists already: choose another name"
            self._match.save(path)
        except (OSError, RuntimeError) as error:
            return f"Not saved: {error}"
        self._history = path
        return f"Saved in {str(path)!r}, and kept up to date from now on"

    def _save_ended_hands(self) -> None:
        """So that even a closed terminal loses at most one hand."""
        if self._history and self._match.game.hands_ended > self._saved_hands:
            self._saved_hands = self._match.game.hands_ended
            with suppress(OSError):  # the last save reports it; until then the match goes on
                self._match.save(self._history)
