"""PlantUML state and sequence diagrams."""
