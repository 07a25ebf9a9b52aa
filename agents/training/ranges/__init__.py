"""Self-play that learns for every hand at once, from trees of play and each seat's range."""
