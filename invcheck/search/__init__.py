"""Which states can be reached. `reach` answers that for any space of states."""
