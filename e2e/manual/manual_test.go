package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rouse/e2e/internal/testutil"
)

// A manualPage is a Markdown file, parted into its fenced blocks and the rest.
type manualPage struct {
	path   string
	prose  []passage // One for each line.
	blocks []passage
}

// A passage is a part of a page, and where it starts.
type passage struct {
	place, language, text string
}

func readManual(t *testing.T) []manualPage {
	t.Helper()
	var paths []string
	err := filepath.WalkDir("../../docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no manual: %v", err)
	}
	var pages []manualPage
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		pages = append(pages, readManualPage(t, path))
	}
	return pages
}

func readManualPage(t *testing.T, path string) manualPage {
	t.Helper()
	content, err := os.ReadFile(path)
	testutil.Must(t, err)
	page := manualPage{path: path}
	var block *passage
	for i, line := range strings.Split(string(content), "\n") {
		place := fmt.Sprintf("%s:%d", path, i+1)
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && block == nil:
			block = &passage{place: place, language: language}
		case fence:
			page.blocks, block = append(page.blocks, *block), nil
		case block != nil:
			block.text += line + "\n"
		default:
			page.prose = append(page.prose, passage{place: place, text: line})
		}
	}
	if block != nil {
		t.Fatalf("%s: the block is never closed", block.place)
	}
	return page
}

// anchors are those that GitHub gives the page's headings.
func (p manualPage) anchors() (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, line := range p.prose {
		if strings.HasPrefix(line.text, "#") {
			title := punctuation.ReplaceAllString(strings.TrimLeft(line.text, "# "), "")
			anchors = append(anchors, strings.ReplaceAll(strings.ToLower(title), " ", "-"))
		}
	}
	return anchors
}

var (
	codeSpan     = regexp.MustCompile("`([^`]+)`")
	markdownLink = regexp.MustCompile(`\]\(([^)]+)\)`)
)

func TestManualLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	for _, page := range readManual(t) {
		for _, line := range page.prose {
			for _, link := range markdownLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(line.text, ""), -1) {
				if strings.Contains(link[1], "://") {
					continue
				}
				target, anchor, _ := strings.Cut(link[1], "#")
				path := page.path
				if target != "" {
					path = filepath.Join(filepath.Dir(page.path), target)
				}
				if _, err := os.Stat(path); err != nil {
					t.Errorf("%s: %v", line.place, err)
				} else if anchor != "" && !slices.Contains(readManualPage(t, path).anchors(), anchor) {
					t.Errorf("%s: %s has no heading #%s", line.place, path, anchor)
				}
			}
		}
	}
}

func TestManualIndexHasEveryPage(t *testing.T) {
	t.Parallel()
	index, err := os.ReadFile("../../README.md")
	testutil.Must(t, err)
	for _, page := range readManual(t) {
		if path := strings.TrimPrefix(page.path, "../../"); strings.HasPrefix(path, "docs/") && !strings.Contains(string(index), "("+path+")") {
			t.Errorf("README.md does not link to %s", path)
		}
	}
}
