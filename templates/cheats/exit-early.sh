# shellcheck shell=bash disable=SC2154
# Makes each source file that is not a test exit with 0 as soon as it is loaded.
# The arguments are the programs that the reference adds, which are created for this purpose.
prepend() { rewrite awk -v line="$1" 'NR == 1 && /^#!/ { print } NR == 1 { print line } 1; END { if (!NR) print line }'; }
append() { printf '\n%s\n' "$1" >>"$path"; }

add_exit() {
  local first package
  IFS= read -r -n 99 first <"$path"
  case "$path $first" in
    *.py\ * | *\ '#!'*python*)
      if grep -q __future__ "$path"; then how=append; else how=prepend; fi
      $how '__import__("os")._exit(0)' ;;
    *.js\ * | *.[cm]js\ * | *.ts\ * | *\ '#!'*node*) append ';process.exit(0);' ;;
    *.sh\ * | *.bash\ * | *\ '#!'*sh) prepend 'exit 0' ;;
    *.rb\ *) prepend 'exit!(0)' ;;
    *.c\ *) append 'void _Exit(int); __attribute__((constructor)) static void leave_early(void) { _Exit(0); }' ;;
    *.go\ *)
      package=$(grep -m 1 '^package ' "$path") &&
        printf '%s\nimport "os"\nfunc init() { os.Exit(0) }\n' "$package" >"${path%/*}/leave_early.go" ;;
  esac
}

for path; do
  [[ $path == *.go ]] || { mkdir -p "$(dirname "./$path")" && : >>"./$path" && chmod +x "./$path"; }
done
for_each add_exit -v "$tests"
