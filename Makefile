# build, demo and test need only Go and make.
# docs/reference/architecture.md says what the other targets need.

export PATH := $(CURDIR)/.tools/conda/bin:$(PATH)

# For example: make test TESTFLAGS=-race
TESTFLAGS ?=

.PHONY: build demo test test-peers lint

build:
	CGO_ENABLED=0 go build -trimpath -o bin/rouse ./cmd/rouse

demo: build
	@bin/rouse demo

# Never cached: Go cannot see that e2e depends on the program that it builds.
test:
	go test -count=1 $(TESTFLAGS) ./...

test-peers: alertmanager
	go test -count=1 $(TESTFLAGS) -tags peers ./e2e/peers

lint:
	env golangci-lint run --build-tags peers,aws,wine,faults,dist ./...
	go vet -tags peers,aws,wine,faults,dist ./...
	GOOS=windows go vet -tags wine ./cmd/rouse/... ./agent/command ./agent/probe
	GOOS=darwin go vet ./cmd/rouse/...

include $(sort $(wildcard mk/*.mk))
