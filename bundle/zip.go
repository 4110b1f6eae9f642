package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"
)

// ReadZip reads a bundle from a zip of the given size. It checks the zip's
// structure at once, and a file's content as that is read.
func ReadZip(r io.ReaderAt, size int64) *Bundle {
	z := zipReader{Bundle: &Bundle{Kind: Zip}, r: r, size: max(size, 0)}
	ix, ok := z.findIndex()
	if !ok {
		return z.Bundle
	}
	entries, ok := z.readIndex(ix)
	if !ok {
		return z.Bundle
	}
	z.headerBytes = ix.len
	if z.readEntries(entries, ix.start) {
		z.admit(z.files, z.folders)
		z.checkNotWrapped("a CI service wraps what it stores in a zip of its own; unzip this once, and verify the zip inside")
	}
	return z.Bundle
}

type zipReader struct {
	*Bundle
	r           io.ReaderAt
	size        int64
	headerBytes int64
	files       []File
	folders     []string
}

// An entry is what one header says of a file or folder.
type entry struct {
	name, unicodeName    string
	flags, method        uint16
	crc, attrs           uint32
	packed, size, offset int64
	secondMode           bool // an extra field overrides attrs for some tools
}

const (
	flagEncrypted  = 1<<0 | 1<<6 | 1<<13
	flagDescriptor = 1 << 3
	flagPatch      = 1 << 5
)

func (z *zipReader) remark(text []byte) {
	if len(text) > 0 {
		z.Remarks = append(z.Remarks, string(text))
	}
}

func (z *zipReader) failHeadersTooLarge() {
	z.fail("", hintLimit, "has more than the limit of %d MiB of names, comments and headers", MaxHeaderBytes>>20)
}

// readEntries walks the zip from its first byte to the index, as a tool that
// unpacks a stream does, and requires that this finds the indexed entries and
// nothing else. It reports whether the zip is within the limits.
func (z *zipReader) readEntries(entries []entry, indexStart int64) bool {
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.offset, b.offset) })
	var at int64
	for i, e := range entries {
		if e.offset < at {
			z.refuse(e, hintDistrust, "overlaps another entry")
			continue
		}
		z.checkGap(at, e.offset)
		end, ok := z.readEntry(e, indexStart)
		if z.headerBytes > MaxHeaderBytes {
			z.failHeadersTooLarge()
			return false
		}
		if at = end; !ok {
			// Where this entry ends is unknown, and it has its problem already.
			at = indexStart
			if i+1 < len(entries) {
				at = entries[i+1].offset
			}
		}
	}
	z.checkGap(at, indexStart)
	return true
}

func (z *zipReader) checkGap(from, to int64) {
	switch {
	case from >= to:
	case from == 0:
		z.fail("", hintDistrust, "has %d bytes before the start of the zip", to)
	default:
		z.fail("", hintDistrust, "has %d bytes at offset %d that belong to no listed entry", to-from, from)
	}
}

// refuse reports an entry that is not offered as a file.
func (z *zipReader) refuse(e entry, hint, message string) {
	z.remark([]byte(e.name))
	z.fail(cleanName(e.name[:min(len(e.name), MaxNameBytes)]), hint, "%s", message)
}

// readEntry holds an entry's own header against the index, and returns where
// the entry ends.
func (z *zipReader) readEntry(e entry, limit int64) (end int64, ok bool) {
	var h localHeader
	if !z.record(e.offset, localMagic, &h) {
		z.refuse(e, hintDamaged, "is not where the zip's index says")
		return 0, false
	}
	nameStart := e.offset + sizeOf[localHeader]()
	local, ok := z.readHeader(h.Shared, nameStart, 0)
	start := nameStart + int64(h.Shared.NameLen) + int64(h.Shared.ExtraLen)
	z.headerBytes += start - e.offset
	switch {
	case !ok || e.packed > limit-start:
		z.refuse(e, hintDamaged, "does not fit where the zip's index says")
		return 0, false
	case local.name != e.name, local.unicodeName != "" && local.unicodeName != e.unicodeName:
		z.remark([]byte(local.name))
		z.refuse(e, hintDistrust, "has another name in its own header than in the zip's index")
		return 0, false
	}

	end, ok = start+e.packed, e.describes(local)
	if ok && local.flags&flagDescriptor != 0 {
		end, ok = z.skipDescriptor(e, end, limit)
	}
	if !ok {
		z.refuse(e, hintDistrust, "has another size, checksum or method in its own header than in the zip's index")
		return 0, false
	}
	e.flags |= local.flags
	e.secondMode = e.secondMode || local.secondMode
	z.add(e, start)
	return end, true
}

