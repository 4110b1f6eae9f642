package diff

import (
	"fmt"
	"math/big"
	"strings"

	"evidence/internal/hint"
	"evidence/schema"
)

// Tolerance is how far a timing of B may lie from that of A, in either
// direction. The zero value judges no timing.
type Tolerance struct {
	written      string
	share        *big.Rat // of A's value
	milliseconds *big.Rat
}

// ParseTolerance reads a percentage such as "20%", a time such as "50ms" or
// "1.5s", or the sum of both, "20%+50ms".
func ParseTolerance(written string) (Tolerance, error) {
	t := Tolerance{written: strings.Join(strings.Fields(written), "")}
	for term := range strings.SplitSeq(t.written, "+") {
		unit := strings.TrimLeft(term, "0123456789.")
		amount, isNumber := new(big.Rat).SetString(strings.TrimSuffix(term, unit))
		switch {
		case isNumber && unit == "%" && t.share == nil:
			t.share = amount.Quo(amount, big.NewRat(100, 1))
		case isNumber && unit == "ms" && t.milliseconds == nil:
			t.milliseconds = amount
		case isNumber && unit == "s" && t.milliseconds == nil:
			t.milliseconds = amount.Mul(amount, big.NewRat(1000, 1))
		default:
			return Tolerance{}, hint.With(fmt.Errorf("%q is not a tolerance", written), "write 20%, 50ms, 1.5s, or a sum such as 20%+50ms")
		}
	}
	return t, nil
}

func (t Tolerance) String() string { return t.written }

// judge compares two timings. A time says nothing about a value in another
// unit, such as a ratio. A timing that only one bundle has cannot be shown to
// lie within the tolerance, and so differs.
func (t Tolerance) judge(a, b schema.Number, inMilliseconds bool) Verdict {
	if t.share == nil && (t.milliseconds == nil || !inMilliseconds) || a == "" && b == "" {
		return NotJudged
	}
	valueA, hasA := new(big.Rat).SetString(string(a))
	valueB, hasB := new(big.Rat).SetString(string(b))
	if !hasA || !hasB {
		return Differs
	}
	var allowed, gap big.Rat
	if t.share != nil {
		allowed.Mul(allowed.Abs(valueA), t.share)
	}
	if t.milliseconds != nil && inMilliseconds {
		allowed.Add(&allowed, t.milliseconds)
	}
	return verdict(gap.Abs(gap.Sub(valueA, valueB)).Cmp(&allowed) <= 0)
}
