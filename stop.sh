#!/usr/bin/env bash
# Stops what start.sh started, in either mode. With --clean, also removes the demo's data.
set -e
cd "$(dirname "$0")"
# shellcheck source=scripts/local-python.sh
. scripts/local-python.sh

usage="Usage: ./stop.sh [--clean]"
case $* in
    "" | --clean) ;;
    -h | --help) echo "$usage"; exit 0 ;;
    *) printf 'Unknown option %s\n%s\n' "$*" "$usage" >&2; exit 2 ;;
esac

status=0
# A demo with a run folder of its own is a local one, and must not stop a Docker demo beside it.
if [ -z "${DEMO_RUN_DIR:-}" ]; then
    scripts/docker-stop.sh "$@" || status=$?
fi
if [ -d "${DEMO_RUN_DIR:-.run}/local" ]; then
    (run_local stop "$@") || status=$?
else
    echo "No local demo is running."
fi
if [ $# -gt 0 ] && [ -z "${DEMO_RUN_DIR:-}" ]; then
    rmdir .run 2>/dev/null || true
fi
exit "$status"
