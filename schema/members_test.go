package schema

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func problemsOf(file, content string) Problems {
	problems, _ := errors.AsType[Problems](Validate(file, []byte(content)))
	return problems
}

func TestAFloodOfMistakesIsCutShort(t *testing.T) {
	var members, unknown []string
	for i := range 1000 {
		members, unknown = append(members, fmt.Sprintf(`"n%03d": 1`, i)), append(unknown, fmt.Sprintf(`"x%03d": 1`, i))
	}
	for first, problems := range map[string]Problems{
		"/nodes/0":          problemsOf(WorkflowFile, `{"connections": {}, "nodes": [`+strings.Repeat("1,", 1000)+`1]}`),
		"/connections/n000": problemsOf(WorkflowFile, `{"nodes": [], "connections": {`+strings.Join(members, ",")+`}}`),
		"/x000":             problemsOf(SamplesFile, `{"observations": [], `+strings.Join(unknown, ",")+`}`),
	} {
		if len(problems) != maxBadMembers || problems[0].Pointer != first {
			t.Errorf("got %d problems, want %d from %s on: %v", len(problems), maxBadMembers, first, problems)
		}
	}
}

func TestAMemberIsCheckedWhateverItsName(t *testing.T) {
	for name, want := range map[string]string{"": "/connections//main/1", "a/b ~%41": "/connections/a~1b ~0%41/main/1"} {
		problems := problemsOf(WorkflowFile, fmt.Sprintf(`{"nodes": [], "connections": {%q: {"main": [null, 1]}}}`, name))
		if len(problems) != 1 || problems[0].Pointer != want {
			t.Errorf("got %v, want one problem at %s", problems, want)
		}
	}
}

func TestTheLimitOnValues(t *testing.T) {
	withValues := func(n int) []byte { return []byte(`{"a": {}, "b": [` + strings.Repeat("0,", n-4) + `0]}`) }
	if _, err := Parse(SummaryFile, withValues(MaxValues)); err != nil {
		t.Error(err)
	}
	if _, err := Parse(SummaryFile, withValues(MaxValues+1)); err == nil || !strings.Contains(err.Error(), "limit of 1000000 values") {
		t.Errorf("got %v", err)
	}
}
