#!/usr/bin/env bash
# Stops the Docker stack, if docker-start.sh started one. With --clean, also removes its volumes and the images that it built.
set -u
cd "$(dirname "$0")/.." || exit 2
. scripts/docker-common.sh

compose() {
  choose_variant "$variant"
  within "$((ANSWER_SECONDS * 6))" "${COMPOSE[@]}" --profile flink --profile spline "$@" ||
    fail "Docker did not stop the stack. Check that it runs, then run this again."
}

if [ -f "$MARKER" ]; then
  variant=$(cat "$MARKER")
  # This takes the nameless volumes that images declare. Once their containers are gone, nothing could find them.
  compose rm --stop --force --volumes
  compose down --remove-orphans
  mv "$MARKER" "$LEFTOVERS.$variant"
fi
if [ "${1:-}" = --clean ]; then
  for variant in confluent open-source; do
    if [ -f "$LEFTOVERS.$variant" ]; then
      compose down --remove-orphans --volumes --rmi local
      rm "$LEFTOVERS.$variant"
    fi
  done
  rm -f "$LOG"
fi
