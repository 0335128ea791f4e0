"""MontiArc's sequence diagrams (`.sd`)."""
