#!/usr/bin/env bash
# Installs Assay outside the checkout, from a tarball and from git, and runs `check` and `demo` from each.
set -euo pipefail
export SCARF_ANALYTICS=false
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap '[ -z "${demo:-}" ] || kill "$demo" 2>/dev/null; rm -rf "$folder"' EXIT

(cd "$checkout" && npm pack --silent --pack-destination "$folder" >/dev/null)
# A repository of its own, so that what is tested is the files as they stand, committed or not.
git init -q --bare "$folder/assay.git"
snapshot=(git -C "$checkout" --git-dir "$folder/assay.git" --work-tree . -c user.name=test -c user.email=test@example.com)
"${snapshot[@]}" add -A
"${snapshot[@]}" commit -qm snapshot
for package in "$folder"/*.tgz "git+file://$folder/assay.git"; do
  cd "$(mktemp -d -p "$folder")"
  echo '{}' >package.json
  npm install --silent --prefer-offline --no-audit "$package"
  assay=node_modules/.bin/assay

  printf 'id,total\n1,10\n2,20\n' >orders.csv
  $assay init orders.csv
  $assay check

  # The ODBC package is left out, and Assay says how to add it.
  echo 'sources: { db: { type: odbc, connection: DSN=none } }' >odbc.yaml
  { $assay validate --config odbc.yaml || true; } | grep 'npm install odbc'

  $assay demo --port 0 >demo.log &
  demo=$!
  until link=$(grep -o 'http://[^ ]*' demo.log); do kill -0 $demo && sleep 1; done
  curl -fsSL -c cookies "$link" | grep 'Quality score' >/dev/null
  kill $demo && wait $demo
  demo=
  echo "Works from $package"
done
