package table

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"unicode/utf8"

	"evidence/internal/hint"
	"evidence/schema"
)

// splitter cuts RFC 4180 text into records. Unlike encoding/csv it bounds a
// record's length, keeps empty lines, and allocates nothing per record, which
// makes it several times as fast.
type splitter struct {
	in        *bufio.Reader
	separator byte
	saved     bool // by a spreadsheet: lines may end in CRLF, and spaces precede a quote

	line   int // on which the last record started
	next   int
	offset int64
	joined []byte
	fields [][]byte
}

const resaved = "a spreadsheet or editor has probably saved the file again; get the bundle afresh, or let evidence pack clean it"

var (
	errTooLong  = fmt.Errorf("the row is longer than the limit of %d MiB", schema.MaxRowBytes>>20)
	errNotUTF8  = hint.With(errors.New("the row is not UTF-8"), resaved)
	errQuote    = hint.With(errors.New("a quote is misplaced"), `a cell with a comma or quote is enclosed in quotes, and its own quotes are doubled`)
	errCutShort = hint.With(errors.New("the last row has no line end"), "the file is cut short, or an editor has saved it again")
	errCRLF     = hint.With(errors.New("the line ends in CRLF, and a bundle's lines end in LF"),
		"Git (core.autocrlf) or a spreadsheet has converted the line ends; get the zip, or let evidence pack clean the folder")
)

func newSplitter(r io.Reader, size int64) *splitter {
	return &splitter{in: bufio.NewReaderSize(r, int(min(size+1, schema.MaxRowBytes))), separator: ',', next: 1}
}

// split returns the fields of the next record, valid until the next call, or io.EOF.
func (s *splitter) split() ([][]byte, error) {
	record, quoted, err := s.readRecord()
	if err != nil {
		return nil, err
	}
	if s.saved && quoted {
		record = bytes.ReplaceAll(record, []byte("\r\n"), []byte("\n"))
	}
	if record = record[:len(record)-1]; s.saved {
		record = bytes.TrimRight(record, "\r")
	}
	switch {
	case bytes.HasSuffix(record, []byte("\r")):
		return nil, errCRLF
	case !utf8.Valid(record):
		return nil, errNotUTF8
	case quoted:
		return s.splitQuoted(record)
	}
	s.fields = splitPlain(s.fields[:0], record, s.separator)
	return s.fields, nil
}

// splitPlain appends the fields of a record without quotes. Cells are too short
// for [bytes.IndexByte] to pay, so it looks at eight bytes at a time.
func splitPlain(fields [][]byte, record []byte, separator byte) [][]byte {
	const lowBits = 0x7f7f7f7f7f7f7f7f
	separators := uint64(separator) * 0x0101010101010101
	start, at := 0, 0
	for ; at+8 <= len(record); at += 8 {
		word := binary.LittleEndian.Uint64(record[at:]) ^ separators
		// The high bit of each byte that is now zero.
		for found := ^((word&lowBits + lowBits) | word | lowBits); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			fields, start = append(fields, record[start:end]), end+1
		}
	}
	for ; at < len(record); at++ {
		if record[at] == separator {
			fields, start = append(fields, record[start:at]), at+1
		}
	}
	return append(fields, record[start:])
}

// readRecord reads lines until all quotes are closed.
func (s *splitter) readRecord() (record []byte, quoted bool, err error) {
	s.line, s.joined = s.next, s.joined[:0]
	for quotes := 0; ; {
		line, err := s.in.ReadSlice('\n')
		s.next++
		s.offset += int64(len(line))
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return nil, false, errTooLong
		case len(s.joined)+len(line) > schema.MaxRowBytes:
			return nil, false, fmt.Errorf("%w, or %w", errQuote, errTooLong)
		case errors.Is(err, io.EOF) && quotes > 0:
			return nil, false, errQuote
		case errors.Is(err, io.EOF) && len(line) > 0:
			return nil, false, errCutShort
		case err != nil:
			return nil, false, err
		case quotes == 0 && bytes.IndexByte(line, '"') < 0:
			return line, false, nil
		}
		s.joined = append(s.joined, line...)
		if quotes += bytes.Count(line, []byte(`"`)); quotes%2 == 0 {
			return s.joined, true, nil
		}
	}
}

// splitQuoted unquotes in place: a field is never longer than its quoted form.
func (s *splitter) splitQuoted(rest []byte) ([][]byte, error) {
	s.fields = s.fields[:0]
	separator, padding := []byte{s.separator}, " \t"
	if s.separator == '\t' {
		padding = " "
	}
	for more := true; more; {
		var field, after []byte
		if s.saved {
			rest = bytes.TrimLeft(rest, padding)
		}
		if bytes.HasPrefix(rest, []byte(`"`)) {
			field, rest = unquote(rest)
			after, rest, more = bytes.Cut(rest, separator)
		} else if field, rest, more = bytes.Cut(rest, separator); bytes.IndexByte(field, '"') >= 0 {
			return nil, errQuote
		}
		if len(after) > 0 {
			return nil, errQuote
		}
		s.fields = append(s.fields, field)
	}
	return s.fields, nil
}

// unquote reads the quoted field at the start of a record's rest, in which the
// number of quotes is even.
func unquote(quoted []byte) (field, rest []byte) {
	field, rest = quoted[:0], quoted[1:]
	for {
		var part []byte
		part, rest, _ = bytes.Cut(rest, []byte(`"`))
		field = append(field, part...)
		if !bytes.HasPrefix(rest, []byte(`"`)) {
			return field, rest
		}
		field, rest = append(field, '"'), rest[1:]
	}
}
