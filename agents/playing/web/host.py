"""The one match that is on, which every tab sees alike."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, count
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.actions import parse_action

from ..match import PERSON, Match, policies
from ..saving import MatchFile, latest_match, saved_as
from .coaching import Coaching
from .frames import MAX_FRAMES, Json, frame, moves_json, names_and_agents, table_json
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
        self.warming = False
        self._seed, self._asked_for, self._started = seed, save, 0
        self._frames: deque[Json] = deque(maxlen=MAX_FRAMES)  # of the hand on the table
        self._coming: deque[tp.View] = deque()  # held back until the person deals again
        self._coach: Coaching | None = None
        self._numbers = count(self.version)
        self._names: list[str] = []
        self._table: Json = {}
        self._begun = 0  # the version at which the match began, by which a page knows it
        self._left = False
        self._failure: str | None = None  # of an agent
        self._unsaved: str | None = None

    def act(self, request: Json) -> None:
        if request.get("version") != self.version:
            raise Stale
        match request.get("do"), self.phase:
            case "start", "lobby" | "over":
                self._start(request)
            case "resume", "lobby" if saved := self._saved():
                self._resume(*saved)
            case "move", "turn":
                self._play(parse_action(str(request.get("move"))))
            case "look", "turn" | "waiting" if self.match and self.match.may_look:
                self.match.look()
                self._show(self.match.view)
            case "deal", "between":
                self._deal()
            case "continue", "waiting":
                pass
            case "leave", "turn" | "between" | "waiting":
                self._left = True
            case wish, _:
                raise ValueError(f"{wish!r} cannot be done now")
        self.version += 1
        # The person may look or leave after any move, so none is played before it is to be shown.
        continued = request["do"] == "continue"
        self._play_for_agents(continued if request.get("slowly") else _MOVES_AT_ONCE)
        if not (continued and self.phase == "waiting"):
            self._try_saving()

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
        state: Json = {"version": self.version, "phase": self.phase, "warming": self.warming}
        if not (match := self.match):
            saved = self._saved()
            return state | {"saved": saved and self._saved_json(*saved)}
        if self.phase == "over":
            endings = match.game.endings(PERSON)
            state["gains"] = [[0] * len(match.names), *(view.winnings for view in endings)]
            state["stacks"] = match.stacks
            state["standings"] = [each._asdict() for each in match.standings()]
            state["verdict"] = match.verdict(self._names)
            state["unseen"] = max(match.game.hands_ended - self._frames[-1]["hand"], 0)
        return state | {
            "match": self._begun,
            "table": self._table,
            "frames": list(self._frames),
            "moves": moves_json(match.view) if self.phase == "turn" else None,
            "mayLook": self.phase in ("turn", "waiting") and match.may_look,
            "file": str(self.file.path) if self.file and self.file.path else None,
            "problem": self._failure or self._unsaved,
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
            self._unsaved = f"Not saved: {error}"
        else:
            self._unsaved = None

    def _saved(self) -> tuple[Path, tp.History] | None:
        """The match that an earlier server played last."""
        asked_for = self._asked_for
        return latest_match(saved_as(asked_for) if asked_for else MATCHES.glob("*.toml"))

    def _saved_json(self, path: Path, history: tp.History) -> Json:
        assert history.net
        saved: Json = {"file": str(path), "hand": len(history.hands), "hands": history.rules.hands}
        saved |= {"finished": history.finished, "gain": None, "obstacle": None}
        try:
            if self.lobby.seated_in(history)[0] is not None:
                stacks = history.hands[0].stacks
                start = stacks[PERSON] if stacks else history.rules.chips
                saved["gain"] = gain = history.net[PERSON]
                saved["finished"] = history.finished or -gain == start
        except ValueError as error:
            saved["obstacle"] = str(error)
        return saved

    def _next_seed(self) -> int | None:
        # Another for each match: the last one's history has shown its cards.
        return None if self._seed is None else self._seed + self._started

    def _start(self, choices: Json) -> None:
        file = MatchFile(self._asked_for or MATCHES / f"{time.strftime('%Y%m%d-%H%M%S')}.toml")
        self._seat(self.lobby.match(choices, self._next_seed()), file)
        self.chosen = choices

    def _resume(self, path: Path, history: tp.History) -> None:
        """Go on from a saved match's last move, with that move's hand on the table."""
        match = self.lobby.match_like(history, self._next_seed())
        *earlier, latest = [hand.moves for hand in history.replay().played() if hand.moves] or [()]
        for move in chain(*earlier):
            match.repeat(move)
        match.news()
        views = [match.game.view(PERSON, open_cards=match.person is None)]
        for move in latest:
            match.repeat(move)
            views += match.news()
        if match.history() != history:
            raise ValueError(f"{path} is not a match that was played here")
        self._seat(match, MatchFile.holding(path, history), views)

    def _seat(self, match: Match, file: MatchFile, views: Sequence[tp.View] = ()) -> None:
        """`views` are the hand that is on the table, then any to come."""
        rules, coach = match.game.rules, None
        if match.person is not None:
            coach = self.lobby.coaching(rules, PERSON, policies(rules, match.agents))
        self.match, self.file, self._coach = match, file, coach
        self._started, self._begun = self._started + 1, self.version
        self._failure, self._left = None, False
        self._names, agents = names_and_agents(match.names, self.lobby.against, match.person)
        self._table = table_json(rules, self._names, match.person, agents)
        self._coming = deque(views or [match.game.view(PERSON, open_cards=match.person is None)])
        self._deal()

    def _deal(self) -> None:
        self._frames.clear()
        hand = self._coming[0].hand
        while self._coming and self._coming[0].hand == hand:
            self._show(self._coming.popleft())

    def _play_for_agents(self, moves: int) -> None:
        for _ in range(moves):
            if self.phase != "waiting":
                return
            self._play(None)

    def _play(self, action: tp.Action | None) -> None:
        """The person's move, or with None that of the agent to act."""
        match = self.match
        assert match
        try:
            match.play(match.agent_move() if action is None else action)
        except tp.IllegalAction:
            raise
        except ValueError as error:  # somebody's own agent has failed, which ends the match
            self._left, self._failure = True, str(error)
            return
        self._coming += match.news()
        self._show(self._coming.popleft())

    def _show(self, view: tp.View) -> None:
        self._frames.append(frame(view, self._names) | {"number": next(self._numbers)})