// describes reports whether an entry's own header agrees with e. Ahead of a
// data descriptor, the header may leave values at zero.
func (e entry) describes(local entry) bool {
	same := func(own, indexed int64) bool { return own == indexed || own == 0 && local.flags&flagDescriptor != 0 }
	return local.method == e.method &&
		same(int64(local.crc), int64(e.crc)) && same(local.packed, e.packed) && same(local.size, e.size)
}

// skipDescriptor returns the end of the data descriptor at the given offset,
// if it agrees with e. Its magic is optional, and its sizes narrow or wide.
func (z *zipReader) skipDescriptor(e entry, at, limit int64) (end int64, ok bool) {
	le := binary.LittleEndian
	wide := le.AppendUint64(le.AppendUint64(le.AppendUint32(nil, e.crc), uint64(e.packed)), uint64(e.size))
	narrow := le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, e.crc), uint32(e.packed)), uint32(e.size))
	magic := []byte(descriptorMagic)
	found, _ := z.bytes(at, min(limit-at, int64(len(magic)+len(wide))))
	for _, form := range [][]byte{slices.Concat(magic, wide), slices.Concat(magic, narrow), wide, narrow} {
		if bytes.HasPrefix(found, form) {
			return at + int64(len(form)), true
		}
	}
	return 0, false
}

// add offers the entry whose content begins at start, if it is a plain file or
// folder that can be read.
func (z *zipReader) add(e entry, start int64) {
	const (
		unixType, unixFile, unixFolder, unixSetID = 0o170000, 0o100000, 0o040000, 0o6000
		dosFolder                                 = 0x10
		emptyDeflated                             = 8 // at most; Java deflates its folder entries
	)
	mode := e.attrs >> 16
	kind := mode & unixType
	folder := kind == unixFolder || e.attrs&dosFolder != 0 || strings.HasSuffix(e.name, "/") || strings.HasSuffix(e.name, `\`)
	name := cmp.Or(e.unicodeName, e.name)
	switch {
	case e.flags&flagEncrypted != 0:
		z.refuse(e, "zip the bundle again without a password", "is encrypted")
	case e.method != zip.Store && e.method != zip.Deflate, e.flags&flagPatch != 0:
		z.refuse(e, "unpack it and verify the folder, or zip it again with Deflate", "is compressed by a method that not every tool reads")
	case kind != 0 && kind != unixFile && kind != unixFolder, e.secondMode:
		z.refuse(e, hintDistrust, "is a link or special file")
	case !e.hasOneName():
		z.refuse(e, hintDistrust, "has a second name in an extra field, which some tools prefer")
	case folder && (e.size > 0 || e.packed > emptyDeflated):
		z.refuse(e, hintDistrust, "is a folder with content of its own")
	case folder:
		z.folders = append(z.folders, name)
	case mode&unixSetID != 0:
		z.refuse(e, hintDistrust, "is marked to run with its owner's rights")
	default:
		z.files = append(z.files, File{Name: name, Size: e.size, Open: func() (io.ReadCloser, error) {
			return e.open(io.NewSectionReader(z.r, start, e.packed)), nil
		}})
	}
}

// hasOneName reports whether e's Unicode name, if it has one, does no more than
// spell a folder that a legacy encoding garbles.
func (e entry) hasOneName() bool {
	legacy, modern := strings.TrimSuffix(cleanName(e.name), "/"), strings.TrimSuffix(cleanName(e.unicodeName), "/")
	if e.unicodeName == "" || legacy == modern {
		return true
	}
	isFolder := legacy != cleanName(e.name)
	return unsafeName(legacy) == "" && (isFolder || path.Base(legacy) == path.Base(modern)) &&
		strings.ContainsFunc(modern, func(r rune) bool { return r > unicode.MaxASCII })
}
