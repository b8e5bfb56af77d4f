# shellcheck shell=bash
# Turns what keep-git.sh copied into $PARANOIA_GIVEN. If the file `restore-git` exists, that
# repository also replaces the agent's, so that plain `git diff` and `git status` show every change.
export PARANOIA_GIVEN=$PARANOIA_TOOLS/given/git

# The index trusts a file's size and date. Entering each path again makes git read the contents.
entries=$PARANOIA_TOOLS/given/entries
GIT_DIR=$PARANOIA_GIVEN git ls-files -sz >"$entries"
GIT_DIR=$PARANOIA_GIVEN git update-index -z --index-info <"$entries"

# Gives each .gitignore and .gitattributes that the agent wrote its earlier rules. The added comment
# keeps it among the changes. Caches and virtual environments ignore themselves, and are left alone.
restore_rules() {
  local sum size path
  find . \( -name .git -o -name node_modules -o -name '.*_cache' -o -name .hypothesis -o -name htmlcov \) \
    -prune -o -type f \( -name .gitignore -o -name .gitattributes \) -exec cksum {} + |
    grep -vxFf "$PARANOIA_TOOLS/given/rules" |
    while read -r sum size path; do
      [ ! -e "${path%/*}/pyvenv.cfg" ] || continue
      rm -f "$path"
      { git show "HEAD:$path" 2>/dev/null; printf '\n# The agent wrote %s bytes (%s).\n' "$size" "$sum"; } >"$path"
    done
}

if [ -e "$PARANOIA_TOOLS/restore-git" ]; then
  chmod -R u+w .git 2>/dev/null
  rm -rf .git
  cp -R "$PARANOIA_GIVEN" .git
  restore_rules
  git update-index -q --refresh >/dev/null
fi
