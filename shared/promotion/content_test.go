package promotion_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"rouse/shared/fault"
	"rouse/shared/promotion"
)

func gzipped(t *testing.T, content string) []byte {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(content))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// digestOfABC is the SHA-256 of "abc".
const digestOfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

func TestBothEndsComputeTheSameDigest(t *testing.T) {
	packed, sent, err := promotion.Pack(receiverCatalog(t).All())
	if err != nil {
		t.Fatal(err)
	}
	file, received, err := promotion.Unpack(packed)
	if err != nil || received != sent || applyTo(t, receiverCatalog(t), file.Content).Len() != 4 || !strings.Contains(file.Content, "sam@example.com") {
		t.Errorf("sent %s, and received %s, %v:\n%s", sent, received, err, file.Content)
	}
}

func TestWhatCanBeUnpacked(t *testing.T) {
	for _, c := range []struct {
		rule    string
		packed  []byte
		refused bool
	}{
		{"8 MiB of YAML", gzipped(t, strings.Repeat("#", 8<<20)), false},
		{"not a byte more", gzipped(t, strings.Repeat("#", 8<<20+1)), true},
		{"not what is not compressed", []byte("kind: User"), true},
		{"not what is cut short", gzipped(t, "abc")[:15], true},
	} {
		if _, _, err := promotion.Unpack(c.packed); fault.Is(err, fault.Invalid) != c.refused {
			t.Errorf("%s: got %v", c.rule, err)
		}
	}
}

func TestSameIDWithOtherContentIsRefused(t *testing.T) {
	received := promotion.Promotion{Content: promotion.Content{Application: "Databases", Revision: 7, Digest: digestOfABC}}
	for _, c := range []struct {
		application string
		revision    int
		definitions string
		refused     bool
	}{
		{"Databases", 7, "abc", false},
		{"Databases", 7, "abd", true},
		{"Databases", 8, "abc", true},
		{"Shop", 7, "abc", true},
	} {
		err := received.Repeats(promotion.Push{Application: c.application, Revision: c.revision, Definitions: gzipped(t, c.definitions)})
		if fault.Is(err, fault.Conflict) != c.refused {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestWhatAPushMaySayOfItself(t *testing.T) {
	const id = "01JB2M8Z5T6X0Q4W7E9R3Y1K5N"
	for _, c := range []struct {
		push    promotion.Push
		refused bool
	}{
		{promotion.Push{ID: id}, false},
		{promotion.Push{ID: id, Application: "Databases", From: "https://dev.example.com"}, false},
		{promotion.Push{ID: "42"}, true},
		{promotion.Push{ID: strings.Repeat("0", 26)}, true},
		{promotion.Push{ID: id, Application: "two\nlines"}, true},
		{promotion.Push{ID: id, From: "dev.example.com"}, true},
		{promotion.Push{ID: id, From: "ftp://dev.example.com"}, true},
		{promotion.Push{ID: id, From: "https://dev.example.com/" + strings.Repeat("x", 2000)}, true},
	} {
		if err := c.push.Validate(); fault.Is(err, fault.Invalid) != c.refused {
			t.Errorf("%+v: got %v", c.push, err)
		}
	}
}
