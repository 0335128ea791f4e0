"""The command line: options in, report out. Start at `main`."""
