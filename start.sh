#!/usr/bin/env bash
# Starts the demo: in Docker where an engine runs, else as local processes.
set -e
cd "$(dirname "$0")"
# shellcheck source=scripts/local-python.sh
. scripts/local-python.sh

usage="Usage: ./start.sh [--local] [--flink] [--open-source] [--spline]
  --local        run plain processes even where Docker runs
  --flink        add the traced Flink job
  --open-source  in Docker, use Apache Kafka and the audit plugin; local mode always does
  --spline       in Docker, add Spline"

local_mode=
flink=
spline=
for option in "$@"; do
    case $option in
        --local) local_mode=yes ;;
        --flink) flink=--flink ;;
        --spline) spline=yes ;;
        --open-source) ;;
        -h | --help) echo "$usage"; exit 0 ;;
        *) printf 'Unknown option %s\n%s\n' "$option" "$usage" >&2; exit 2 ;;
    esac
done

if [ -z "$local_mode" ]; then
    if scripts/docker-runs.sh; then
        exec scripts/docker-start.sh "$@"
    fi
    echo "No Docker engine runs, so the demo starts as local processes."
fi
if [ -n "$spline" ]; then
    echo "--spline needs Docker. Start a Docker engine, or leave the option out." >&2
    exit 2
fi
run_local start ${flink:+"$flink"}
