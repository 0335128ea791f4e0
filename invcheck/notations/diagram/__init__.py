"""What PlantUML and Mermaid share: how labels and notes are read, and what is built of them."""
