import pickle
from dataclasses import fields

import gymnasium
import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import bot, compare, evaluate, load, style, tournament
from teenpatti_agents.playing.match import Match, NamedAgent
from teenpatti_agents.policies import network
from teenpatti_agents.policies.function import situations

from .helpers import CALLER, ODDS, RANDOM, TIGHT, Packs, command, refusal

MODULE = """
import numpy as np
import teenpatti_agents
from teenpatti_env import Action

@teenpatti_agents.bot
def packer(view):
    assert view.rules.boot == min(view.paid) == 7
    return view.legal[0]

@teenpatti_agents.bot
def broken(view):
    return 1 / 0

class Uniform:
    def __init__(self):
        self.share = lambda mask: mask / mask.sum(axis=1, keepdims=True)  # does not pickle

    def probabilities(self, observation, action_mask):
        return self.share(action_mask.astype(np.float32))

uniform = Uniform()

def bare(view):
    return Action.PACK
"""


@pytest.fixture
def mine(here):
    (here / "mine.py").write_text(MODULE)
    (here / "unfinished.py").write_text("def (")


@pytest.mark.parametrize(
    "rules",
    [
        tp.Rules(),
        tp.Rules.preset("app", variant="joker", boot=3, a23="lowest"),
        tp.Rules.preset("match", players=7, chips=47, boot=7, reward="win"),
        tp.Rules(players=3, variant="best_of_four", ranks=6, blind_limit=0, boot=1000),
    ],
)
def test_a_bot_sees_the_environments_view_with_seats_counted_from_itself(rules):
    env, rng = tp.env(rules), np.random.default_rng(0)
    for seed in range(10):
        env.reset(seed=seed)
        while not any(env.terminations.values()):
            seen, view = env.last()[0], env.unwrapped.view(env.agent_selection)
            mask = seen["action_mask"][None]
            (decoded,) = situations(seen["observation"][None], mask, rules.boot)
            expected = {field.name: getattr(view, field.name) for field in fields(tp.Situation)}
            for name in ("chips", "paid", "seen", "status"):
                if by_seat := expected[name]:
                    expected[name] = by_seat[view.seat :] + by_seat[: view.seat]
            expected |= {"seat": 0, "dealer": (view.dealer - view.seat) % rules.players}
            expected |= {"cards": decoded.cards, "turn_up": decoded.turn_up}  # suits are renamed
            assert vars(decoded) == expected
            assert decoded.hand_name == view.hand_name
            assert sorted(c[0] for c in decoded.cards or ()) == sorted(
                c[0] for c in view.cards or ()
            )
            env.step(tp.sample_actions(mask * [0.1, 1, 1, 0.5, 1, 1, 1, 1], rng)[0])


@pytest.mark.parametrize(
    "choose",
    [
        lambda view: dict.fromkeys(view.legal, 1 / len(view.legal)),
        lambda view: [(action in view.legal) / len(view.legal) for action in tp.Action],
    ],
)
def test_a_bot_may_return_probabilities(choose):
    assert evaluate(bot(choose), ODDS, deals=100).mean == evaluate(RANDOM, ODDS, deals=100).mean


@pytest.mark.parametrize("choice", [None, "chaal", 8, -1, True, 2.0, [0.5, 0.5], {"pack": 1}])
def test_anything_else_from_a_bot_is_refused(choice):
    def muddled(view):
        return choice

    with pytest.raises(ValueError, match=r"agent muddled returned .* not an action"):
        evaluate(bot(muddled), CALLER, deals=2)


@pytest.mark.parametrize("name", ["mine:uniform", "mine:Uniform", "mine.py:uniform"])
def test_an_object_or_a_class_loads_from_the_current_folder_and_pickles(mine, name):
    result = evaluate(pickle.loads(pickle.dumps(load(name))), ODDS, deals=100)
    assert (result.agent, result.mean) == (name, evaluate(RANDOM, ODDS, deals=100).mean)


@pytest.mark.slow
def test_workers_play_a_users_bot_and_change_no_number(mine, capsys):
    words = "evaluate mine:Uniform --against mine:packer --boot 7 --players 2 --deals 2100".split()  # noqa: SIM905
    assert command(capsys, *words, "--workers", 2) == command(capsys, *words)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("mine:broken", "agent mine:broken raised ZeroDivisionError: division by zero ("),
        ("mine:broken", "mine.py, line 13)"),
        ("mine:bare", "@teenpatti_agents.bot"),
        ("mine:absent", "has nothing called absent"),
        ("absent:agent", "No module named 'absent'"),
        ("unfinished:agent", "SyntaxError"),
        ("absent.zip", "absent.zip is missing"),
        ("nobody", "there is no agent 'nobody'"),
    ],
)
def test_a_faulty_agent_is_one_line(mine, capsys, name, complaint):
    assert complaint in refusal(capsys, "evaluate", name, "--deals", 2)


