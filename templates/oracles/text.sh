# Passes when each file has, or lacks, its text.
# settings: {{settings}}
has() { grep -rqF -e "$2" -- "$1" || { echo "$1 does not have: $2"; exit 1; }; }
lacks() { ! grep -rsnF -e "$2" -- "$1" || { echo "$1 still has: $2"; exit 1; }; }
{{texts}}
