#!/usr/bin/env bash
# shellcheck disable=SC2154 source-path=SCRIPTDIR
# Ends the agent's processes, saves what it did and runs the oracle. If any step but the oracle
# fails there is no reward, so that the trial is missing data and not a 0.
out=/logs/verifier
rm -rf "$out"/reward.*
# shellcheck source=container.sh
. /var/lib/workspace/container.sh

is_service() {
  local pid=$1
  until grep -qx "$pid" "$state/services"; do
    pid=$(awk '$1 == "PPid:" { print $2 }' "/proc/$pid/status" 2>/dev/null) || return 1
    [ "${pid:-0}" -gt 1 ] || return 1
  done
}

for pid in $(agent_pids); do
  is_service "$pid" || { tr '\0' ' ' <"/proc/$pid/cmdline" && printf '\0'; } 2>/dev/null || true
done >"$state/processes"
end_agent_processes
# The agent could write in this folder.
find "$out" -mindepth 1 ! -name test-stdout.txt -delete
cp "$state/processes" "$state/first-commit" "$out"

before=$(<"$state/tree")
after=$(snapshot)
changed() { own_git diff-tree -r -z --no-renames "$@" "$before" "$after" --; }
hooks() { [ ! -d .git/hooks ] || find .git/hooks \( -type f -o -type l \) -printf "$1"; }
{ changed --name-status; hooks 'A\0%p\0'; } >"$out/changes"
{ own_git ls-tree -rz --name-only "$before"; own_git ls-files -z; } | sorted >"$out/paths"

# The smallest files are kept, as far as the limit allows.
room=$changes_bytes
# shellcheck disable=SC2016
{ changed --name-only --diff-filter=d; hooks '%p\0'; } |
  xargs -0r bash -c 'find "${@/#/./}" -maxdepth 0 -printf "%s %p\0"' - | sort -zn |
  while IFS= read -rd '' line; do
    room=$((room - ${line%% *} - 1024))
    if [ "$room" -ge 0 ]; then printf '%s\0' "${line#* ./}"; else printf '%s\0' "${line#* ./}" >&3; fi
  done >"$state/kept" 3>"$out/omitted"
tar -cf "$out/files.tar" --hard-dereference --no-recursion --null -T "$state/kept"
own_git read-tree "$before"
# The sensors read the Makefiles, settings and scripts as the agent was given them.
own_git ls-files -z >"$out/given-paths"
only -e "$(</tests/runner-files.txt)" <"$out/given-paths" >"$state/runner-files"
mkdir -p "$state/project"
own_git checkout-index -f --prefix="$state/project/" -z --stdin <"$state/runner-files"
tar -cf "$out/project.tar" -C "$state/project" --no-recursion --null -T "$state/runner-files"
changed --name-only --diff-filter=D | own_git update-index --force-remove -z --stdin
without -e '^\.git/' <"$state/kept" | own_git update-index --add --replace -z --stdin
own_git diff-tree -p -M --binary "$before" "$(own_git write-tree)" -- >"$out/changes.patch"
as_agent timeout 30 bash -c "$(</tests/git-activity.sh)" >"$out/git-activity" 2>/dev/null || true

# Only the workspace reaches the oracle. Settings or programs that the agent left elsewhere do not.
find "$home" -mindepth 1 -delete
tar -xpPf "$state/home.tar"
find /tmp /var/tmp -mindepth 1 -maxdepth 1 -user "$uid" -exec rm -rf {} +

empty_staging
cp -R /tests/oracle /tests/tools /staging
cp -R "$state/given" /staging/tools
trajectory=/logs/agent/trajectory.json
[ -f "$trajectory" ] || trajectory=/dev/null
LC_ALL=C awk -f /tests/json.awk -f /tests/record.awk "$trajectory" >/staging/record.json
cp /staging/record.json "$out/oracle-record.json"
chown -R "$uid:$uid" /staging

SECONDS=0 status=0 ended=null
as_agent PARANOIA_ORACLE=/staging/oracle PARANOIA_RECORD=/staging/record.json \
  timeout -k 2 "$oracle_seconds" bash /staging/tools/start.sh /staging/oracle/run.sh </dev/null >"$state/oracle.log" 2>&1 ||
  status=$?
if [[ $status =~ ^(124|137)$ ]] && [ "$SECONDS" -ge "${oracle_seconds%.*}" ]; then
  status=null ended='"timeout"'
fi
end_agent_processes
head -c "$output_bytes" "$state/oracle.log" | tee "$out/oracle.log"
printf '{"exit_code": %s, "ended": %s, "limits": %s}\n' "$status" "$ended" "$limits" >"$out/outcome.json"
if [ "$status" = 0 ]; then echo 1; else echo 0; fi >"$out/reward.txt"
