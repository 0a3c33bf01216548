"""Whatever a client sends, a service answers it or refuses it, and never fails."""

import json
import random

import pytest

from paribus.daemon.wire import Packet
from paribus.skills.assembly import all_services

TOPICS = {
    topic: kind
    for service in all_services()
    for topic, kind in service.requests.items()
    if not kind.internal
}
STRINGS = {
    "date": ["2027-03-02", "2027-03-09", "1000-01-01", "9000-12-31", "2027-02-30"],
    "date-time": [
        "2027-03-02T09:00:00Z",
        "2027-03-02T10:00:00+01:00",
        "2027-03-03T15:00:00Z",
        "1000-01-01T00:00:00+14:00",
        "9000-12-31T23:59:59Z",
    ],
    None: [
        "",
        "1",
        "x",
        "x",
        "a@example.org",
        "tomorrow at 3",
        "next week",
        "never before 10",
        "\x00\x1b[2J\n",
        "../..",
        "%s'\"",
        "é" * 300,
        "9" * 30,
    ],
}


def sample(schema, definitions, chance, depth=0):
    """A value near what the schema asks for, so that most get past validation."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if depth > 5 or chance.random() < 0.02:
        return chance.choice([None, [], {}, "x", -1, True])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return sample(chance.choice(choices), definitions, chance, depth)
    if "enum" in schema or "const" in schema:
        return chance.choice(schema.get("enum") or [schema["const"]])

    def inner(part):
        return sample(part if isinstance(part, dict) else {}, definitions, chance, depth + 1)

    match schema.get("type"):
        case "object" if "properties" in schema:
            required = schema.get("required", ())
            fields = schema["properties"].items()
            return {
                key: inner(part) for key, part in fields if key in required or chance.random() < 0.5
            }
        case "object":
            return {
                key: inner(schema.get("additionalProperties"))
                for key in chance.sample(STRINGS[None], chance.randint(0, 2))
            }
        case "array" if "prefixItems" in schema:
            return [inner(part) for part in schema["prefixItems"]]
        case "array":
            return [inner(schema.get("items")) for _ in range(chance.randint(0, 3))]
        case "integer" | "number":
            edges = [schema[key] for key in ("minimum", "maximum") if key in schema]
            return chance.choice([0, 1, 1, 2, 30, -1, 10**20, *edges])
        case "boolean":
            return chance.random() < 0.5
        case "null":
            return None
    return chance.choice(STRINGS.get(schema.get("format"), STRINGS[None]))


@pytest.mark.parametrize("seed", range(3))
def test_no_request_makes_a_handler_fail(computer, seed):
    chance, replies = random.Random(seed), []
    computer.listen("reply/#", lambda packet: replies.append(json.loads(packet.payload)))
    schemas = {topic: kind.model_json_schema() for topic, kind in sorted(TOPICS.items())}
    for number, topic in enumerate(chance.choices(list(schemas), k=8 * len(schemas))):
        request = sample(schemas[topic], schemas[topic].get("$defs", {}), chance)
        request = (request if isinstance(request, dict) else {}) | {"id": number}
        computer.bus.publish(Packet(topic, json.dumps(request).encode()))
        computer.world.settle()
        assert replies[-1]["cause"] == str(number), (topic, request)
        assert computer.parked() == [], (topic, request)
