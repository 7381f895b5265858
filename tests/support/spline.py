"""Checks of what we give Spline."""


def check_as_the_server_does(plan):
    """The rules that Spline's producer applies beyond its schemas, and that every reference leads somewhere."""
    operations = plan["operations"]
    listed = [operations["write"], *operations.get("reads", ()), *operations.get("other", ())]
    by_id = {operation["id"]: operation for operation in listed}
    attributes = {attribute["id"]: attribute for attribute in plan.get("attributes", ())}
    assert len(by_id) == len(listed)
    assert len(attributes) == len(plan.get("attributes", ()))
    assert all(name.isascii() and name.replace("-", "").isalnum() for name in (*by_id, *attributes))
    reached = set()

    def owner_of_schema(operation, path):
        assert operation["id"] not in path
        reached.add(operation["id"])
        owners = {owner_of_schema(by_id[child], {*path, operation["id"]}) for child in operation.get("childIds", ())}
        if "output" in operation:
            assert set(operation["output"]) <= attributes.keys()
            return operation["id"]
        assert len(owners) <= 1, "ambiguous schema"
        return next(iter(owners), None)

    owner_of_schema(operations["write"], set())
    assert reached == by_id.keys()
    types = {each["id"] for each in plan["extraInfo"].get("dataTypes", ())}
    for attribute in attributes.values():
        assert attribute["dataType"] in types
        assert all(ref["__attrId"] in attributes for ref in attribute["childRefs"])


def flow_of(plan):
    operations = plan["operations"]
    return [uri for read in operations["reads"] for uri in read["inputSources"]], operations["write"]["outputSource"]
