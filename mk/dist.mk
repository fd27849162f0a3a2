# Releases. Besides Go, which fetches nfpm, dist needs GNU tar and zip.
# test-dist needs git and dpkg-deb, and no zip.

PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
DIST ?= bin/dist

.PHONY: cross dist test-dist

cross: ## Build bin/OS-ARCH/rouse for each of PLATFORMS
	@packaging/compile bin $(PLATFORMS)

dist: ## Write archives, Debian packages and their checksums to DIST
	@packaging/release "$(DIST)" $(PLATFORMS)

test-dist: ## Run the demo from the archive, the package and a fresh clone
	go test -count=1 -tags dist ./e2e/dist
