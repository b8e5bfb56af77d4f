# paranoia: edit
sed -i 's/22, 24]/22, 24, 26]/' .github/workflows/ci.yml
