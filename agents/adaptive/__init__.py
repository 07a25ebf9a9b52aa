"""`adaptive`: a player that starts as `pretrained` and leans on what it sees.

    after each hand:
        count each rival's moves by situation, and the hands that it showed      # counts.py
    at the first move of the next:
        reading = reader(a rival's counts, the other rivals')                    # networks.py
    at each move:                                                                # player.py
        if the readings leave it likely that every rival is `pretrained`, play as that does
        otherwise play response(observation, the readings of the rivals still in)

`training/adaptive/` makes the two networks.
"""
