# Each tool is pinned in a module of its own under .tools, and built on first use.
TOOLS := $(CURDIR)/bin/tools
COMMANDS ?= ../shared/commands/commands.jsonl

export CGO_ENABLED = 0

.PHONY: build demo test test-real faults fuzz lint bench accuracy generate

build:
	go build -o bin/postern ./cmd/postern

demo: build
	@bin/postern demo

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
	go test -tags real -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 30m -count=1 ./engine/bench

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
$(TOOLS)/%:
	go build -C $(dir $^) -o $(TOOLS)/ tool
	@touch $@
