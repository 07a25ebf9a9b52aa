"""Self-play by PPO."""
