"""A table as text."""

from ..view import View


def table_text(view: View) -> str:
    lines = [f"Hand {view.hand} of {view.rules.hands}: pot {view.pot}, stake {view.stake}"]
    for seat, status in enumerate(view.status):
        cards = " ".join(view.known.get(seat, ["??"] * 3))
        state = ("seen" if view.seen[seat] else "blind") if status == "betting" else status
        marker = ">" if seat == view.to_act else " "
        lines.append(f"{marker} player_{seat}  {cards}  {state}, paid {view.paid[seat]}")
    return "\n".join(lines)
