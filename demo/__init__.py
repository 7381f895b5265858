"""The demo: its topics, users and traffic, and the code that runs them."""
