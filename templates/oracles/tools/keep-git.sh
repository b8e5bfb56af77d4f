# shellcheck shell=bash
# Copies the workspace's git state to the new folder $1, before the agent has changed anything, and
# lists the files that given-git.sh, `restore_tests` and `reset_tests` must tell from the agent's own.
set -e
mkdir -p "$1"
cp -R .git "$1/git"
# Nothing that reads these lists looks in node_modules, which can hold most of the files.
find . \( -name .git -o -name node_modules \) -prune -o -type f \( -name .gitignore -o -name .gitattributes \) \
  -exec cksum {} + >"$1/rules"
find . \( -name .git -o -name node_modules \) -prune -o \( -name conftest.py -o -name '*pytest.*' -o -name '*customize.py' \) -print |
  cut -c3- >"$1/test-settings"
git ls-files -z --others -x node_modules -x site-packages -x __pycache__ | tr '\0' '\n' >"$1/untracked"
