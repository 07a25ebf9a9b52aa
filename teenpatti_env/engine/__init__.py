"""The game, written once and compiled. It checks no bounds: its callers do."""
