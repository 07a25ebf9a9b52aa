"""Training the adaptive player, in matches against rivals that are drawn at random.

    fit the traits: the principal components of how such rivals play             # traits.py
    repeat, taking the table sizes in turn:                                      # learner.py
        play on in many matches, as the player would                             # matches.py
        teach the reader each rival's true traits, from its counts
        traverse a hand at some of those tables, and improve the response by its values

So the response is to all the rivals that might have left such counts, not to the likeliest.
"""
