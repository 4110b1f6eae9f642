package runner

import (
	"os"
	"path/filepath"
	"testing"

	"evidence/schema"
)

func observation(scenario string) schema.Observation {
	return schema.Observation{Scenario: scenario, Strategy: "s", Repetition: 1}
}

func TestRowsKeepTheProtocolsOrder(t *testing.T) {
	dir := t.TempDir()
	r, err := createRows(dir)
	if err != nil {
		t.Fatal(err)
	}
	// Place 2 never finishes, as in a run that is interrupted.
	for _, place := range []int{3, 1, 0} {
		id := observation(string(rune('a' + place)))
		o := &observed{place: place, run: schema.Run{Observation: id, Outcome: schema.Success}, captured: &schema.Captured{Observation: id}}
		if err := r.add(o); err != nil {
			t.Fatal(err)
		}
	}
	if len(r.waiting) != 1 {
		t.Errorf("%d observations are held in memory, want only the one after the gap", len(r.waiting))
	}
	if err := r.close(); err != nil {
		t.Fatal(err)
	}

	for name, want := range map[string]string{
		schema.RunsFile: "scenario,strategy,repetition,outcome,duration_ms,exits,requests,records,stopped,failed_node\n" +
			"a,s,1,success,0,,0,0,0,\nb,s,1,success,0,,0,0,0,\nd,s,1,success,0,,0,0,0,\n",
		schema.RecordsFile: "scenario,strategy,repetition,request_seq,target,key,key_state\n",
	} {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
		}
	}
	content, _ := os.ReadFile(filepath.Join(dir, schema.CapturesFile))
	if captures, err := schema.DecodeCaptures(content); err != nil || len(captures.Observations) != 3 {
		t.Errorf("%s: %v\n%s", schema.CapturesFile, err, content)
	}
}
