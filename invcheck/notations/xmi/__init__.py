"""XMI, as UML tools export it."""
