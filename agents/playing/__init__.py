"""A person at the terminal: playing against agents, or stepping through a hand history."""
