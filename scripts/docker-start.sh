#!/usr/bin/env bash
# Builds and starts the Docker stack, loads the demo, and waits until the graph shows its flows. Safe to run twice.
set -u
cd "$(dirname "$0")/.." || exit 2
. scripts/docker-common.sh
. scripts/docker-health.sh

FLOW_SECONDS=${LINEAGE_DOCKER_FLOW_SECONDS:-180}
SPARE_PAGE_PORT=8000

chosen=
profiles=
extra_gb=0
for argument in "$@"; do
  case $argument in
    --confluent | --open-source)
      [ "${chosen:-${argument#--}}" = "${argument#--}" ] || fail "Give --confluent or --open-source, not both." 2
      chosen=${argument#--}
      ;;
    --flink | --spline)
      profiles="$profiles ${argument#--}"
      extra_gb=$((extra_gb + 2))
      [ "$argument" != --flink ] || export LINEAGE_DEMO_FLINK=http://flink:8082
      ;;
    *) fail "unknown option $argument; with Docker there are --confluent, --open-source, --flink and --spline" 2 ;;
  esac
done

for name in DEMO_PAGE_PORT DEMO_API_PORT DEMO_KAFKA_PORT DEMO_CONNECT_PORT DEMO_FLINK_PORT; do
  port=${!name:-1}
  [[ $port =~ ^[1-9][0-9]{0,4}$ && $port -le 65535 ]] || fail "$name is '$port'. Give a port from 1 to 65535." 2
done
# The page's port serves the API too, so the API gives way, and takes any free port.
[ "${DEMO_PAGE_PORT:-}" != "${DEMO_API_PORT:-8080}" ] || export DEMO_API_PORT=0

memory_bytes=$(within "$ANSWER_SECONDS" docker info --format '{{.MemTotal}}') ||
  fail "Docker does not answer. Start it, or run ./start.sh --local."
within "$ANSWER_SECONDS" docker compose version >/dev/null 2>&1 ||
  fail "Docker has no compose plugin. Install Compose 2.24.4 or later, or run ./start.sh --local."

# Runs Compose, and keeps what it printed in $LOG.
logged() {
  within "$STEP_SECONDS" "${COMPOSE[@]}" "$@" 2>&1 | tee "$LOG"
  return "${PIPESTATUS[0]}"
}

last_words() {
  grep -v '^[[:space:]]*$' "$LOG" | tail -n 1 | cut -c 1-300
}

check_memory() {
  # Docker reports a little less than it was given, so these are decimal gigabytes.
  local has=$((memory_bytes / 1000000000)) needs=$((extra_gb + 4))
  [ "$variant" = open-source ] || needs=$((needs + 4))
  [ "$has" -lt "$needs" ] || return 0
  because "Docker has $has GB of memory, and this stack needs $needs."
}

get_images() {
  echo "Getting the images. The first time takes several minutes."
  logged pull --quiet --ignore-buildable --policy missing >/dev/null
  case $? in
    0) ;;
    "$TIMED_OUT") because "The images were not pulled in $STEP_SECONDS s." || return ;;
    *) because "An image could not be pulled ($(last_words))." || return ;;
  esac
  touch "$LEFTOVERS.$variant"
  logged build
  case $? in
    0) ;;
    "$TIMED_OUT") because "The build did not end in $STEP_SECONDS s." ;;
    *) because "An image could not be built; the step that failed is named above. Behind a VPN or proxy, try LINEAGE_BUILD_NETWORK=host." ;;
  esac
}

start_services() {
  logged up --detach --no-build --remove-orphans
  case $? in
    0) return 0 ;;
    "$TIMED_OUT") blame "Not started after $STEP_SECONDS s" || return ;;
  esac
  # Rootless Docker and Docker Desktop may refuse a port below 1024, each in words of its own.
  if [ -z "${DEMO_PAGE_PORT:-}" ] && grep -qE '(privileged port |127\.0\.0\.1:)80([^0-9]|$)' "$LOG"; then
    echo "Docker cannot use port 80, so the page takes port $SPARE_PAGE_PORT. DEMO_PAGE_PORT names another."
    export DEMO_PAGE_PORT=$SPARE_PAGE_PORT
    start_services
  elif grep -qiE 'port is already allocated|address already in use|ports are not available|privileged port' "$LOG"; then
    because "A port is busy or forbidden; it is named above. Free it (./stop.sh ends a local demo), or choose another as docs/docker.md says."
  else
    blame "The stack did not start"
  fi
}

wait_for_flows() {
  echo "Waiting for the demo's flows to reach the graph."
  logged exec -T clients python -m demo.compose flows --bootstrap-server=broker:9092 --page=http://ui:8080 \
    --variant="$variant" --timeout="$FLOW_SECONDS" >/dev/null && return
  because "The graph does not show the demo. $(last_words | sed 's/^error: //')"
}

# start_variant NAME: if it fails, $reason says why.
start_variant() {
  local profile
  variant=$1
  choose_variant "$variant"
  for profile in $profiles; do
    COMPOSE+=(--profile "$profile")
  done
  if ! check_memory; then
    [ "$variant" = "${chosen:-open-source}" ] || return
    echo "warning: $reason Give it more, or services may be killed." >&2
  fi
  get_images || return
  # Only now, so that a stack that runs is not given up for one that cannot be had.
  if [ -f "$MARKER" ] && [ "$(cat "$MARKER")" != "$variant" ]; then
    scripts/docker-stop.sh || exit
  fi
  echo "$variant" >"$MARKER"
  echo "Starting the services, and loading the demo."
  start_services && wait_until_healthy && wait_for_flows
}

give_up() {
  [ ! -f "$MARKER" ] || fail "$reason ./stop.sh stops what did start."
  fail "$reason ./start.sh --local needs no Docker."
}

mkdir -p .run
trap 'exit 130' INT TERM
if [ -n "$chosen" ]; then
  start_variant "$chosen" || give_up
elif ! start_variant confluent; then
  echo "Starting the open-source stack in place of Confluent's, which --confluent insists on. $reason"
  start_variant open-source || give_up
fi

sink=elasticsearch-trades
[ "$variant" = open-source ] && sink=archive-trades
echo
echo "Try: curl -X DELETE localhost:${DEMO_CONNECT_PORT:-8083}/connectors/$sink"
case $profiles in *spline*) echo "Spline is at http://localhost:9090" ;; esac
echo "The lineage is at http://localhost${DEMO_PAGE_PORT:+:$DEMO_PAGE_PORT}"
