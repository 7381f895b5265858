"""Asks about traces in files by the routes that a server has, so that the two cannot come to differ."""

import asyncio
from collections.abc import Mapping

import httpx

from kafka_lineage.errors import LineageError
from kafka_lineage.facts import Json
from kafka_lineage.files.loader import Loaded
from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.jobs import running
from lineage_api.web.service import Service


def ask_files(loaded: Loaded, path: str, parameters: Mapping[str, Json]) -> Json:
    # No setting is taken from the environment, which may describe a server: its folder, its tokens, its publisher.
    service = Service(MemoryStore(loaded.facts), Settings.model_construct(), live=False, set_aside=loaded.set_aside)
    given = {name: value for name, value in parameters.items() if value is not None}

    async def ask() -> httpx.Response:
        transport = httpx.ASGITransport(create_app(service))
        async with running(service), httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.get(path, params=given)

    reply = asyncio.run(ask())
    if not reply.is_success:
        raise LineageError(reply.json()["detail"])
    return reply.json()
