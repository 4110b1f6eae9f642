package bundle

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
)

// A zip is read here and not by archive/zip, which hides where entries lie,
// ignores their own headers, and reads an index of any size. The records are
// those of PKWARE's APPNOTE.TXT, section 4.3.

const (
	localMagic      = "PK\x03\x04"
	descriptorMagic = "PK\x07\x08"
	centralMagic    = "PK\x01\x02"
	end64Magic      = "PK\x06\x06"
	locatorMagic    = "PK\x06\x07"
	endMagic        = "PK\x05\x06"
)

// sharedHeader is what an entry's own header and the index both state.
type sharedHeader struct {
	Version, Flags, Method, Time, Date uint16
	CRC, Packed, Size                  uint32
	NameLen, ExtraLen                  uint16
}

type localHeader struct {
	Magic  [4]byte
	Shared sharedHeader
}

type centralHeader struct {
	Magic                           [4]byte
	Creator                         uint16
	Shared                          sharedHeader
	CommentLen, Disk, InternalAttrs uint16
	Attrs, Offset                   uint32
}

type end64Record struct {
	Magic                                   [4]byte
	Len                                     uint64
	Creator, Version                        uint16
	Disk, IndexDisk                         uint32
	CountHere, Count, IndexLen, IndexOffset uint64
}

type end64Locator struct {
	Magic  [4]byte
	Disk   uint32
	Offset uint64
	Disks  uint32
}

type endRecord struct {
	Magic                             [4]byte
	Disk, IndexDisk, CountHere, Count uint16
	IndexLen, IndexOffset             uint32
	CommentLen                        uint16
}

// record fills a fixed-size record from the given offset, and reports whether
// it is there and starts with magic.
func (z *zipReader) record(offset int64, magic string, record any) bool {
	raw, ok := z.bytes(offset, int64(binary.Size(record)))
	if !ok || !bytes.HasPrefix(raw, []byte(magic)) {
		return false
	}
	_, err := binary.Decode(raw, binary.LittleEndian, record)
	return err == nil
}

func (z *zipReader) bytes(offset, n int64) ([]byte, bool) {
	if offset < 0 || n > z.size-offset {
		return nil, false
	}
	raw := make([]byte, n)
	_, err := io.ReadFull(io.NewSectionReader(z.r, offset, n), raw)
	return raw, err == nil
}

func sizeOf[T any]() int64 { return int64(binary.Size(new(T))) }

// An index is where a zip's central directory lies.
type index struct {
	start, len, count int64
	// shift is added to every stated offset. It is the length of whatever was
	// put in front of the zip.
	shift int64
}

// findIndex reads the records at the end of the zip.
func (z *zipReader) findIndex() (index, bool) {
	tailStart := max(0, z.size-sizeOf[endRecord]()-math.MaxUint16)
	tail, _ := z.bytes(tailStart, z.size-tailStart)
	found := int64(bytes.LastIndex(tail, []byte(endMagic)))
	var end endRecord
	if found < 0 || !z.record(tailStart+found, endMagic, &end) {
		z.failNotZip(head(z.r))
		return index{}, false
	}
	comment := tail[found+sizeOf[endRecord]():]
	z.remark(comment)
	switch extra := len(comment) - int(end.CommentLen); {
	case extra < 0:
		z.failNotZip([]byte(localMagic))
	case extra > 0:
		z.fail("", hintDistrust, "has %d bytes after the end of the zip", extra)
	}

	stated, indexEnd, ok := z.widen(end, tailStart+found)
	switch {
	case !ok:
		z.fail("", hintDamaged, "has two end records that disagree")
	case stated.Disk != 0 || stated.IndexDisk != 0 || stated.CountHere != stated.Count:
		z.fail("", "join the parts, or zip the bundle again as one file", "is one part of a split zip")
	case stated.Count > MaxEntries:
		z.failTooManyEntries()
	case stated.IndexLen > MaxHeaderBytes:
		z.failHeadersTooLarge()
	case stated.IndexOffset > uint64(indexEnd) || stated.IndexOffset+stated.IndexLen > uint64(indexEnd):
		z.fail("", hintDamaged, "has its index out of place: bytes are missing from the zip")
	default:
		start := indexEnd - int64(stated.IndexLen)
		return index{start, int64(stated.IndexLen), int64(stated.Count), start - int64(stated.IndexOffset)}, true
	}
	return index{}, false
}

