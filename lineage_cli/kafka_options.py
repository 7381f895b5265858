"""The flags of the commands that work on the cluster that holds our topics."""

from pathlib import Path
from typing import Annotated

import typer

BootstrapServer = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="The cluster that holds our topics.", show_default=False)
]
CommandConfig = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Java client properties, for SASL and TLS.", show_default=False)
]
MetricsPort = Annotated[
    int | None, typer.Option(metavar="PORT", help="Serve /healthz, /readyz and /metrics here.", show_default=False)
]
