requires: [go]
setup: |
  go build -o /dev/null ./...
  go list -deps -test ./... >/dev/null
env:
  GOPATH: $HOME/go
  GOFLAGS: -modcacherw
  GOTOOLCHAIN: local
test: go test ./...
