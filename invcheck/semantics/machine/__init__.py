"""The step function. `stepper` is its face, and `moments` its data."""
