"""The game for Python: checked tables over the engine, and what each seat knows of them."""
