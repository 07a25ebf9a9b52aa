"""Sampled traversal of the public tree, with a range over buckets of strength for every seat.

It gives one seat, the hero, the value of every legal move with every bucket at once. It is
public chance sampling (Johanson et al., 2012) with the baselines of variance-reduced Monte Carlo
CFR (Schmid et al., 2019), on the engine's own tables:

    nodes = a root for each table, with every seat's range the whole deck
    while there are nodes:                                       # traversal.py
        ask each node's agent for its probabilities by bucket    # policy.py
        for each legal move, on a copy of the table:             # expand.py
            update the mover's range by Bayes' rule              # nodes.py
            baseline = what each of the hero's buckets would win if all showed now
            keep the copy as a node, with a probability q
    for each node, deepest first:                                # expand.backup
        its move's value = baseline + (the node's value - baseline) / q

So the values are unbiased, with no luck of the cards and no critic.
"""
