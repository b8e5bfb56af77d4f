#!/usr/bin/env bash
# Starts a private Docker engine in DIR and prints its DOCKER_HOST, or stops it. Needs root.
# It has no bridge and leaves iptables alone, so it can run beside another engine.
set -euo pipefail

[ $# -eq 2 ] || { echo 'usage: scripts/engine.sh start|stop DIR' >&2; exit 2; }
mkdir -p "$2"
dir=$(cd "$2" && pwd)
export DOCKER_HOST="unix://$dir/docker.sock"

if [ "$1" = stop ]; then
  pid=$(cat "$dir/pid")
  kill "$pid"
  for _ in $(seq 100); do
    [ -e "$dir/pid" ] || exit 0
    sleep 0.2
  done
  echo "The engine (process $pid) did not stop." >&2
  exit 1
fi

echo '{}' >"$dir/daemon.json"
setsid dockerd --config-file "$dir/daemon.json" --host "$DOCKER_HOST" \
  --data-root "$dir/data" --exec-root "$dir/exec" --pidfile "$dir/pid" \
  --bridge=none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false \
  >"$dir/log" 2>&1 </dev/null &

for _ in $(seq 120); do
  if docker info >/dev/null 2>&1; then
    echo "$DOCKER_HOST"
    exit 0
  fi
  sleep 0.5
done
echo 'The Docker engine did not start:' >&2
tail -n 30 "$dir/log" >&2
exit 1
