git grep -n spreadsheet-import
git status --short
rm -r spreadsheet-import
# paranoia: apply
