#!/usr/bin/env bash
# Starts a throwaway S3 server (Swift) and SFTP server (OpenSSH) on loopback, runs a command with their addresses in the
# environment, and stops them. Debian has them as python3-swift and openssh-server.
set -euo pipefail

folder=$(mktemp -d)
chmod 755 "$folder"

free_port() {
  node -e "const s = require('net').createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })"
}

# Takes a log, and what it says once its server is up.
await_line() {
  for _ in $(seq 300); do grep -qs "$2" "$1" && return || sleep 0.2; done
  cat "$1" >&2
  return 1
}

pids=()
stop() {
  for pid in "${pids[@]}"; do kill "$pid" && wait "$pid" 2>/dev/null || true; done
  chmod -R u+rwX "$folder"
  rm -rf "$folder"
}
trap stop EXIT

# The tests name every key themselves.
unset "${!AWS_@}"

s3_port=$(free_port)
export TEST_S3_ENDPOINT="http://127.0.0.1:$s3_port" TEST_S3_ACCESS_KEY=test:tester TEST_S3_SECRET_KEY=test-secret-key
/usr/bin/python3 "$(dirname "$0")/s3-server.py" "$folder/s3" "$s3_port" "$TEST_S3_ACCESS_KEY" "$TEST_S3_SECRET_KEY" >"$folder/s3.log" 2>&1 &
pids+=($!)

sftp_port=$(free_port)
export TEST_SFTP_HOME="$folder/home" TEST_SFTP_KEYS="$folder/keys"
mkdir -m 777 "$TEST_SFTP_HOME"
mkdir "$TEST_SFTP_KEYS"
ssh-keygen -q -t ed25519 -N '' -f "$TEST_SFTP_KEYS/host_ed25519"
ssh-keygen -q -t rsa -b 2048 -N '' -f "$TEST_SFTP_KEYS/host_rsa"
ssh-keygen -q -t ed25519 -N '' -f "$TEST_SFTP_KEYS/user"
ssh-keygen -q -t ed25519 -N '' -f "$TEST_SFTP_KEYS/stranger"
ssh-keygen -q -t rsa -b 2048 -a 1 -N test-passphrase -f "$TEST_SFTP_KEYS/locked"
cat "$TEST_SFTP_KEYS"/{user,locked}.pub >"$TEST_SFTP_KEYS/authorized"
cat >"$folder/sshd_config" <<CONFIG
ListenAddress 127.0.0.1:$sftp_port
HostKey $TEST_SFTP_KEYS/host_ed25519
HostKey $TEST_SFTP_KEYS/host_rsa
AuthorizedKeysFile $TEST_SFTP_KEYS/authorized
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
PidFile none
MaxStartups 100
DisableForwarding yes
Subsystem sftp internal-sftp
ForceCommand internal-sftp -d $TEST_SFTP_HOME
CONFIG
# Nothing is denied to root. Under any other user, the server signs in that user alone.
user=$(id -un)
as_user=()
if [ "$(id -u)" = 0 ]; then
  user=daemon
  as_user=(setpriv --reuid "$user" --regid "$(id -g "$user")" --clear-groups)
  chown "$user" "$TEST_SFTP_KEYS"/host_*
fi
"${as_user[@]}" /usr/sbin/sshd -D -e -f "$folder/sshd_config" >"$folder/sshd.log" 2>&1 &
pids+=($!)
export TEST_SFTP_URL="sftp://$user@127.0.0.1:$sftp_port"

await_line "$folder/s3.log" '^ready'
await_line "$folder/sshd.log" 'Server listening'

"$@"
