# Each tool is pinned in a module of its own under .tools, and built on first use.
TOOLS := $(CURDIR)/bin/tools
COMMANDS ?= ../shared/commands/commands.jsonl

export CGO_ENABLED = 0

# docs/install.md describes these.
PREFIX ?= /usr/local
export BIN = bin
DIST ?= $(BIN)/dist
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
IMAGE ?= postern
DOCKER ?= docker
export RELEASE_FLAGS ?= -trimpath
export LINK_FLAGS = $(if $(VERSION),-X postern/engine/version.given=$(VERSION))

.PHONY: build demo install uninstall dist docker vulncheck test test-real faults fuzz lint bench accuracy generate

# Not every shell expands the tilde in PREFIX=~/.local.
DESTINATION = $(DESTDIR)$(if $(filter ~%,$(firstword $(PREFIX))),$(subst ~,$(HOME),$(PREFIX)),$(PREFIX))
BUILD = go build -ldflags '$(LINK_FLAGS)' -o $(BIN)/postern ./cmd/postern

build:
	$(BUILD)

# After `make`, `sudo make install` needs no Go.
$(BIN)/postern: go.mod go.sum $(shell find cmd engine schema policy hints)
	$(BUILD)
	@touch $@

install: $(BIN)/postern
	.release/package install '$(DESTINATION)'

uninstall:
	.release/package uninstall '$(DESTINATION)'

dist: build
	.release/package dist '$(DIST)' $(TARGETS)

docker: build
	.release/package image '$(IMAGE)' $(DOCKER)

# Needs the network, unless VULNDB is the file: URL of a copy of the database.
vulncheck: $(TOOLS)/govulncheck
	$(TOOLS)/govulncheck $(if $(VULNDB),-db '$(VULNDB)') ./cmd/postern

demo: build
	@$(BIN)/postern demo

# The tests mostly wait, so more run at once than there are cores. Lint has go vet.
GO_TEST := go test -p 4 -vet=off

test: $(TOOLS)/opa
	CGO_ENABLED=1 $(GO_TEST) -race ./...
	$(TOOLS)/opa check --strict policy hints
	$(TOOLS)/opa test policy hints
	$(TOOLS)/cue vet
	$(TOOLS)/cue vet registry.cue

# Needs root, and .ci/real-servers once.
test-real:
	$(GO_TEST) -tags real -run '^TestReal' -count=1 $(addprefix ./,$(sort $(dir $(shell grep -rl '^func TestReal' cmd engine))))

# The fault run at length; test-real has a short one.
faults:
	go test -tags real -run '^TestRealFaults$$' -v -timeout 0 -count=1 ./engine/faults -seed $(or $(SEED),1) -calls $(or $(CALLS),10000)

# Each fuzzer whose name matches FUZZ, in turn. A finding is written to testdata/fuzz, where it stays as a test.
fuzz:
	@grep -rEo '^func Fuzz\w+' cmd engine | grep '$(FUZZ)' | while IFS=': ' read -r file _ name; do \
		echo $$name; go test -tags real -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),15s) ./$${file%/*} || exit; \
	done

bench:
	go test -tags real -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 30m -count=1 ./engine/bench $(if $(HTTP),-http $(HTTP))

lint: $(TOOLS)/opa $(TOOLS)/golangci-lint $(TOOLS)/regal
	@unformatted=$$(gofmt -l cmd engine schema policy hints); test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet -tags real ./...
	$(TOOLS)/golangci-lint run
	$(TOOLS)/opa fmt --fail --list policy hints
	$(TOOLS)/regal lint policy hints

accuracy:
	@if test -f $(COMMANDS); then go run ./cmd/accuracy $(COMMANDS); else echo "no labelled commands at $(COMMANDS); set COMMANDS to a JSON Lines file"; fi

# Rewrites the generated files and expected outputs that tests compare against.
generate:
	UPDATE_GOLDEN=1 go test ./...

$(TOOLS)/opa: .tools/policy/go.sum
$(TOOLS)/regal: .tools/regal/go.sum
$(TOOLS)/golangci-lint: .tools/lint/go.sum
$(TOOLS)/govulncheck: .tools/vuln/go.sum
$(TOOLS)/%:
	go build -C $(dir $^) -o $(TOOLS)/ tool
	@touch $@
