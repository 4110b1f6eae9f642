package dataset

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortRowsAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, few, few + 1, 300, 20_000} {
		for _, ids := range []int32{1, 3, 1000, 20_000_000} {
			for _, within := range []int32{1, 50, 1<<31 - 1} {
				got := make([]uint64, n)
				for i := range got {
					got[i] = sortKey(ID(random.Int32N(ids)), random.Int32N(within))
				}
				want := slices.Sorted(slices.Values(got))
				if sortRows(got, func(key *uint64) uint64 { return *key }); !slices.Equal(got, want) {
					t.Errorf("%d rows of %d observations, numbered below %d, are not sorted", n, ids, within)
				}
			}
		}
	}
}
