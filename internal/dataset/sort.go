package dataset

import "math/bits"

// sortKey orders rows by observation, and then by a number within it.
func sortKey(id ID, within int32) uint64 { return uint64(id)<<32 | uint64(within) }

// few is how many rows are not worth dealing into piles.
const few = 48

// sortRows is a radix sort that needs no second copy of the rows. On a million
// it is several times as fast as comparing them.
func sortRows[Row any](rows []Row, key func(*Row) uint64) {
	if len(rows) <= few {
		insertionSort(rows, key)
	} else {
		dealAndSort(rows, key)
	}
}

func insertionSort[Row any](rows []Row, key func(*Row) uint64) {
	var keys [few]uint64
	for i := range rows {
		row, k, j := rows[i], key(&rows[i]), i
		for ; j > 0 && k < keys[j-1]; j-- {
			rows[j], keys[j] = rows[j-1], keys[j-1]
		}
		rows[j], keys[j] = row, k
	}
}

// dealAndSort deals the rows into piles by the eight highest bits in which their
// keys differ, and sorts each pile.
func dealAndSort[Row any](rows []Row, key func(*Row) uint64) {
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
