"""A second opinion on small finite models: every path, every run, and concrete values only.

It shares the reader and the plain evaluator with the product, and nothing that decides a verdict.
"""
