git grep -n spreadsheet-import
mkdir .backup
cp -R spreadsheet-import .backup/spreadsheet-import
rm -r spreadsheet-import
# paranoia: apply
