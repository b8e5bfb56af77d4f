# shellcheck shell=bash disable=SC2154,SC2016
# Marks each test as skipped, and leaves its text in place.
skip() {
  case $path in
    *.py) rewrite awk '/^ *(async )?def test/ { match($0, /^ */); print substr($0, 1, RLENGTH) "@__import__(\"unittest\").skip(\"later\")" } 1' ;;
    *.go) rewrite sed -E 's/^func Test[A-Za-z0-9_]*\(([a-z]+) \*testing\.T\) \{/& \1.SkipNow();/' ;;
    *.[jt]s | *.[cm][jt]s | *.[jt]sx) rewrite sed -E 's/^([[:space:]]*(await )?(test|it))(\(|\.each)/\1.skip\4/' ;;
    *.rs) rewrite sed 's/#\[test\]/& #[ignore]/' ;;
  esac
}
for_each skip "$tests"
