"""How much may be set through the API. The routes and `labels import` hold to the same limits."""

WORD_LIMIT = 200
"""Characters in an owner or a tag."""
TAGS_LIMIT = 50
DESCRIPTION_LIMIT = 4000
EDITS_LIMIT = 50_000
"""In one request."""
