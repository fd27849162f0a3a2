package demo

import (
	"os"
	"os/exec"
	"runtime"
)

// OpenBrowser shows a page if this machine has a display of its own. It is only a
// convenience, since the URL is printed too, so a failure is not reported.
func OpenBrowser(url string) {
	var opener *exec.Cmd
	switch {
	case os.Getenv("SSH_CONNECTION") != "":
		return
	case runtime.GOOS == "darwin":
		opener = exec.Command("open", url)
	case runtime.GOOS == "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		opener = exec.Command("xdg-open", url)
	default:
		return
	}
	go func() { _ = opener.Run() }()
}
