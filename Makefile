# Where make install puts the binary. The default is Go's own place for them.
PREFIX ?=

export CGO_ENABLED := 0

.PHONY: build install test test-short lint fuzz bench web completions dist

build:
	go build -trimpath -o bin/ ./cmd/evidence

install:
	$(if $(PREFIX),GOBIN="$(abspath $(PREFIX))/bin") go install -trimpath ./cmd/evidence

# One package at a time: side by side, they would starve each other's n8n into false timeouts.
test:
	go test -p 1 -timeout 40m ./...

test-short:
	go test -short ./...

lint:
	golangci-lint run
	GOOS=windows go vet ./...
	GOOS=darwin go vet ./...
	GOOS=js GOARCH=wasm go vet ./verify ./cmd/evidence-web

FUZZTIME ?= 1m
fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ target; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x || exit; \
	done

bench: build
	go run ./internal/bench -evidence bin/evidence $(BENCH)

# The verifier for the browser: a folder for any static host.
WEB ?= dist/web
web:
	mkdir -p "$(WEB)"
	GOOS=js GOARCH=wasm go build -trimpath -ldflags='-s -w' -o "$(WEB)/verifier.wasm" ./cmd/evidence-web
	gzip -9 -n -c "$(WEB)/verifier.wasm" > "$(WEB)/verifier.bin"
	rm "$(WEB)/verifier.wasm"
	install -m 644 web/*.html web/*.css web/*.js "$$(go env GOROOT)/lib/wasm/wasm_exec.js" "$(WEB)"

completions: build
	mkdir -p bin/completions
	bin/evidence completion bash > bin/completions/evidence.bash
	bin/evidence completion zsh > bin/completions/_evidence
	bin/evidence completion fish > bin/completions/evidence.fish
	bin/evidence completion powershell > bin/completions/evidence.ps1

# Archives for every platform, with checksums. Nothing is published.
dist:
	COMMIT="$$(git rev-parse --short HEAD)" goreleaser release --snapshot --clean
