// Package loopback recognises a host that is this machine.
package loopback

import "net"

// Is reports whether host is localhost or a loopback address. It looks up no
// name, since the answer could change afterwards.
func Is(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