// widen returns the Zip64 form of the end record at the given offset, and the
// offset at which the index must end. Tools differ in which of the two forms
// they believe, so where there are both they must agree.
func (z *zipReader) widen(end endRecord, offset int64) (wide end64Record, indexEnd int64, ok bool) {
	var locator end64Locator
	if !z.record(offset-sizeOf[end64Locator](), locatorMagic, &locator) {
		return end64Record{
			Disk: uint32(end.Disk), IndexDisk: uint32(end.IndexDisk),
			CountHere: uint64(end.CountHere), Count: uint64(end.Count),
			IndexLen: uint64(end.IndexLen), IndexOffset: uint64(end.IndexOffset),
		}, offset, true
	}
	indexEnd = offset - sizeOf[end64Locator]() - sizeOf[end64Record]()
	ok = z.record(indexEnd, end64Magic, &wide) &&
		locator.Offset == wide.IndexOffset+wide.IndexLen &&
		agrees(end.Count, wide.Count) && agrees(end.CountHere, wide.CountHere) &&
		agrees(end.IndexLen, wide.IndexLen) && agrees(end.IndexOffset, wide.IndexOffset)
	return wide, indexEnd, ok
}

// agrees reports whether a narrow field equals its Zip64 form or defers to it.
func agrees[T uint16 | uint32](narrow T, wide uint64) bool {
	return uint64(narrow) == wide || narrow == ^T(0)
}

// readIndex returns the entries in the order of the index.
func (z *zipReader) readIndex(ix index) ([]entry, bool) {
	entries := make([]entry, 0, ix.count)
	at, end := ix.start, ix.start+ix.len
	for range ix.count {
		var h centralHeader
		if !z.record(at, centralMagic, &h) {
			break
		}
		at += sizeOf[centralHeader]()
		e, ok := z.readHeader(h.Shared, at, h.Offset)
		at += int64(h.Shared.NameLen) + int64(h.Shared.ExtraLen)
		comment, _ := z.bytes(at, int64(h.CommentLen))
		at += int64(h.CommentLen)
		if !ok || at > end || e.offset > ix.start {
			break
		}
		z.remark(comment)
		e.attrs, e.offset = h.Attrs, e.offset+ix.shift
		entries = append(entries, e)
	}
	if int64(len(entries)) != ix.count || at != end {
		z.fail("", hintDamaged, "has an index that does not hold the stated number of sound entries, %d", ix.count)
		return nil, false
	}
	return entries, true
}

// Extra fields that change what an entry is (APPNOTE.TXT, sections 4.5 and 4.6).
const (
	extraZip64       = 0x0001
	extraUnicodePath = 0x7075
	extraASiUnix     = 0x756e
	extraLibarchive  = 0x6c78
)

// readHeader completes a header with the name and extra fields at the given
// offset.
func (z *zipReader) readHeader(h sharedHeader, at int64, entryOffset uint32) (entry, bool) {
	raw, ok := z.bytes(at, int64(h.NameLen)+int64(h.ExtraLen))
	if !ok {
		return entry{}, false
	}
	e := entry{
		name: string(raw[:h.NameLen]), flags: h.Flags, method: h.Method, crc: h.CRC,
		packed: int64(h.Packed), size: int64(h.Size), offset: int64(entryOffset),
	}
	extra := raw[h.NameLen:]
	z.remark(extra)
	seen := make(map[uint16]bool)
	for len(extra) >= 4 {
		id, n := binary.LittleEndian.Uint16(extra), int(binary.LittleEndian.Uint16(extra[2:]))
		if n > len(extra)-4 || seen[id] && (id == extraZip64 || id == extraUnicodePath) {
			return entry{}, false
		}
		seen[id] = true
		e.applyExtra(id, extra[4:4+n])
		extra = extra[4+n:]
	}
	return e, e.size >= 0 && e.packed >= 0 && e.offset >= 0
}

func (e *entry) applyExtra(id uint16, field []byte) {
	switch id {
	case extraZip64:
		for _, value := range []*int64{&e.size, &e.packed, &e.offset} {
			if *value == math.MaxUint32 && len(field) >= 8 {
				*value, field = int64(binary.LittleEndian.Uint64(field)), field[8:]
			}
		}
	case extraUnicodePath:
		const versionAndCRC = 5
		e.unicodeName = string(field[min(versionAndCRC, len(field)):])
	case extraASiUnix, extraLibarchive:
		e.secondMode = true
	}
}
