"""The loops of flows that run for each item."""
