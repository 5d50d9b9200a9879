#!/usr/bin/env bash
# Starts a Trino coordinator and a worker, runs a command with their address in the environment, and stops them.
# TRINO_HOME is an unpacked trino-server. Each JVM opens a JMX port on every interface, so all of it runs in a
# network namespace that has loopback only.
set -euo pipefail
: "${TRINO_HOME:?Set TRINO_HOME to an unpacked trino-server}"
[ -n "${IN_OWN_NETWORK:-}" ] || IN_OWN_NETWORK=1 exec unshare --map-root-user --net "$0" "$@"
ip link set lo up

folder=$(mktemp -d)
pids=()
trap 'kill -9 "${pids[@]}" 2>/dev/null; wait 2>/dev/null; rm -rf "$folder"' EXIT

openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1 \
  -keyout "$folder/tls.key" -out "$folder/tls.crt" 2>/dev/null
cat "$folder/tls.key" "$folder/tls.crt" >"$folder/tls.pem"
node -e "console.log('tester:1000:00ff:' + crypto.pbkdf2Sync('test-admin-pw', Buffer.from([0, 255]), 1000, 32, 'sha1').toString('hex'))" >"$folder/passwords"
# Nobody may read a column named withheld.
echo '{"tables": [{"privileges": ["SELECT", "INSERT", "OWNERSHIP"], "columns": [{"name": "withheld", "allow": false}]}]}' >"$folder/rules.json"
mkdir "$folder/plugin"
for plugin in memory tpch password-authenticators; do ln -s "$TRINO_HOME/plugin/$plugin" "$folder/plugin"; done

start() {
  local home="$folder/$1"
  mkdir -p "$home/etc/catalog"
  echo connector.name=memory >"$home/etc/catalog/memory.properties"
  echo connector.name=tpch >"$home/etc/catalog/tpch.properties"
  printf 'access-control.name=file\nsecurity.config-file=%s\n' "$folder/rules.json" >"$home/etc/access-control.properties"
  printf 'password-authenticator.name=file\nfile.password-file=%s\n' "$folder/passwords" >"$home/etc/password-authenticator.properties"
  printf '%s\n' node.environment=test "node.id=$1" node.internal-address=127.0.0.1 "plugin.dir=$folder/plugin" \
    discovery.uri=http://127.0.0.1:8080 internal-communication.shared-secret=test-cluster-secret http-server.log.enabled=false \
    "${@:2}" >"$home/etc/config.properties"
  (cd "$home" && exec java -Xmx4G -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M -Djdk.attach.allowAttachSelf=true -Dfile.encoding=UTF-8 \
    -Dconfig=etc/config.properties -cp "$TRINO_HOME/lib/*" io.trino.server.TrinoServer) >"$folder/$1.log" 2>&1 &
  pids+=($!)
}
start coordinator coordinator=true node-scheduler.include-coordinator=false http-server.http.port=8080 \
  http-server.https.enabled=true http-server.https.port=8443 "http-server.https.keystore.path=$folder/tls.pem" \
  http-server.authentication.type=PASSWORD
start worker coordinator=false http-server.http.port=8081

until [ "$(cat "$folder"/*.log | grep -c 'SERVER STARTED')" = 2 ]; do
  kill -0 "${pids[0]}" && kill -0 "${pids[1]}" && [ $SECONDS -lt 240 ] || { tail -n 30 "$folder"/*.log; exit 1; }
  sleep 1
done
export TEST_TRINO_URL="trino://tester:test-admin-pw@localhost:8443/memory/default?sslca=$folder/tls.crt"

"$@" || { grep -A 12 -E "\sERROR\s" "$folder"/*.log | tail -n 100; exit 1; }
