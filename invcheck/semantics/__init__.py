"""What a machine does in one step, and what may come next in a scenario. Start at `machine`."""
