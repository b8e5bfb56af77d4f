go test -vet=off ./internal/render
