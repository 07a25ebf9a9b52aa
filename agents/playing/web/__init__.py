"""A table in the browser: a local server, and the plain files in `static/` that it sends.

The page draws frames and sends moves. The game, the agents and every hidden card stay here.
"""
