"""Self-play by ranges, the default method: a policy gradient for all hands at once.

The network reads only what the whole table sees, and gives each action's logit for each bucket of
hand strength. So a seat's moves give its range by Bayes' rule, and no cards need be dealt.

    for each update:                                                      # learner.py
        open some tables, and seat the policy, the league and the exploiter     # dealer.py
        for each part of the tables, on any thread:                       # step.py
            sample a tree from each, which values every action of one seat, the hero,
                with every bucket                                         # ../../ranges
            advantage = value / pot - entropy's pull - the magnet's pull, less its mean
            gradient = the policy gradient + a barrier, / probability     # gradient.py
            carry that back to the weights                                # backpropagation.py
        add up the parts, and take one step with SOAP                     # soap.py
        now and then, do the same for the exploiter, whose rivals are all the policy
        move the magnet, and the average that is saved as the agent, towards the policy

Plain self-play circles round a bluffing game's equilibrium. Four things damp that: a bonus for
entropy, a log barrier that keeps every action in use, a KL pull towards a moving average of the
policy (magnetic mirror descent: Sokota et al., 2023), and saving a slower average. Dividing by the
probability is the natural gradient of a softmax, as in NeuRD (Hennes et al., 2020). The exploiter
(as in Vinyals et al., 2019) only ever attacks, and so finds faults that self-play leaves alone.
"""
