"""Each report gives its headings, its rows, and what it could not examine."""
