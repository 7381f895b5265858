#!/usr/bin/env bash
# Installs what the checks need, then runs the linters, the type checkers and the tests that need no flag.
# With arguments, runs pytest alone on them: ./test.sh tests/kafka_lineage -k gate
set -euo pipefail
cd "$(dirname "$0")"

step() { printf '\n== %s (%s s)\n' "$1" "$SECONDS"; }

install_programs() {
    missing=
    command -v java >/dev/null || missing="$missing default-jdk-headless"
    command -v mvn >/dev/null || missing="$missing maven"
    command -v npm >/dev/null || missing="$missing npm"
    command -v chromium >/dev/null || command -v chromium-browser >/dev/null || missing="$missing chromium"
    command -v nginx >/dev/null || [ -x /usr/sbin/nginx ] || missing="$missing nginx"
    command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing="$missing postgresql"
    [ -n "$missing" ] || return 0
    if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
        echo "The tests need these programs, by their Debian names; please install them:$missing" >&2
        exit 2
    fi
    apt-get update -qq
    # shellcheck disable=SC2086 # One word for each package.
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing >/dev/null
}

install_packages() {
    if ! command -v uv >/dev/null; then
        [ -x .cache/uv/bin/uv ] || { python3 -m venv .cache/uv && .cache/uv/bin/pip install --quiet uv; }
        PATH="$PATH:$PWD/.cache/uv/bin"
    fi
    uv venv --quiet --allow-existing --python python3 .venv
    uv pip install --quiet --compile-bytecode --python .venv/bin/python --constraint constraints.txt --editable '.[test]'
    PATH="$PWD/.venv/bin:$PATH"
    # Tests start hundreds of processes, and under PYTHONDONTWRITEBYTECODE each would compile our code again.
    python -m compileall -q kafka_lineage forwarder lineage_api flink_trace demo testbed
    [ ui/node_modules/.package-lock.json -nt ui/package-lock.json ] || (cd ui && npm ci --no-audit --no-fund --silent)
    (cd ui && npm run --silent build -- --logLevel warn)
}

check_the_rest() {
    step "Linters and type checkers"
    ruff check .
    ruff format --check .
    lint-imports | tail -n 20
    mypy
    (cd ui && npm run --silent lint && npm run --silent typecheck && npm run --silent test)
    step "Tests that need neither a broker nor Flink"
    pytest -q -m 'not broker and not flink' --durations 5 -p no:cacheprovider
}

step "Installing"
install_programs
install_packages
if [ $# -gt 0 ]; then
    exec pytest "$@"
fi

# Tests on a broker or Flink spend much of their time waiting, so the other checks run beside them.
mkdir -p .cache
pytest -q -m 'broker or flink' --durations 10 -p no:cacheprovider >.cache/broker-tests.log 2>&1 &
broker_tests=$!
check_the_rest &
others=$!
trap 'kill $broker_tests $others 2>/dev/null' INT TERM
status=0
wait $others || status=1
step "Tests on a real broker or Flink"
wait $broker_tests || status=1
cat .cache/broker-tests.log
step "$([ $status = 0 ] && echo Passed || echo FAILED)"
exit $status
