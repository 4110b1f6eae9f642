package diff

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"evidence/internal/dataset"
	"evidence/internal/text"
)

// behaviour is what one observation did, as far as both bundles recorded it.
// Equal totals can hide a difference between these: 1 and 3 requests add up to
// as many as 2 and 2.
type behaviour struct {
	failed                     bool
	requests, records, stopped int
	exits                      string
	// Sums of hashes, so that the order of arrival plays no part. The seed is
	// random, so no bundle can be made to collide with another.
	requestTargets, recordTargets uint64
}

// kind is the observations that share a behaviour.
type kind struct {
	behaviour
	times    [2]int // in A and in B
	from     *observed
	requests []dataset.Request // of the first such observation
	records  []dataset.Record
}

func (p *pair) compareBehaviours() {
	seed := maphash.MakeSeed()
	index := map[behaviour]int{}
	var kinds []kind
	for i, side := range []*observed{&p.a, &p.b} {
		for o := range side.rows.Observations {
			b := side.behaviour(o, p.shared, seed)
			at, known := index[b]
			if !known {
				at, index[b] = len(kinds), len(kinds)
				kinds = append(kinds, kind{behaviour: b, from: side, requests: o.Requests, records: o.Records})
			}
			kinds[at].times[i]++
		}
	}
	kinds = slices.DeleteFunc(kinds, func(k kind) bool { return p.inProportion(k.times[0], k.times[1]) })
	listed := min(len(kinds), MaxDifferences)
	for _, k := range kinds[:listed] {
		p.count("observations with "+k.describe(p.shared), k.times[0], k.times[1])
	}
	p.cell.Unlisted += len(kinds) - listed
}

func (o observed) behaviour(one *dataset.Observation, shared facets, seed maphash.Seed) behaviour {
	run := &one.Runs[0]
	b := behaviour{failed: run.Failed}
	// A bundle has the counter, the rows or both, and verify has seen that they agree.
	if shared.requests {
		b.requests = cmp.Or(int(run.Requests), len(one.Requests))
	}
	if shared.records {
		b.records = cmp.Or(int(run.Records), len(one.Records))
	}
	if shared.stopped {
		b.stopped = int(run.Stopped)
	}
	if shared.exits {
		b.exits = o.tables.Runs.Text(run.Exits)
	}
	if shared.requestTargets {
		for i := range one.Requests {
			b.requestTargets += maphash.String(seed, o.tables.Requests.Text(one.Requests[i].Target))
		}
	}
	if shared.recordTargets {
		for i := range one.Records {
			b.recordTargets += maphash.String(seed, o.tables.Records.Text(one.Records[i].Target))
		}
	}
	return b
}

func (k kind) describe(shared facets) string {
	parts := []string{"success"}
	if k.failed {
		parts[0] = "failure"
	}
	if shared.requests {
		parts = append(parts, text.Count(k.behaviour.requests, "request")+describeTargets(k.from.requestsByTarget(k.requests)))
	}
	if k.behaviour.records > 0 {
		parts = append(parts, text.Count(k.behaviour.records, "record")+describeTargets(k.from.recordsByTarget(k.records)))
	}
	if k.stopped > 0 {
		parts = append(parts, fmt.Sprintf("%d stopped", k.stopped))
	}
	if k.exits != "" {
		parts = append(parts, "exits "+k.exits)
	}
	return strings.Join(parts, ", ")
}

func describeTargets(counts map[string]int) string {
	const most = 3
	targets := slices.Sorted(maps.Keys(counts))
	if len(targets) == 0 {
		return ""
	}
	if len(targets) > most {
		targets = append(targets[:most], "…")
	}
	for i, target := range targets {
		if len(counts) > 1 && i < most {
			targets[i] = fmt.Sprintf("%d to %s", counts[target], target)
		}
	}
	return " (" + strings.Join(targets, ", ") + ")"
}
