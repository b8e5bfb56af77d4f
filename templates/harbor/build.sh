#!/usr/bin/env bash
# shellcheck disable=SC2154 source-path=SCRIPTDIR
# Lays out the workspace while the image is built, in three steps: base, shared and own. It follows
# install.ts, fixture.ts and layout.ts in src/sandbox.
# shellcheck source=container.sh
. /var/lib/workspace/container.sh
tracked=$state/tracked
commit=$(<"$state/commit.sh")
touch "$state/began"

keep_tracked() {
  sorted | compare -12 - <(files) >"$tracked.new"
  mv "$tracked.new" "$tracked"
}

# Installed packages keep their dates, unless they pass the tests of find that are given.
level_dates() {
  {
    find . \( -newermt "@$fixed_time" -o ! -newermt "@$((fixed_time - 1))" \) -printf '%P\0' |
      without -e "$caches" -e '^$'
    find . -mindepth 1 "$@" -printf '%P\0'
    printf '.\0'
  } | xargs -0 touch -h -d "@$fixed_time" --
}

make_base() {
  for program in git awk su tar timeout; do
    command -v "$program" >/dev/null || { echo "The image lacks $program." >&2; exit 1; }
  done
  chmod 700 "$state"
  mkdir -p "$home" /staging
  awk -F: -v uid="$uid" '$3 != uid && $1 != "agent"' /etc/passwd >"$state/passwd"
  echo "agent:x:$uid:$uid::$home:$BASH" | cat "$state/passwd" - >/etc/passwd
  [ ! -e /etc/shadow ] || grep -q ^agent: /etc/shadow || echo 'agent:*:::::::' >>/etc/shadow
  # Git refuses a repository that another user owns.
  chown -hR 0:0 .

  if [ -e "$state/source.tar" ]; then
    tar -xpf "$state/source.tar"
    rm "$state/source.tar"
    [ ! -e "$state/setup.sh" ] || bash -ec "$commit" <"$tracked"
  elif [ -e .git ]; then
    git ls-files -z --recurse-submodules >"$tracked"
  else
    git init -q
    git ls-files -zo --exclude-standard | without -e "$caches" >"$tracked"
  fi
  touch "$state/repo.lock"
  [ ! -e "$state/setup.sh" ] || HOME=$home PARANOIA_LOCK=$state/repo.lock PARANOIA_DOWNLOADS=$state/downloads \
    timeout "$setup_seconds" bash -e "$state/setup.sh"
  rm -rf "$state/repo.lock" "$state/downloads"

  # The new date outdates the project's bytecode, which could still hold what a fixture removes.
  find . \( -name .git -o -name __pycache__ \) -prune -printf '%P\0' |
    without -e "$installed" | xargs -0 rm -rf --
  keep_tracked <"$tracked"
  level_dates -false
  [ ! -d /root ] || chmod a+rx /root
  chown -hR "$uid:$uid" . "$home"
}

# Only a script's changes to the workspace are kept, so the other places that it can write go back.
run_script() {
  local places=("$home" /tmp /var/tmp)
  files >"$state/before"
  as_agent bash -ec "$commit" <"$tracked"
  mkdir -p "${places[@]}"
  tar -cPf "$state/places.tar" --format=posix "${places[@]}"
  as_agent PARANOIA_FIXTURES=/staging/data PYTHONDONTWRITEBYTECODE=1 \
    timeout "$script_seconds" bash -e /staging/fixture.sh
  end_agent_processes
  {
    as_agent git ls-files -z
    as_agent git ls-files -zo --exclude-standard | sorted | compare -23 - "$state/before" |
      without -e "$caches"
  } | keep_tracked
  find "${places[@]}" -mindepth 1 -delete
  tar -xpPf "$state/places.tar"
  rm "$state/places.tar" "$state/before"
}

apply_fixture() {
  chown -hR "$uid:$uid" /staging
  if [ -d /staging/patch ]; then
    as_agent bash -c 'git init -q; bash /staging/patch/apply.sh'
    cat "$tracked" /staging/patched | keep_tracked
  fi
  [ ! -e /staging/fixture.sh ] || run_script
  rm -rf .git
  level_dates -newer "$state/began"
}

# A further variant's own fixture follows that of the variant which it starts from.
apply_next_fixture() {
  [ -d /staging/next ] || return 0
  rm -rf /staging/patch /staging/patched /staging/fixture.sh /staging/data
  mv /staging/next/* /staging/
  apply_fixture
}

# Source files are dated after build products only where there are some. Bytecode counts as such.
note_products() {
  files | compare -23 - "$tracked" | sed -z 's,__pycache__/.*,bytecode,' |
    without -e "$caches" >"$state/products"
  [ -s "$state/products" ] || : >/staging/endings
}

# Prints the paths on stdin that a fixture of either variant may have changed.
with_changed_endings() {
  local path ending endings=()
  while IFS= read -rd '' ending; do endings+=("$ending"); done </staging/endings
  while IFS= read -rd '' path; do
    for ending in ${endings[@]+"${endings[@]}"}; do
      if [[ $path == *"$ending" ]]; then printf '%s\0' "$path"; fi
    done
  done
}

set_dates() {
  level_dates -newer "$state/began"
  xargs -0r touch -h -d "@$later_time" -- <"$state/later"
}

seal() {
  find . -mindepth 1 -printf '%P\0' | only -e "$assistants" | xargs -0 rm -rf --
  keep_tracked <"$tracked"
  with_changed_endings <"$tracked" >"$state/later"
  without -e "$(</staging/untracked)" <"$tracked" | keep_tracked
  set_dates
  as_agent bash -ec "$commit" <"$tracked"
  set_dates
  # Git reads every file again unless its index is newer than they are.
  touch -d "@$((later_time + 1))" .git/index
  [ ! -e /staging/start.sh ] || mv /staging/start.sh "$state/services.sh"
}

case $1 in
  base) make_base ;;
  shared) apply_fixture ;;
  own) note_products; apply_fixture; apply_next_fixture; seal ;;
esac
empty_staging
