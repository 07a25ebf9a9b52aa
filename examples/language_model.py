"""Seat any `text -> text` function at a table. Put a call to your model in place of `stand_in`."""

import teenpatti_agents as ta
import teenpatti_env as tp


def stand_in(prompt: str) -> str:
    """Answers as a chatty model might."""
    if "  accept:" in prompt:
        return "Sure, I accept the sideshow."
    if "You have not looked" in prompt:
        return "Let me look at my cards first."
    if "(high card" in prompt.partition("Your cards:")[2]:
        return "These cards are weak, so I fold."
    return "I could pack or raise here, but the price is fair.\nMove: chaal"


if __name__ == "__main__":
    player = ta.TextPlayer(stand_in, prompt=tp.Prompt(hint="name"), tries=3)
    result = ta.evaluate(player, "textbook", deals=100)
    print(f"{result.mean:+.2f} boots a hand ({result.low:+.2f} to {result.high:+.2f})")
    print(f"{result.refused:.0%} of its answers were refused")