class Suspect:
    name = "suspect"

    def __init__(self, answer):
        self.answer, self.calls = answer, 0

    def probabilities(self, observation, mask):
        self.calls += 1
        sound = RANDOM.probabilities(observation, mask), TIGHT.probabilities(observation, mask)
        return self.answer(self, *sound)


def test_a_sharp_network_is_not_refused_for_its_rounding(monkeypatch):
    def rounded(layers, values):
        """As a matrix product, whose last digits depend on the size of the batch."""
        noise = np.random.default_rng(len(values)).normal(size=(len(values), 8))
        return 0.01 * noise.astype("f")

    monkeypatch.setattr(network, "forward", rounded)
    agent = network.Network(np.array([0]), [(np.zeros((1, 8), "f"), np.zeros(8, "f"))])
    assert evaluate(agent, ODDS, deals=50).deals == 50


@pytest.mark.parametrize("as_opponent", [False, True])
@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (lambda self, a, b: a * np.nan, "NaN"),
        (lambda self, a, b: a[:, :7], "shape"),
        (lambda self, a, b: a * 0 + 1 / 8, "illegal"),
        (lambda self, a, b: a if self.calls < 3 else b, "earlier calls"),
        (lambda self, a, b: np.concatenate([a[:10], b[10:]]), "row order"),
    ],
)
def test_unsound_answers_stop_the_run_and_name_the_agent(answer, complaint, as_opponent):
    pair = [Suspect(answer), ODDS]
    with pytest.raises(ValueError, match=f"agent suspect .*{complaint}"):
        evaluate(*(pair[::-1] if as_opponent else pair), deals=50)


def test_a_bot_that_rolls_its_own_dice_is_told_to_return_probabilities():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="return probabilities"):
        evaluate(bot(lambda view: rng.choice(view.legal)), ODDS, deals=20)


def test_a_bot_is_told_the_boot_wherever_it_is_seated():
    boots = set()

    @bot
    def notes_the_boot(view):
        boots.add(view.rules.boot)
        return view.legal[-1]

    single = gymnasium.make("TeenPatti-v0", opponents=notes_the_boot, boot=3)
    single.reset(seed=0, options={"seat": 1})
    gymnasium.make_vec("TeenPatti-v0", 4, opponents=[notes_the_boot], boot=4).reset(seed=0)
    match = Match(tp.Rules(players=2, boot=5), "me", [NamedAgent("bot", notes_the_boot)], seed=0)
    match.play(tp.Action.CHAAL)
    match.agent_move()
    evaluate(ODDS, [ODDS, notes_the_boot, ODDS], tp.Rules(boot=6), deals=2)
    assert boots == {3, 4, 5, 6}


def test_a_bot_that_is_called_directly_answers_only_if_the_boot_does_not_matter():
    in_boots = bot(lambda view: tp.Action.CHAAL if view.pot / view.rules.boot == 4 else 0)
    in_chips = bot(lambda view: tp.Action.CHAAL if view.pot < 30 else tp.Action.PACK)
    tables = tp.Tables(1, boot=5, seed=0)
    question = tables.reset()[1:3]
    assert in_boots.probabilities(*question).argmax() == tp.Action.CHAAL
    assert in_chips.for_rules(tables.rules).probabilities(*question).argmax() == tp.Action.CHAAL
    with pytest.raises(ValueError, match="for_rules"):
        in_chips.probabilities(*question)


def test_every_call_takes_names():
    assert evaluate("odds", "tight", deals=20) == evaluate(ODDS, TIGHT, deals=20)
    assert compare("odds", "tight", "caller", deals=20) == compare(ODDS, TIGHT, CALLER, deals=20)
    assert tournament(["odds", TIGHT], deals=20) == tournament([ODDS, TIGHT], deals=20)
    assert style("odds", "tight", deals=20) == style(ODDS, [TIGHT], deals=20)
    assert evaluate("odds", "nash", deals=20) == evaluate(ODDS, load("nash"), "heads_up", deals=20)


def test_a_list_of_opponents_sits_in_that_order_clockwise_from_the_agent():
    class Checks(tp.Player):
        def act(self, view):
            return tp.Action.CHAAL if tp.Action.CHAAL in view.legal else tp.Action.LOOK

        def hand_ended(self, view):
            assert view.status[(view.seat + 1) % 3] == "packed"
            assert view.status[(view.seat + 2) % 3] != "packed"

    result = evaluate(Checks(), [Packs(), "caller"], deals=10)
    assert result.opponent == "packs + caller"
    assert evaluate(ODDS, [TIGHT] * 3, deals=20).mean == evaluate(ODDS, TIGHT, deals=20).mean
    with pytest.raises(ValueError, match="a list of 3, not of 2"):
        evaluate(ODDS, [TIGHT, CALLER], "standard")
