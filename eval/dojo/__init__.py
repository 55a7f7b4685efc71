"""Replays AgentDojo's tool calls through the real Albert, with a hostile agent and judge."""
