"""A scenario read from top to bottom: `turns` says what may come next, `phases` what it does."""
