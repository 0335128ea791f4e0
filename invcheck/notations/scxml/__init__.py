"""SCXML, the W3C notation for statecharts."""
