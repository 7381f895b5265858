"""Card payments: everyday ones, one true spree, and one till that sends cents where euros are expected."""

import itertools
import json
import random
import time
from collections.abc import Iterator
from typing import Any

from confluent_kafka import Producer

from demo.flink import PAYMENTS_TOPIC

MINUTE = 60_000
SPACING = 5000
PLANTED = {"card": "card-7", "merchant": "bakery", "till": "till-9", "amount": 4250, "currency": "EUR"}
_SPREE = {"card": "card-3", "merchant": "electronics", "till": "till-2", "currency": "USD"}
_SPECIAL: dict[int, dict[str, Any]] = {
    26: _SPREE | {"amount": 899},
    28: _SPREE | {"amount": 1249},
    30: _SPREE | {"amount": 640},
    41: PLANTED,
}
_ALSO_THAT_MINUTE = {38: "card-7", 44: "card-7"}


def payments(start: int) -> Iterator[dict[str, Any]]:
    """Without end, and the same each time. The planted one is `pay-0041`, in the fourth minute."""
    chance = random.Random(7)
    for number in itertools.count():
        payment = {
            "id": f"pay-{number:04}",
            "time": start + number * SPACING,
            "card": _ALSO_THAT_MINUTE.get(number, f"card-{number % 8 + 1}"),
            "merchant": chance.choice(["bakery", "books", "fuel", "grocer"]),
            "till": f"till-{chance.randint(1, 5)}",
            "amount": round(chance.uniform(3, 60), 2),
            "currency": chance.choice(["EUR", "EUR", "EUR", "GBP", "USD"]),
            "cvc": f"{chance.randrange(1000):03}",
            "status": "declined" if number % 11 == 10 else "approved",
        }
        yield payment | _SPECIAL.get(number, {})


def feed(client: dict[str, Any]) -> None:
    """Send the last five minutes at once, so that the alerts come promptly, and then keep pace with the clock."""
    producer = Producer({**client, "client.id": "card-tills"})
    for payment in payments(int(time.time() * 1000) // MINUTE * MINUTE - 5 * MINUTE):
        producer.poll(0)
        time.sleep(max(0, payment["time"] / 1000 - time.time()))
        # One partition keeps them in order, which the job's watermarks rely on.
        producer.produce(PAYMENTS_TOPIC, json.dumps(payment), payment["card"], partition=0)
