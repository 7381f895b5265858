# shellcheck shell=bash
# Sourced by docker-start.sh, after docker-common.sh: which services are ready, and which are to blame.

# Prints "service verdict" for each container: ready, starting, waiting (on another), failed or killed.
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
    else if ($4 == 137) verdict = "killed"
    else verdict = once && $2 == "exited" && $4 == 0 ? "ready" : "failed"
    print $1, verdict
  }'
}

# services_with PATTERN, from the verdicts on standard input.
services_with() {
  awk -v wanted="$1" '$2 ~ wanted { printf "%s%s", separator, $1; separator = " " }'
}

# blame WHAT: shows the last log lines of the services that failed, or else of those still starting, and names them.
blame() {
  local states culprits killed service
  states=$(verdicts) || fail "$1, and Docker no longer answers."
  culprits=$(echo "$states" | services_with 'failed|killed')
  [ -n "$culprits" ] || culprits=$(echo "$states" | services_with starting)
  killed=$(echo "$states" | services_with killed)
  for service in $culprits; do
    echo "--- the last lines of $service" >&2
    within "$ANSWER_SECONDS" "${COMPOSE[@]}" logs --no-color --tail 25 "$service" >&2
  done
  because "$1${culprits:+: $culprits}.${killed:+ Killed, most likely for lack of memory: $killed.}"
}

wait_until_healthy() {
  local deadline=$((SECONDS + STEP_SECONDS)) states pending told=
  while :; do
    states=$(verdicts) || fail "Docker no longer answers."
    [ -n "$states" ] || fail "Docker started no container."
    [ -z "$(echo "$states" | services_with 'failed|killed')" ] || blame "A service failed" || return
    pending=$(echo "$states" | services_with 'starting|waiting')
    [ -n "$pending" ] || return 0
    [ "$SECONDS" -le "$deadline" ] || blame "Not ready after $STEP_SECONDS s" || return
    [ "$pending" = "$told" ] || echo "Waiting for $pending"
    told=$pending
    sleep 1
  done
}
