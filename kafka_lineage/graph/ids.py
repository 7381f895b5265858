"""The ids of nodes and edges. They are released, so the same names must always give the same ids."""

import hashlib

from kafka_lineage.identity.application import EvidenceRank, IdentityKey


def make_id(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=9).hexdigest()


def identity_id(cluster: str, identity_key: IdentityKey) -> str:
    name = "" if identity_key.rank is EvidenceRank.PRINCIPAL else identity_key.name
    # This rank keeps the word that its ids were first made with.
    rank = "CROWD" if identity_key.rank is EvidenceRank.UNATTRIBUTED else identity_key.rank.name
    return make_id(cluster, rank, name, identity_key.account)
