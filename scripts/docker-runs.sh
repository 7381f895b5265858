#!/usr/bin/env bash
# Succeeds if a Docker engine answers in time.
# shellcheck source=scripts/docker-common.sh
. "$(dirname "$0")/docker-common.sh"
within "$ANSWER_SECONDS" docker info >/dev/null 2>&1
