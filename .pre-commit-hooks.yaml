- id: invcheck
  name: invcheck
  description: Prove that state machines and sequence diagrams agree
  entry: invcheck check
  language: python
  # A change to one file can break a scenario in another, so the whole model is checked.
  pass_filenames: false
  files: (?i)(\.(inv|puml|plantuml|pu|iuml|wsd|mmd|mermaid|md|markdown|mdx|sd|uml|xmi|xml|scxml)|(^|/)(invcheck|pyproject)\.toml)$
