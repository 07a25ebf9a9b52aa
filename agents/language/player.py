"""Any function from text to text, as a player."""

import copy
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import teenpatti_env as tp
from teenpatti_env.agent import name_of
from teenpatti_env.checks import whole_number
from teenpatti_env.text.answers import default_move
from teenpatti_env.writing import naming

from ..evaluation.refusals import ANSWERS, INSTEAD, REFUSED

TRANSCRIPT_VERSION = 1
MAX_TRIES = 100


class CutOff(str):
    """A reply that the token limit ended. It is refused, whatever it says so far."""


class TextPlayer(tp.Player):
    """Puts each view to `function` as text, and plays the move that its answer names.

    With `batched`, the function takes a list of prompts and returns a list of answers. An answer
    that names no legal move is refused and, up to `tries` times in all, the prompt is put again
    with the reason. After that the player packs, or refuses a sideshow. Its tally counts all this.
    Every answer is appended to `transcript`, a file of JSON lines, as its batch comes back.
    """

    isolated = True  # a prompt is all that the function is given; set it false if it remembers

    def __init__(
        self,
        function: Callable[[Any], Any],
        *,
        batched: bool = False,
        prompt: Callable[[tp.View], str] = tp.Prompt(),  # noqa: B008
        strict: bool = False,
        tries: int = 1,
        transcript: str | PathLike[str] | None = None,
        name: str | None = None,
    ) -> None:
        for what, given in (("function", function), ("prompt", prompt)):
            if not callable(given):
                raise ValueError(f"a TextPlayer's {what} must be callable, not {given!r:.60}")
        self.function, self.batched, self.prompt, self.strict = function, batched, prompt, strict
        self.tries = whole_number("tries", tries, 1, MAX_TRIES)
        self.transcript = None if transcript is None else Path(transcript)
        self.name = name or str(getattr(function, "__name__", name_of(function)))
        self._counts: Counter[str] = Counter()

    def sit(self, rules: tp.Rules, seat: int, seed: int) -> "TextPlayer":
        """The seats share the function, which may hold a model."""
        player = copy.copy(self)
        player._counts = Counter()
        return player

    def act_many(self, players: Sequence["TextPlayer"], views: Sequence[tp.View]) -> Any:
        moves = [default_move(view) for view in views]
        waiting = {place: self.prompt(view) for place, view in enumerate(views)}
        for tries_left in reversed(range(self.tries)):
            asked, waiting, lines = waiting, {}, []
            for place, answer in zip(asked, self._answers(list(asked.values())), strict=True):
                counts, refusal = players[place]._counts, None
                try:
                    moves[place] = self._move(answer, views[place])
                except ValueError as error:
                    refusal = str(error)
                played = None if refusal and tries_left else moves[place].name.lower()
                counts.update({ANSWERS: 1, REFUSED: int(bool(refusal))})
                if not played:
                    waiting[place] = f"{asked[place]}\n\nYour answer was refused: {refusal}."
                elif refusal:
                    counts[INSTEAD + played] += 1
                said = {"prompt": asked[place], "answer": answer}
                lines.append(said | {"refused": refusal, "played": played})
            self._record(lines)
        return moves

    def tally(self) -> Mapping[str, int]:
        return {ANSWERS: 0, REFUSED: 0, **self._counts}

    def _answers(self, prompts: list[str]) -> list[str]:
        if not prompts:
            return []
        answers = self.function(prompts) if self.batched else list(map(self.function, prompts))
        if isinstance(answers, str) or len(answers := list(answers)) != len(prompts):
            raise ValueError(f"a batched function must return a list of {len(prompts):,} answers")
        for answer in answers:
            if not isinstance(answer, str | None):
                raise ValueError(f"an answer must be text, not {answer!r:.60}")
        return ["" if answer is None else answer for answer in answers]

    def _move(self, answer: str, view: tp.View) -> tp.Action:
        if isinstance(answer, CutOff):
            raise ValueError("it was cut off by the token limit")
        return tp.parse_move(answer, view, strict=self.strict)

    def _record(self, lines: list[dict[str, Any]]) -> None:
        if self.transcript and lines:
            header = {"version": TRANSCRIPT_VERSION, "player": self.name}
            text = "".join(json.dumps(header | line) + "\n" for line in lines)
            # In one write, so that workers' lines do not run into each other.
            with naming(self.transcript), self.transcript.open("ab") as file:
                file.write(text.encode())
