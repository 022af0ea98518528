"""Graphs in and out: tsenum's own text and JSON, and other tools' formats."""
