"""Each system that we learn from has a folder here, and an entry in `registry.SOURCES`.

    statements.py    the types of what is stored, and how the system's replies become that
    interpreter.py   what the stored values mean for the graph; it knows no network and no clock
    collector.py     polls the live system, if it can be polled
    files.py         recognises its saved files, if it has any

Audit logs give activities and need no interpreter. Each dialect is a module of `audit`, listed in `audit.dialects`.
"""
