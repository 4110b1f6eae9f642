package tally

import (
	"math/big"
	"slices"
	"strings"

	"evidence/schema"
)

// defaultDigits is the most decimal places of a number that names none.
const defaultDigits = 3

// round gives the published form of an exact value, or of nil for undefined.
// Halves round away from zero. Without digits, trailing zeros are dropped.
func round(value *big.Rat, digits *int) schema.Number {
	if value == nil {
		return ""
	}
	var s string
	if digits != nil {
		s = value.FloatString(*digits)
	} else {
		s = trimZeros(value.FloatString(defaultDigits))
	}
	if strings.Trim(s, "-0.") == "" {
		s = strings.TrimPrefix(s, "-")
	}
	return schema.Number(s)
}

func trimZeros(decimal string) string {
	if !strings.Contains(decimal, ".") {
		return decimal
	}
	return strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
}

// sample is a multiset of exact numbers. Its statistics are nil, for undefined,
// if it is empty.
type sample struct {
	values []counted // ascending
	size   int64
}

type counted struct {
	value *big.Rat
	times int64
}

func newSample(values []counted) sample {
	slices.SortFunc(values, func(a, b counted) int { return a.value.Cmp(b.value) })
	s := sample{values: values}
	for _, v := range values {
		s.size += v.times
	}
	return s
}

func (s sample) sum() *big.Rat {
	var total, term big.Rat
	for _, v := range s.values {
		total.Add(&total, term.Mul(v.value, term.SetInt64(v.times)))
	}
	return &total
}

func (s sample) mean() *big.Rat { return divide(s.sum(), big.NewRat(s.size, 1)) }

// percentile interpolates linearly between the two nearest ranks, so that the
// 50th is the usual median, and the 0th and 100th are the extremes.
func (s sample) percentile(p *big.Rat) *big.Rat {
	if s.size == 0 {
		return nil
	}
	position := new(big.Rat).Mul(p, big.NewRat(s.size-1, 100))
	rank := new(big.Int).Quo(position.Num(), position.Denom()).Int64()
	below, above := s.at(rank), s.at(min(rank+1, s.size-1))

	step := new(big.Rat).Sub(above, below)
	step.Mul(step, position.Sub(position, big.NewRat(rank, 1)))
	return step.Add(step, below)
}

// at returns the value at a rank, counted from 0.
func (s sample) at(rank int64) *big.Rat {
	i := 0
	for ; rank >= s.values[i].times; i++ {
		rank -= s.values[i].times
	}
	return s.values[i].value
}

func divide(a, b *big.Rat) *big.Rat {
	if a == nil || b == nil || b.Sign() == 0 {
		return nil
	}
	return new(big.Rat).Quo(a, b)
}

func whole(n int64) *big.Rat { return big.NewRat(n, 1) }
