#!/usr/bin/env bash
# Stops the Docker stack, if docker-start.sh started one. With --clean, also removes its volumes.
set -u
cd "$(dirname "$0")/.." || exit 2
. scripts/docker-common.sh

# Outlives a plain stop, so that a later --clean still knows whose volumes are left.
VOLUMES=.run/docker-volumes

down() {
  choose_variant "$1"
  shift
  within "$((ANSWER_SECONDS * 6))" "${COMPOSE[@]}" --profile flink --profile spline down --remove-orphans "$@" ||
    fail "Docker did not stop the stack. Check that it runs, then run this again."
}

if [ -f "$MARKER" ]; then
  variant=$(cat "$MARKER")
  down "$variant"
  mv "$MARKER" "$VOLUMES.$variant"
fi
if [ "${1:-}" = --clean ]; then
  for variant in confluent open-source; do
    if [ -f "$VOLUMES.$variant" ]; then
      down "$variant" --volumes
      rm "$VOLUMES.$variant"
    fi
  done
fi
