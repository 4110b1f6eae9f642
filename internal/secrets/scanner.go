package secrets

import (
	"errors"
	"path"
	"strconv"
	"strings"
	"unsafe"
)

// MaxJSON is the size up to which a [Scanner] holds JSON back to read it as
// [Scan] does. Larger JSON is read as text, with its escapes decoded.
const MaxJSON = 16 << 20

// ErrTooLarge is [Result.NotJSON] for a file past [MaxJSON].
var ErrTooLarge = errors.New("too large to read as JSON")

// window is how much text is searched at a time. Each search also sees a margin
// on both sides, so that no secret is cut in two.
const (
	window = 512 << 10
	margin = maxSecret + maxBefore
)

// smallText is the size up to which a file does not get a buffer for a whole window.
const smallText = 64 << 10

// Scanner finds the secrets in a file of any size that is written to it.
type Scanner struct {
	name      string
	streaming bool // false while the file may yet be small enough for Scan
	notJSON   error
	collector

	buffer   []byte
	done     int // how much of the buffer has been searched
	lines    int // line breaks before done
	reported int // where in the buffer the last secret ended
	columns  columns
}

// NewScanner returns a scanner for one file. The name is as for [Scan].
func NewScanner(name string) *Scanner { return &Scanner{name: name, columns: newColumns(name)} }

// Write never fails.
func (s *Scanner) Write(p []byte) (int, error) {
	written := len(p)
	if !s.streaming {
		s.buffer = append(s.buffer, p...)
		if len(s.buffer) <= smallText || len(s.buffer) <= MaxJSON && mayBeJSON(s.buffer) {
			return written, nil
		}
		if mayBeJSON(s.buffer) {
			s.notJSON = ErrTooLarge
		}
		p, s.buffer, s.streaming = s.buffer, make([]byte, 0, margin+window+margin), true
	}
	for len(p) > 0 && !s.full() {
		n := min(len(p), s.done+window+margin-len(s.buffer))
		s.buffer, p = append(s.buffer, p[:n]...), p[n:]
		if len(s.buffer) == s.done+window+margin {
			s.search(s.done + window)
			drop := s.done - margin
			s.buffer = s.buffer[:copy(s.buffer, s.buffer[drop:])]
			s.done, s.reported = s.done-drop, s.reported-drop
		}
	}
	return written, nil
}

// Result returns what was found, once the whole file has been written.
func (s *Scanner) Result() Result {
	if !s.streaming {
		return scan(s.name, s.buffer)
	}
	s.search(len(s.buffer))
	s.columns.end(s.record)
	return Result{Matches: s.matches, NotJSON: s.notJSON}
}

// search reports the secrets that begin between done and end.
func (s *Scanner) search(end int) {
	// A copy would cost as much as the search. The collector clones what it keeps.
	text := unsafe.String(unsafe.SliceData(s.buffer), len(s.buffer))
	s.columns.read(text[s.done:end], s.record)
	for _, found := range find(text) {
		if found.start < max(s.done, s.reported) || found.start >= end {
			continue
		}
		s.lines += strings.Count(text[s.done:found.start], "\n")
		s.done, s.reported = found.start, found.end
		s.record(found, s.lines+1)
	}
	s.lines += strings.Count(text[s.done:end], "\n")
	s.done = end
}

func (s *Scanner) record(found span, line int) {
	place := path.Base(s.name) + "\x00" + strconv.Itoa(line) + "\x00" + found.slot
	s.add(Match{Rule: found.rule, Slot: found.slot, Line: line}, found.value, place)
}
