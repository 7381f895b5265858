"""Holds the limit on names against what is stored. A forwarder's own count starts again whenever it does."""

from collections.abc import Sequence

import msgspec

from kafka_lineage.facts import ActivityDelta, Fact
from kafka_lineage.kafka.state.shard import Shard
from kafka_lineage.sources.audit.name_limit import NameLimit

_WORTH_KEEPING = 50
"""Fewer names than this are counted again when a new one comes, as most principals never have more."""


class StoredNames:
    """The limit on names in one partition of the table."""

    def __init__(self) -> None:
        self._limits: dict[tuple[str, str], NameLimit] = {}

    def sort_out(
        self, shard: Shard, updates: Sequence[Fact | ActivityDelta]
    ) -> tuple[list[Fact | ActivityDelta], list[ActivityDelta]]:
        """Those to merge; and those past the limit under their new keys, which may belong to another partition.

        Whole facts all pass, so that an import loses nothing.
        """
        deltas = (update for update in updates if isinstance(update, ActivityDelta) and update.key.principal)
        new = shard.missing({delta.key: None for delta in deltas})
        limits = {
            principal: self._limits.get(principal) or NameLimit(shard.activities_of(*principal))
            for principal in {key[:2] for key in new}
        }
        renamed = {key: admitted for key in new if (admitted := limits[key[:2]].admit(key)) != key}
        self._limits |= {principal: limit for principal, limit in limits.items() if len(limit) >= _WORTH_KEEPING}
        kept: list[Fact | ActivityDelta] = []
        past: list[ActivityDelta] = []
        for update in updates:
            if renamed and isinstance(update, ActivityDelta) and update.key in renamed:
                past.append(msgspec.structs.replace(update, key=renamed[update.key]))
            else:
                kept.append(update)
        return kept, past
