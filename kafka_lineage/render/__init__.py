"""Answers in the forms that people and other tools read. Names stay text in each."""
