"""Times invcheck as a whole process, beside its peers or against a limit."""
