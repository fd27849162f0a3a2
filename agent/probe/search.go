package probe

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"time"

	"golang.org/x/text/encoding/unicode"

	"rouse/shared/text"
)

const (
	// A longer line is searched in pieces of this size, which overlap.
	pieceBytes   = 1 << 20
	overlapBytes = 4 << 10

	maxShownLines  = 20
	shownLineBytes = 1 << 10

	byteOrderMark = "\uFEFF"
)

var utf16 = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)

// A search collects the matching lines of one run, in bounded memory and time.
type search struct {
	pattern *regexp.Regexp
	stopAt  time.Time

	matches int
	shown   []string
	behind  bool // It stopped with more to read.
}

// scan searches the file's lines from offset on. A last line without a line
// break is left for later, unless it is finished and matches.
func (s *search) scan(file *logFile, offset int64, finished bool) (Position, error) {
	buffer := make([]byte, min(pieceBytes, max(file.end()-offset, 0)))
	for start := offset; offset < file.end(); {
		s.behind = offset > start && time.Now().After(s.stopAt)
		if s.behind {
			break
		}
		n, err := file.ReadAt(buffer[:min(int64(len(buffer)), file.end()-offset)], offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return Position{}, err
		}
		used := s.scanPiece(file, buffer[:n], finished)
		if used == 0 {
			break
		}
		offset += int64(used)
	}
	return file.positionAt(offset)
}

// scanPiece returns how many bytes it is done with.
func (s *search) scanPiece(file *logFile, piece []byte, finished bool) (used int) {
	for length := file.lineLength(piece); length > 0; length = file.lineLength(piece[used:]) {
		s.try(file, piece[used:used+length])
		used += length
	}
	if used > 0 || len(piece) == 0 {
		return used
	}
	overlong := len(piece) == pieceBytes
	if !overlong && !finished {
		return 0
	}
	matched := s.try(file, piece)
	switch {
	case matched:
		return len(piece)
	case overlong:
		return pieceBytes - overlapBytes
	}
	return 0
}

// lineLength includes the line break, and is 0 if there is none.
func (f *logFile) lineLength(piece []byte) int {
	if !f.wide {
		return bytes.IndexByte(piece, '\n') + 1
	}
	for i := 0; i+1 < len(piece); i += 2 {
		if piece[i] == '\n' && piece[i+1] == 0 {
			return i + 2
		}
	}
	return 0
}

func (s *search) try(file *logFile, line []byte) bool {
	if file.wide {
		line, _ = utf16.NewDecoder().Bytes(line) // What is invalid is replaced.
	}
	// A program that keeps writing at its old offset after a truncation leaves NULs.
	line = bytes.TrimLeft(bytes.TrimRight(line, "\r\n"), "\x00")
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	if !s.pattern.Match(line) {
		return false
	}
	s.matches++
	if len(s.shown) < maxShownLines {
		s.shown = append(s.shown, excerpt(line, s.pattern.FindIndex(line)[0]))
	}
	return true
}

// excerpt cuts a long line around its match.
func excerpt(line []byte, matchAt int) string {
	if len(line) > shownLineBytes && matchAt > shownLineBytes/2 {
		return text.Cut(text.CutMark+string(line[matchAt-shownLineBytes/4:]), shownLineBytes)
	}
	return text.Cut(string(line), shownLineBytes)
}
