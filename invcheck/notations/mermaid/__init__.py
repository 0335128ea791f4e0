"""Mermaid state and sequence diagrams."""
