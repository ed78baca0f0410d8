#!/bin/sh
# Writes random passwords and tokens to deploy/.env, where Compose finds them. It never overwrites it.
set -euC
umask 077
file="$(dirname "$0")/.env"

for name in POSTGRES_PASSWORD GRAFANA_PASSWORD TRAPLINE_INGEST_TOKEN TRAPLINE_READ_TOKEN TRAPLINE_ADMIN_TOKEN; do
  echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done > "$file"
echo "Wrote $file"
