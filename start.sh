#!/usr/bin/env bash
# Starts the demo: in Docker where an engine runs, else as local processes.
set -e
cd "$(dirname "$0")"
# shellcheck source=scripts/local-python.sh
. scripts/local-python.sh

usage="Usage: ./start.sh [--local | --confluent | --open-source] [--flink] [--spline]
In Docker it starts Confluent's stack, or the open-source one if that cannot start.
  --local        run plain processes even where Docker runs
  --confluent    in Docker, start Confluent's stack or fail
  --open-source  in Docker, use Apache Kafka and the audit plugin; local mode always does
  --flink        add the traced Flink job
  --spline       in Docker, add Spline"

local_mode=
flink=
needs_docker=
for option in "$@"; do
    case $option in
        --local) local_mode=yes ;;
        --flink) flink=--flink ;;
        --confluent | --spline) needs_docker=$option ;;
        --open-source) ;;
        -h | --help) echo "$usage"; exit 0 ;;
        *) printf 'Unknown option %s\n%s\n' "$option" "$usage" >&2; exit 2 ;;
    esac
done

if [ -z "$local_mode" ] && scripts/docker-runs.sh; then
    exec scripts/docker-start.sh "$@"
fi
if [ -n "$needs_docker" ]; then
    echo "$needs_docker needs Docker. Start a Docker engine, or leave the option out." >&2
    exit 2
fi
[ -n "$local_mode" ] || echo "No Docker engine runs, so the demo starts as local processes."
run_local start ${flink:+"$flink"}
