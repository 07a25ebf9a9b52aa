"""Reasoning about every hand at once: what the solver, training, `exploit` and reviews share.

hands.py       classes of hands, exact or in buckets; a range has a number for each
policy.py      what a policy does at a node with each of them
beliefs.py     the ranges that a line of betting implies
tree.py        the whole public tree from any root, for the exact methods
openings.py    tables for trees to grow from
traversal.py   a sample of that tree, for larger games; the other files are its kernels
"""
