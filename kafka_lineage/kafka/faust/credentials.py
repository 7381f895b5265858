"""Faust's credentials as aiokafka takes them, by a function that Faust does not export."""

from faust.transport.drivers.aiokafka import credentials_to_aiokafka_auth

__all__ = ["credentials_to_aiokafka_auth"]
