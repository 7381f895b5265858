"""`python -m lineage_api.web.openapi` prints the OpenAPI document, from which the page's types are generated."""

import json

from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.service import Service

if __name__ == "__main__":
    print(json.dumps(create_app(Service(MemoryStore(), Settings.model_construct())).openapi(), indent=2))
