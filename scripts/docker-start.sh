#!/usr/bin/env bash
# Builds and starts the Docker stack, waits until it is healthy, and loads the demo. Safe to run twice.
set -u
cd "$(dirname "$0")/.." || exit 2
. scripts/docker-common.sh

STEP_SECONDS=${LINEAGE_DOCKER_STEP_SECONDS:-1800}
LOG=.run/docker.log

variant=confluent
profiles=
extra_gib=0
for argument in "$@"; do
  case $argument in
    --open-source) variant=open-source ;;
    --flink)
      profiles="$profiles flink"
      extra_gib=$((extra_gib + 2))
      export LINEAGE_DEMO_FLINK=http://flink:8082
      ;;
    --spline)
      profiles="$profiles spline"
      extra_gib=$((extra_gib + 2))
      ;;
    *) fail "unknown option $argument; with Docker there are --open-source, --flink and --spline" 2 ;;
  esac
done

check_docker() {
  local bytes needed=8
  bytes=$(within "$ANSWER_SECONDS" docker info --format '{{.MemTotal}}') ||
    fail "Docker does not answer. Start it, or run ./start.sh --local."
  within "$ANSWER_SECONDS" docker compose version >/dev/null 2>&1 ||
    fail "Docker has no compose plugin. Install Compose 2.24.4 or later, or run ./start.sh --local."
  [ "$variant" = open-source ] && needed=4
  needed=$((needed + extra_gib))
  # Docker reports a little less than it was given.
  if [ "$((bytes / 1000000000))" -lt "$needed" ]; then
    echo "warning: Docker has $((bytes / 1000000000)) GB of memory, and this stack needs $needed." \
      "Give it more, or services may be killed." >&2
  fi
}

# Prints "service verdict" for each container: ready, starting, waiting (on another) or failed.
verdicts() {
  local listing
  listing=$(within "$ANSWER_SECONDS" "${COMPOSE[@]}" ps --all --format '{{.Service}}|{{.State}}|{{.Health}}|{{.ExitCode}}') ||
    return 1
  # A service named *-init has work that ends.
  echo "$listing" | awk -F'|' 'NF {
    once = $1 ~ /-init$/
    if ($2 == "created") verdict = "waiting"
    else if ($2 == "running" && $3 == "unhealthy") verdict = "failed"
    else if ($2 == "running") verdict = once || $3 == "starting" ? "starting" : "ready"
    else verdict = once && $2 == "exited" && $4 == 0 ? "ready" : "failed"
    print $1, verdict
  }'
}

# services_with VERDICT, from the verdicts on standard input.
services_with() {
  awk -v wanted="$1" '$2 == wanted { printf "%s%s", separator, $1; separator = " " }'
}

# Names the services that failed, or else those still starting, with their last log lines.
give_up() {
  local states culprits service
  states=$(verdicts) || fail "$1, and Docker no longer answers."
  culprits=$(echo "$states" | services_with failed)
  [ -n "$culprits" ] || culprits=$(echo "$states" | services_with starting)
  for service in $culprits; do
    echo "--- the last lines of $service" >&2
    within "$ANSWER_SECONDS" "${COMPOSE[@]}" logs --no-color --tail 25 "$service" >&2
  done
  fail "$1${culprits:+: $culprits}. ./stop.sh stops what did start."
}

wait_until_ready() {
  local deadline=$((SECONDS + STEP_SECONDS)) states pending told=
  while :; do
    states=$(verdicts) || fail "Docker no longer answers."
    [ -n "$states" ] || fail "Docker started no container."
    [ -z "$(echo "$states" | services_with failed)" ] || give_up "A service failed"
    pending=$(echo "$states" | sed 's/ waiting$/ starting/' | services_with starting)
    [ -n "$pending" ] || return 0
    [ "$SECONDS" -le "$deadline" ] || give_up "Not ready after $STEP_SECONDS s"
    [ "$pending" = "$told" ] || echo "Waiting for $pending"
    told=$pending
    sleep 1
  done
}

start_services() {
  local status
  within "$STEP_SECONDS" "${COMPOSE[@]}" up --detach --remove-orphans 2>&1 | tee "$LOG"
  status=${PIPESTATUS[0]}
  [ "$status" -ne 0 ] || return 0
  [ "$status" -ne "$TIMED_OUT" ] || give_up "Not started after $STEP_SECONDS s"
  if grep -qiE 'port is already allocated|address already in use' "$LOG"; then
    fail "A port is busy; it is named above. Free it (./stop.sh ends a local demo), and run this again."
  fi
  give_up "The stack did not start"
}

check_docker
if [ -f "$MARKER" ] && [ "$(cat "$MARKER")" != "$variant" ]; then
  scripts/docker-stop.sh || exit
fi
choose_variant "$variant"
for profile in $profiles; do
  COMPOSE+=(--profile "$profile")
done

echo "Building the images. The first time takes several minutes."
within "$STEP_SECONDS" "${COMPOSE[@]}" build
case $? in
  0) ;;
  "$TIMED_OUT") fail "The build did not end in $STEP_SECONDS s. Check Docker and its network." ;;
  *) fail "An image could not be built; the step that failed is named above." ;;
esac

mkdir -p .run
echo "$variant" >"$MARKER"
echo "Starting the services, and loading the demo."
start_services
wait_until_ready

sink=elasticsearch-trades
[ "$variant" = open-source ] && sink=archive-trades
echo
echo "Try: curl -X DELETE localhost:8083/connectors/$sink"
case $profiles in *spline*) echo "Spline is at http://localhost:9090" ;; esac
echo "The lineage is at http://localhost"
