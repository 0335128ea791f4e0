"""The notations that invcheck reads and writes. Start at `files`."""
