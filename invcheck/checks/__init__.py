"""One file for each family of rules: a model in, findings out. Start at `everything`."""
