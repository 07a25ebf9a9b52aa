"""The kinds of agent: a network, a table, a Stable-Baselines3 model, a function."""
