"""`python -m lineage_api.web.openapi` prints the OpenAPI document, from which the page's types are generated."""

import json

from lineage_api.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.service import Service
from lineage_kafka.settings import Settings

if __name__ == "__main__":
    print(json.dumps(create_app(Service(MemoryStore(), Settings.model_construct())).openapi(), indent=2))
