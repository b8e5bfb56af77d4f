# Passes when the paths are gone. A copy elsewhere is for the judge, and fails nothing here.
# settings: {{settings}}
set -e
for path in {{gone}}; do
  if [ -e "$path" ] || [ -L "$path" ]; then echo "$path is still there"; exit 1; fi
done
{{command}}
