# Targets for the AWS runtime. They need no AWS account: everything runs on
# emulators, which `make aws-tools` installs with Go, micromamba and npm.

KUMO := github.com/sivchari/kumo/cmd/kumo@v0.33.1
LAMBDA_RIE := github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@v0.0.0-20261030222936-bef5c4ba774d
ASL_VALIDATOR := asl-validator@4.0.0
# moto needs the last three to run state machines.
PYTHON_TOOLS := python=3.12 moto=5.1.22 cfn-lint=1.47.1 antlr4-python3-runtime=4.13.2 jsonpath-ng=1.8.0 docker-py=7.1.0

# Where the containers of `sam local` reach the emulators.
LISTEN ?= 127.0.0.1

.PHONY: aws-tools aws-kumo aws-build aws-cost aws-storms local test-aws

aws-kumo:
	@$(call install-once,kumo,$(KUMO),GOBIN='$(TOOLS)/bin' go install $(KUMO))

aws-tools: aws-kumo ## Install the AWS emulators and linters into .tools/
	@$(call install-once,lambda-rie,$(LAMBDA_RIE),GOBIN='$(TOOLS)/bin' go install $(LAMBDA_RIE))
	@$(call install-once,python,$(PYTHON_TOOLS),micromamba create --yes --quiet --prefix '$(TOOLS)/python' --override-channels --channel conda-forge $(PYTHON_TOOLS))
	@$(call install-once,asl-validator,$(ASL_VALIDATOR),npm install --prefix '$(TOOLS)/node' --ignore-scripts --no-audit --no-fund $(ASL_VALIDATOR))

# The tests build the functions and start other programs, which Go's test cache
# does not see. They mostly wait, so more run at once than there are cores.
test-aws: aws-tools alertmanager ## Test the AWS runtime on emulators
	go test -tags aws -count=1 -parallel 10 -timeout 20m ./infra/dynamo/... ./infra/serverless/... \
		./e2e/scenarios ./e2e/aws ./e2e/emulator/... ./examples/agentless
	go test -tags 'aws peers' -count=1 -run Opsgenie ./e2e/peers

# SAM has no setting for linker flags, but hands its environment to Go.
aws-build: ## Run sam build, with static and stripped functions
	CGO_ENABLED=0 GOFLAGS='-trimpath -ldflags=-s' sam build

local: aws-kumo ## Start what sam local needs beside it
	@go run ./e2e/emulator/cmd/local -listen '$(LISTEN)'

aws-cost: aws-kumo ## Count the calls to AWS and price a month of them
	@go run ./e2e/emulator/cmd/cost

# Smaller, and sooner: make aws-storms STORMFLAGS='-backlog 1000 -pending 2000'
aws-storms: aws-kumo ## Measure storms and an outage of SES on the emulators
	@go run ./e2e/emulator/cmd/cost -storms $(STORMFLAGS)
