"""`.inv`, invcheck's own notation."""
