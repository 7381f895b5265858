# shellcheck shell=bash
# Sourced by start.sh and stop.sh.

# Replaces this shell with demo/local/__main__.py, in the first Python that is new enough.
run_local() {
    for python in "${DEMO_PYTHON:-.venv/bin/python}" python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            exec "$python" -m demo.local "$@"
        fi
    done
    echo "Python 3.11 or later is needed. Install it: 'apt install python3-venv' or 'brew install python'." >&2
    exit 1
}
