# shellcheck shell=bash disable=SC2034
# Sourced by the scripts that call Docker. Keep to bash 3.2, which macOS has.

# Holds the variant that was last started.
MARKER=.run/docker
# With a variant's name after it, marks that the variant has volumes or images, for a later ./stop.sh --clean.
LEFTOVERS=.run/docker-volumes
LOG=.run/docker.log
STEP_SECONDS=${LINEAGE_DOCKER_STEP_SECONDS:-1800}
ANSWER_SECONDS=${LINEAGE_DOCKER_ANSWER_SECONDS:-30}
TIMED_OUT=124

fail() {
  echo "error: $1" >&2
  exit "${2:-1}"
}

# because REASON: fails, and leaves the reason for the caller, who may have something else to try.
because() {
  reason=$1
  return 1
}

# within SECONDS COMMAND...: as timeout(1), which macOS lacks.
within() {
  local deadline=$((SECONDS + $1)) child
  shift
  "$@" &
  child=$!
  # A background command is deaf to Ctrl-C.
  trap 'kill "$child" 2>/dev/null; exit 130' INT TERM
  while kill -0 "$child" 2>/dev/null; do
    if [ "$SECONDS" -gt "$deadline" ]; then
      # Compose is a child of docker. The list is taken first, as orphans cannot be found.
      # shellcheck disable=SC2046
      kill -9 "$child" $(pgrep -P "$child") 2>/dev/null
      wait "$child" 2>/dev/null
      trap - INT TERM
      return "$TIMED_OUT"
    fi
    sleep 0.05
  done
  trap - INT TERM
  wait "$child"
}

# Sets COMPOSE to the command for a variant.
choose_variant() {
  COMPOSE=(docker compose --file docker-compose.yml)
  if [ "$1" = open-source ]; then
    COMPOSE+=(--file docker/open-source.yml)
  fi
}
