"""The one match that is on, which every tab sees alike."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.actions import parse_action

from ..match import PERSON, Match, policies
from ..saving import MatchFile
from .coaching import Coaching
from .frames import MAX_FRAMES, Json, frame, moves_json, short_names, table_json
from .lobby import Lobby

MATCHES = Path("matches")
_MOVES_AT_ONCE = 100  # of the agents, so that no request takes long


class Stale(Exception):
    """The page acted on a state that has passed: a double click, or another tab came first."""


class Host:
    """Plays for the agents as far as the person's turn or the hand's end, and keeps the frames.

    Every change moves `version` on, and a request must quote the version that it answers.
    """

    def __init__(self, lobby: Lobby, seed: int | None = None, save: Path | None = None) -> None:
        self.lobby = lobby
        self.version = time.time_ns() // 1000  # so that no tab of an earlier server is current
        self.match: Match | None = None
        self.chosen: Json = {}  # for the latest match
        self.file: MatchFile | None = None
        self._seed, self._asked_for, self._started = seed, save, 0
        self._frames: deque[Json] = deque(maxlen=MAX_FRAMES)  # of the hand on the table
        self._coming: deque[tp.View] = deque()  # held back until the person deals again
        self._coach: Coaching | None = None
        self._numbers = count(self.version)
        self._left = False
        self._problem: str | None = None

    def act(self, request: Json) -> None:
        if request.get("version") != self.version:
            raise Stale
        match request.get("do"), self.phase:
            case "start", "lobby" | "over":
                self._start(request)
            case "move", "turn":
                self._play(parse_action(str(request.get("move"))))
            case "look", "turn" | "waiting" if self.match and self.match.may_look:
                self.match.look()
                self._show(self.match.view)
            case "deal", "between":
                self._frames.clear()
                self._show(self._coming.popleft())
            case "continue", "waiting":
                pass
            case "leave", "turn" | "between" | "waiting":
                self._left = True
                self._try_saving()
            case wish, _:
                raise ValueError(f"{wish!r} cannot be done now")
        self.version += 1
        if request.get("slowly") and self.match and self.match.may_look:
            # The person may look after any move, so none is played before it is to be shown.
            self._play_for_agents(request["do"] == "continue")
        else:
            self._play_for_agents(_MOVES_AT_ONCE)

    @property
    def phase(self) -> str:
        if not self.match:
            return "lobby"
        if self._left:
            return "over"
        if self._frames[-1]["result"]:
            return "between" if self._coming else "over"
        return "turn" if self.match.game.seat == self.match.person else "waiting"

    def state(self) -> Json:
        state: Json = {"version": self.version, "phase": self.phase}
        if not (match := self.match):
            return state
        if self.phase == "over":
            endings = match.game.endings(PERSON)
            state["gains"] = [[0] * len(match.names), *(view.winnings for view in endings)]
            state["stacks"] = match.stacks
            state["standings"] = [each._asdict() for each in match.standings()]
            state["verdict"] = match.verdict(short_names(match.names))
        return state | {
            "table": table_json(match.game.rules, match.names, match.person),
            "frames": list(self._frames),
            "moves": moves_json(match.view) if self.phase == "turn" else None,
            "mayLook": self.phase in ("turn", "waiting") and match.may_look,
            "file": str(self.file.path) if self.file and self.file.path else None,
            "problem": self._problem,
        }

    def hint(self, version: int | None) -> Callable[[], Json]:
        """The work of a hint, to be done without holding up the match. So too for `review`."""
        if not (self.match and self._coach and self.phase == "turn" and version == self.version):
            raise ValueError("a hint is for your turn, and that turn has passed")
        return partial(self._coach.hint, self.match.view, self.match.names)

    def review(self, hand: int) -> Callable[[], Json]:
        if not (self.match and self._coach and 1 <= hand <= self.match.game.hands_ended):
            raise ValueError(f"you have not finished a hand {hand}")
        return partial(self._coach.review, self.match.history(), hand)

    def history(self) -> tp.History:
        if not self.match or (self.phase != "over" and self.match.person is not None):
            raise ValueError("a history shows everyone's cards, so it comes once the match is over")
        return self.match.history()

    def save(self) -> None:
        """Save the match as it stands."""
        if self.match and self.file:
            self.file.save(self.match.history())

    def _try_saving(self) -> None:
        try:
            self.save()
        except (OSError, ValueError) as error:  # the match goes on, and can still be downloaded
            self._problem = f"Not saved: {error}"
        else:
            self._problem = None

    def _start(self, choices: Json) -> None:
        # Another seed for each match: the last one's history has shown its cards.
        seed = None if self._seed is None else self._seed + self._started
        self.match = match = self.lobby.match(choices, seed)
        self._started += 1
        self.chosen, self._coach = choices, None
        if match.person is not None:
            rules = match.game.rules
            self._coach = self.lobby.coaching(rules, PERSON, policies(rules, match.agents))
        self.file = MatchFile(self._asked_for or MATCHES / f"{time.strftime('%Y%m%d-%H%M%S')}.toml")
        self._problem, self._left = None, False
        self._frames.clear()
        self._coming.clear()
        self._show(match.game.view(PERSON, open_cards=match.person is None))

    def _play_for_agents(self, moves: int) -> None:
        for _ in range(moves):
            if self.phase != "waiting":
                return
            self._play(None)

    def _play(self, action: tp.Action | None) -> None:
        """The person's move, or with None that of the agent to act."""
        match = self.match
        assert match
        ended = match.game.hands_ended
        try:
            match.play(match.agent_move() if action is None else action)
        except tp.IllegalAction:
            raise
        except ValueError as error:  # somebody's own agent has failed, which ends the match
            self._left = True
            self._try_saving()
            self._problem = str(error)
            return
        self._coming += match.news()
        self._show(self._coming.popleft())
        if match.game.hands_ended > ended:
            self._try_saving()

    def _show(self, view: tp.View) -> None:
        assert self.match
        self._frames.append(frame(view, self.match.names) | {"number": next(self._numbers)})
