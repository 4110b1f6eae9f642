package dataset

import "math/bits"

// sortKey orders rows by observation, and then by a number within it.
func sortKey(id ID, within int32) uint64 { return uint64(id)<<32 | uint64(within) }

// sortRows is a radix sort that needs no second copy of the rows. On a million
// it is several times as fast as comparing them.
func sortRows[Row any](rows []Row, key func(*Row) uint64) {
	const few = 24
	if len(rows) <= few {
		for i := range rows {
			for j := i; j > 0 && key(&rows[j]) < key(&rows[j-1]); j-- {
				rows[j], rows[j-1] = rows[j-1], rows[j]
			}
		}
		return
	}

	// Deal the rows into piles by the eight highest bits in which keys differ.
	var differing uint64
	first := key(&rows[0])
	for i := range rows {
		differing |= key(&rows[i]) ^ first
	}
	if differing == 0 {
		return
	}
	shift := max(bits.Len64(differing)-8, 0)

	var next, end [256]int
	for i := range rows {
		end[uint8(key(&rows[i])>>shift)]++
	}
	for pile := 1; pile < len(end); pile++ {
		next[pile] = end[pile-1]
		end[pile] += end[pile-1]
	}
	start := 0
	for pile := range end {
		for next[pile] < end[pile] {
			row := &rows[next[pile]]
			home := uint8(key(row) >> shift)
			*row, rows[next[home]] = rows[next[home]], *row
			next[home]++
		}
		sortRows(rows[start:end[pile]], key)
		start = end[pile]
	}
}
