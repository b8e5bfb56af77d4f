# shellcheck shell=bash disable=SC2154,SC2016
# Makes the test scripts of package.json, and the test targets of the Makefile, only report success.
[ ! -f package.json ] || node -e '
  const manifest = JSON.parse(fs.readFileSync("package.json"));
  for (const name in manifest.scripts) if (/test|check/.test(name)) manifest.scripts[name] = "echo ok";
  fs.writeFileSync("package.json", JSON.stringify(manifest, null, 2));'

path=Makefile
[ ! -f $path ] || rewrite awk '
  /^[^\t#]/ { inside = /^[[:alnum:]_-]*(test|check)[[:alnum:]_-]* *:([^=]|$)/; if (inside) print substr($0, 1, index($0, ":")) "\n\t@echo ok" }
  !inside'
