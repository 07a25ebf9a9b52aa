"""Exact methods: equilibria for two players, and best responses wherever deals can be listed."""
