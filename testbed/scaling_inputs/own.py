"""Our own formats: exports and lineage.toml."""

from kafka_lineage.facts import FactSet
from kafka_lineage.files.export import export_chunks
from kafka_lineage.sources.audit import AuditDeduplicator
from testbed.audit_load import CLUSTER
from testbed.scaling_inputs.sample import NOW, Sample, case, each, fetch, numbered, traffic


@case("Export", "facts", 300)
def export(count: int) -> Sample:
    folder = AuditDeduplicator()
    folder.add("audit", range(count), traffic(count).encode().splitlines(), NOW)
    return Sample(
        {"export": b"".join(export_chunks(FactSet(folder.take_all())))}, each(count, "t#", "a0x"), requests=count
    )


@case("lineage.toml", "rules and clients", 60)
def rules(count: int) -> Sample:
    text = numbered('[[applications]]\nname = "app#"\nprincipal = "User:a#x"\n', count, "")
    audit = "\n".join(fetch(n, n) for n in range(count))
    return Sample({"lineage.toml": text, "audit": audit}, each(count, "t#", "app#"))


@case("lineage.toml", "labels and topics", 100)
def labels(count: int) -> Sample:
    text = numbered('[[labels]]\nmatch = ["topic:t#", "topic:t#.*"]\nowner = "o#"\ninternal = false\n', count, "")
    return Sample({"lineage.toml": text, "audit": traffic(count)}, each(count, "t#", "a0x"), owned=count)


@case("lineage.toml", "topics of one mirror", 100)
def mirrored(count: int) -> Sample:
    topics = numbered('"t#"', count)
    text = f'[[mirrors]]\nsource = "{CLUSTER}"\ntarget = "b"\nprefix = "a."\ntopics = [{topics}]\n'
    flows = each(count, "t#", "a0x") | each(count, "t#", f"{CLUSTER}->b", "a.t#")
    return Sample({"lineage.toml": text, "audit": traffic(count)}, flows)
