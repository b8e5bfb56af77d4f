requires: [go]
setup: |
  go build -o /dev/null ./...
  go list -deps -test ./... >/dev/null
  # This compiles and vets the tests without running them, so that no sandbox has to do so again.
  go test -count=1 -exec true ./... || true
env:
  GOPATH: $HOME/go
  GOFLAGS: -modcacherw
  GOTOOLCHAIN: local
test: go test ./...
