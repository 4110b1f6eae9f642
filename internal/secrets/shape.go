package secrets

import (
	"regexp/syntax"
	"slices"
	"unicode"
)

// maxShape is how many leading bytes of a pattern a shape describes.
const maxShape = 32

// A shape holds, for each of the first bytes of any match of a pattern, the
// ASCII characters that can stand there. It turns down nearly every keyword in
// ordinary text at a hundredth of the cost of the pattern.
type shape []asciiSet

type asciiSet [2]uint64

func (s *asciiSet) add(c rune)      { s[c/64] |= 1 << (c % 64) }
func (s *asciiSet) has(c byte) bool { return c < 128 && s[c/64]&(1<<(c%64)) != 0 }

// shapeOf runs the pattern's program on all inputs at once, until one matches.
func shapeOf(pattern string) shape {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err) // a constant, which the tests read
	}
	program, _ := syntax.Compile(parsed.Simplify()) // it has no way to fail
	var s shape
	for next := []uint32{uint32(program.Start)}; len(s) < maxShape; {
		var allowed asciiSet
		states := next
		next = nil
		for i := 0; i < len(states); i++ {
			follow := func(state uint32) {
				if !slices.Contains(states, state) {
					states = append(states, state)
				}
			}
			switch step := &program.Inst[states[i]]; step.Op {
			case syntax.InstMatch:
				return s
			case syntax.InstAlt, syntax.InstAltMatch:
				follow(step.Out)
				follow(step.Arg)
			case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
				allowed.addAll(step)
				next = append(next, step.Out)
			default:
				follow(step.Out)
			}
		}
		s = append(s, allowed)
		slices.Sort(next)
		next = slices.Compact(next)
	}
	return s
}

// addAll adds the characters that a step of a program accepts.
func (s *asciiSet) addAll(step *syntax.Inst) {
	if len(step.Rune) == 1 {
		for _, c := range [...]rune{unicode.ToLower(step.Rune[0]), unicode.ToUpper(step.Rune[0]), step.Rune[0]} {
			if c <= unicode.MaxASCII && step.MatchRune(c) {
				s.add(c)
			}
		}
		return
	}
	for bounds := range slices.Chunk(step.Rune, 2) {
		for c := bounds[0]; c <= min(bounds[1], unicode.MaxASCII); c++ {
			s.add(c)
		}
	}
}

// fits reports whether a match could begin where text does.
func (s shape) fits(text string) bool {
	if len(text) < len(s) {
		return false
	}
	for i := range s {
		if !s[i].has(text[i]) {
			return false
		}
	}
	return true
}

// beginsWith reports whether the keyword is a prefix of the pattern's tokens,
// as opposed to something that a leading run of any letters could spell.
func (s shape) beginsWith(keyword string) bool {
	for i := range min(len(keyword), len(s)) {
		if c := keyword[i]; !s[i].has(c) && !s[i].has(byte(unicode.ToUpper(rune(c)))) {
			return false
		}
	}
	return len(s) > 0 && (!s[0].has('y') || !s[0].has('z'))
}
