package safehttp

import (
	"errors"
	"net/netip"
	"slices"
)

// ErrLinkLocal is why a Client refuses an address.
var ErrLinkLocal = errors.New("link-local and cloud metadata addresses are refused")

// Over IPv6, clouds serve credentials from addresses that are not link-local.
var metadata = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::/32"),    // AWS
	netip.MustParsePrefix("fd20:ce::254/128"), // Google Cloud
}

// An embedding is a way to write an IPv4 address inside an IPv6 one.
type embedding struct {
	prefix netip.Prefix
	// at holds the places of the four bytes, and flip the bits that are inverted.
	at   [4]int
	flip byte
}

var embeddings = []embedding{
	{prefix: netip.MustParsePrefix("::/96"), at: [4]int{12, 13, 14, 15}},                 // compatible
	{prefix: netip.MustParsePrefix("::ffff:0:0:0/96"), at: [4]int{12, 13, 14, 15}},       // translated
	{prefix: netip.MustParsePrefix("64:ff9b::/32"), at: [4]int{12, 13, 14, 15}},          // NAT64
	{prefix: netip.MustParsePrefix("64:ff9b:1::/48"), at: [4]int{6, 7, 9, 10}},           // local NAT64, as a /48
	{prefix: netip.MustParsePrefix("64:ff9b:1::/48"), at: [4]int{7, 9, 10, 11}},          // as a /56
	{prefix: netip.MustParsePrefix("64:ff9b:1::/48"), at: [4]int{9, 10, 11, 12}},         // as a /64
	{prefix: netip.MustParsePrefix("2002::/16"), at: [4]int{2, 3, 4, 5}},                 // 6to4
	{prefix: netip.MustParsePrefix("2001::/32"), at: [4]int{12, 13, 14, 15}, flip: 0xff}, // Teredo
}

// CheckAddress returns ErrLinkLocal for an address that a Client refuses.
// Loopback and private addresses pass, since many teams host their own services.
func CheckAddress(address netip.Addr) error {
	address = address.WithZone("").Unmap()
	if address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast() ||
		slices.ContainsFunc(metadata, func(p netip.Prefix) bool { return p.Contains(address) }) ||
		slices.ContainsFunc(embeddings, func(e embedding) bool { return e.hidesLinkLocal(address) }) {
		return ErrLinkLocal
	}
	return nil
}

// CheckHost is CheckAddress for a URL's host, without its port. A name passes, because
// its addresses are checked when it is resolved.
func CheckHost(host string) error {
	if address, err := netip.ParseAddr(host); err == nil {
		return CheckAddress(address)
	}
	return nil
}

func (e embedding) hidesLinkLocal(address netip.Addr) bool {
	outer := address.As16()
	var inner [4]byte
	for i, place := range e.at {
		inner[i] = outer[place] ^ e.flip
	}
	return e.prefix.Contains(address) && netip.AddrFrom4(inner).IsLinkLocalUnicast()
}
