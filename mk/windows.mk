# test-windows needs Wine and MinGW, which `make windows-tools` installs on Debian.

WINE_PACKAGES := wine wine64 gcc-mingw-w64-x86-64-win32
IN_WINE_PREFIX := e2e/windows/testdata/in-prefix
WINE_TEST := go test -tags wine -count=1 -run '^TestWine'

.PHONY: windows-tools test-windows

windows-tools: ## Install Wine and MinGW, if they are missing
	@command -v wine >/dev/null && command -v x86_64-w64-mingw32-gcc >/dev/null || { \
		sudo=$$([ "$$(id -u)" -eq 0 ] || echo sudo); \
		$$sudo apt-get update -qq && \
		$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $(WINE_PACKAGES); }

# The first tests are Windows programs. Those in e2e/windows start the Windows agent
# against an engine on Linux.
test-windows: ## Test the Windows build under Wine
	$(IN_WINE_PREFIX) env GOOS=windows GOARCH=amd64 $(WINE_TEST) -exec wine ./agent/command ./agent/probe ./examples/reactions
	$(IN_WINE_PREFIX) $(WINE_TEST) ./e2e/windows
