package script

import (
	"reflect"
	"slices"

	"evidence/schema"
)

// Unmet returns the patterns for which a scenario scripts trouble of its own, if
// none of them answers any of the targets. The scenario has then tested nothing:
// a branch was not taken, or a pattern is misspelt or loses to a closer one.
func Unmet(scenario, common schema.Setting, targets []string) []string {
	http, smtp := ownTrouble(scenario.HTTP, common.HTTP), ownTrouble(scenario.SMTP, common.SMTP)
	s := New(scenario)
	for _, target := range targets {
		own := smtp
		if IsHTTP(target) {
			own = http
		}
		if slices.Contains(own, s.Route(target).pattern) {
			return nil
		}
	}
	return slices.Concat(http, smtp)
}

func ownTrouble(scenario, common map[string][]schema.Reply) []string {
	isTrouble := func(r schema.Reply) bool { return r.Status >= 400 || r.Fault != "" || r.DelayMS > 0 }
	var patterns []string
	for pattern, replies := range scenario {
		if slices.ContainsFunc(replies, isTrouble) && !reflect.DeepEqual(replies, common[pattern]) {
			patterns = append(patterns, pattern)
		}
	}
	slices.Sort(patterns)
	return patterns
}
