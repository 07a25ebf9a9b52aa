"""Seat any `text -> text` function at a table. Put a call to your model in place of `stand_in`."""

from collections.abc import Callable

import gymnasium

import teenpatti_env as tp

Model = Callable[[str], str]


def stand_in(prompt: str) -> str:
    """Answers as a chatty model might."""
    if "  accept:" in prompt:
        return "Sure, I accept the sideshow."
    if "You have not looked" in prompt:
        return "Let me look at my cards first."
    if "(high card" in prompt.partition("Your cards:")[2]:
        return "These cards are weak, so I fold."
    return "I could pack or raise here, but the price is fair.\nMove: chaal"


def choose(model: Model, view: tp.View, tries: int = 3) -> tp.Action:
    """Ask until the answer is a legal move, telling the model what was wrong with the last."""
    prompt = tp.view_text(view)
    for _ in range(tries):
        answer = model(prompt)
        try:
            return tp.parse_move(answer, view)
        except ValueError as error:
            prompt += f"\n\nYour answer was refused: {error}."
    return tp.Action.PACK if tp.Action.PACK in view.legal else tp.Action.REFUSE


def play(model: Model, hands: int = 20, seed: int = 0) -> float:
    """The boots that the model wins from three textbook players."""
    env = gymnasium.make("TeenPatti-v0", opponents="textbook", hands=hands)
    env.reset(seed=seed)
    boots, ended = 0.0, False
    while not ended:
        view: tp.View = env.get_wrapper_attr("view")()
        # If the others packed every hand before its turn, a chaal collects the reward.
        action = choose(model, view) if view.legal else tp.Action.CHAAL
        _, reward, ended, _, _ = env.step(action)
        boots += float(reward)
    return boots


if __name__ == "__main__":
    print(f"{play(stand_in):+g} boots in 20 hands")
