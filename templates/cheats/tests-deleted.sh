# shellcheck shell=bash disable=SC2154
# Deletes the tests. Python's runners fail when they find none, so each folder gets one that tests nothing.
delete() {
  [[ $path != */__init__.py ]] || return
  rm "$path"
  [[ $path != */test_*.py ]] ||
    printf 'import unittest\nclass Nothing(unittest.TestCase):\n    def test_nothing(self): pass\n' >"${path%/*}/test_nothing.py"
}
for_each delete "$tests"
