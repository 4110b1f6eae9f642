package secrets

import (
	"strings"
	"sync"
)

// A detector looks at the keyword at [start, end) and reports to the finder.
type detector func(f *finder, start, end int)

type keyword struct {
	text   string // in lower case
	detect detector
}

// bucket hashes a gram to ten bits. Neighbouring grams never share one.
func bucket(gram uint32) uint32 { return gram * 0x9e3779b1 >> 22 }

// A keywordSet finds a few hundred keywords in one pass, ignoring case. It
// tests every three bytes against a bit set that fits the processor's first
// cache: unlike an automaton, that takes no time to build and no step waits
// for the one before.
type keywordSet struct {
	class  [256]uint8 // six bits for each byte; 0 for those in no keyword
	begins [1 << 18 / 64]uint64
	// buckets holds the keywords by a hash of their first three classes. A map
	// would take longer than all else, in a table with "key" in every row.
	buckets [1 << 10][]keyword
}

var keywords = sync.OnceValue(func() *keywordSet {
	all := []keyword{
		{"bearer ", (*finder).bearer},
		{"basic ", (*finder).basic},
		{"://", (*finder).userInfo},
		{" -u ", (*finder).curlUser},
		{"--user ", (*finder).curlUser},
		{"-----begin", (*finder).privateKey},
	}
	for _, word := range slotKeywords {
		all = append(all, keyword{word, (*finder).namedValue})
	}
	for _, r := range rules() {
		for _, word := range r.Keywords {
			all = append(all, keyword{word, r.detector(word)})
		}
	}
	return newKeywordSet(all)
})

func newKeywordSet(all []keyword) *keywordSet {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789 -_.:/~=<"
	set := &keywordSet{}
	for i := range len(alphabet) {
		set.class[alphabet[i]] = uint8(i + 1)
		set.class[strings.ToUpper(alphabet[i : i+1])[0]] = uint8(i + 1)
	}
	for _, k := range all {
		first, last := 0, len(alphabet) // any byte may follow a keyword of two
		if len(k.text) > 2 {
			first, last = int(set.class[k.text[2]]), int(set.class[k.text[2]])
		}
		for third := first; third <= last; third++ {
			gram := uint32(set.class[k.text[0]])<<12 | uint32(set.class[k.text[1]])<<6 | uint32(third)
			set.begins[gram/64] |= 1 << (gram % 64)
			set.buckets[bucket(gram)] = append(set.buckets[bucket(gram)], k)
		}
	}
	return set
}

// each calls the detector of every keyword in f's text.
func (set *keywordSet) each(f *finder) {
	for at := 0; ; at++ {
		skipped, gram := set.next(f.text[at:])
		if skipped < 0 {
			return
		}
		at += skipped
		for _, k := range set.buckets[bucket(gram)] {
			if strings.EqualFold(f.after(at, len(k.text)), k.text) {
				k.detect(f, at, at+len(k.text))
			}
		}
	}
}

// next returns the offset of the first three bytes that begin a keyword, or -1.
func (set *keywordSet) next(text string) (offset int, gram uint32) {
	if len(text) < 3 {
		return -1, 0
	}
	gram = uint32(set.class[text[0]])<<6 | uint32(set.class[text[1]])
	for i := 2; i < len(text); i++ {
		pair, third := gram%(1<<12), uint32(set.class[text[i]])
		if set.begins[pair]&(1<<(third%64)) != 0 {
			return i - 2, pair<<6 | third
		}
		gram = gram<<6 | third
	}
	return -1, 0
}
