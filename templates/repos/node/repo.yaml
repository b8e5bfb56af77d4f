requires: [node]
test: node --test
