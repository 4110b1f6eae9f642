package verify_test

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"evidence/examples"
	"evidence/internal/testenv"
	"evidence/schema"
	"evidence/verify"
)

// run runs a program in a folder that holds the forgery's files.
func (f forgery) run(t *testing.T, program string, args ...string) ([]byte, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
	for name, content := range f {
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return cmd.Output()
}

// TestDuckDBAgrees has a second program compute every aggregate. Most cells
// have ten observations, so their medians are those of an even count.
func TestDuckDBAgrees(t *testing.T) {
	duckdb := testenv.Tool(t, "duckdb")
	for _, name := range examples.Names() {
		f := forge(name)
		contents := f.verify(verify.Options{}).Contents
		ours := map[string]string{} // by query
		for _, cell := range contents.Summary.Cells {
			from := func(table string) string {
				return fmt.Sprintf(" FROM '%s.csv' WHERE scenario = '%s' AND strategy = '%s'", table, cell.Scenario, cell.Strategy)
			}
			d := cell.DurationMS
			for query, value := range map[string]any{
				"count(*)" + from("runs"): cell.Observations, "count(*)" + from("requests"): *cell.Requests, "count(*)" + from("records"): *cell.Records,
				"count_if(outcome = 'success')" + from("runs"): cell.Successes, "count_if(outcome = 'failure')" + from("runs"): cell.Failures,
				"min(duration_ms)" + from("runs"): d.Min, "median(duration_ms)" + from("runs"): d.Median, "max(duration_ms)" + from("runs"): d.Max,
				"quantile_cont(duration_ms, 0.25)" + from("runs"): d.P25, "quantile_cont(duration_ms, 0.75)" + from("runs"): d.P75,
			} {
				ours["SELECT "+query] = fmt.Sprint(value)
			}
		}
		for figure, value := range contents.Summary.Figures.All() {
			declared, _ := contents.Protocol.Figures.Get(figure)
			digits := *cmp.Or(declared.Digits, new(3))
			ours[fmt.Sprintf("SELECT round((%s), %d)", figureSQL(contents.Protocol, figure), digits)] = string(value)
		}

		var queries []string
		for query := range ours {
			queries = append(queries, query)
		}
		f["all.sql"] = []byte(strings.Join(queries, ";\n") + ";\n")
		theirs := strings.Fields(string(must(f.run(t, duckdb, "-csv", "-noheader", "-f", "all.sql"))))
		if len(theirs) != len(queries) {
			t.Fatalf("%s: %d answers to %d queries", name, len(theirs), len(queries))
		}
		for i, query := range queries {
			if math.Abs(must(strconv.ParseFloat(theirs[i], 64))-must(strconv.ParseFloat(ours[query], 64))) > 1e-9 {
				t.Errorf("%s: %s gives %s, and we say %s", name, query, theirs[i], ours[query])
			}
		}
	}
}

func figureSQL(p *schema.Protocol, name string) string {
	f, _ := p.Figures.Get(name)
	if f.Ratio != nil {
		scale := map[bool]int{false: 1, true: 100}[f.Percent]
		return fmt.Sprintf("SELECT %d * (%s) / (%s)", scale, figureSQL(p, f.Ratio[0]), figureSQL(p, f.Ratio[1]))
	}
	table, column := f.Source()
	aggregate := map[string]string{
		f.Count: "count(*)", f.Sum: "sum(X)", f.Min: "min(X)", f.Max: "max(X)", f.Mean: "avg(X)", f.Median: "median(X)",
		f.Percentile: "quantile_cont(X, " + string(f.P) + " / 100)",
	}[strings.TrimSuffix(table+"."+column, ".")]
	query := fmt.Sprintf("SELECT %s FROM '%s.csv' WHERE true", strings.Replace(aggregate, "X", column, 1), table)
	var conditions strings.Builder
	for column, values := range f.Where {
		fmt.Fprintf(&conditions, " AND %s::text IN (NULL", column)
		for _, value := range values {
			fmt.Fprintf(&conditions, ", '%s'", value)
		}
		conditions.WriteString(")")
	}
	return query + conditions.String()
}

func TestFrictionlessReadsTheDataPackage(t *testing.T) {
	frictionless := testenv.Tool(t, "frictionless")
	validate := func(f forgery) (report struct {
		Valid bool `json:"valid"`
		Tasks []struct {
			Stats struct {
				Rows int `json:"rows"`
			} `json:"stats"`
		} `json:"tasks"`
	}) {
		out, _ := f.run(t, frictionless, "validate", "--json", schema.DataPackageFile) // exits 1 if invalid
		if err := json.Unmarshal(out, &report); err != nil {
			t.Fatalf("%v in %s", err, out)
		}
		return report
	}

	for _, name := range examples.Names() {
		// It also says valid when it found nothing to read.
		if report := validate(forge(name)); !report.Valid || len(report.Tasks) != 4 || report.Tasks[3].Stats.Rows == 0 {
			t.Errorf("%s: got %+v", name, report)
		}
	}
	changed := forge("http-retry")
	changed.edit(runs, "outcome=failure", "outcome=success")
	if validate(changed).Valid {
		t.Error("a changed cell is valid")
	}
}
