package verify_test

import (
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"evidence/examples"
	"evidence/internal/jsontree"
	"evidence/internal/script"
	"evidence/schema"
	"evidence/verify"
)

// TestEveryChangeIsFound changes one cell, row or JSON value at a time, keeps
// its type valid, and covers its tracks as far as hashes and derived files go.
func TestEveryChangeIsFound(t *testing.T) {
	wanted := 160 // for each of the eight examples
	if testing.Short() {
		wanted = 10
	}
	for seed, name := range examples.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			original := forge(name)
			m := mutator{random: rand.New(rand.NewPCG(uint64(seed), 0)), freeze: original.freeze()}
			m.manifest, m.protocol, _ = schema.DecodeManifest(original[manifest])
			for found := 0; found < wanted && !t.Failed(); {
				m.forgery = maps.Clone(original)
				c := m.mutate()
				if !m.verify(verify.Options{Freeze: c.freeze}).OK {
					found++
				} else if !c.exempt {
					t.Errorf("unnoticed: %s", c.what)
				}
			}
		})
	}
}

type change struct {
	what   string
	exempt bool           // it is listed in docs/format.md under "What a pass proves"
	freeze *verify.Freeze // for what only a freeze can cover
}

type mutator struct {
	forgery
	random   *rand.Rand
	manifest *schema.Manifest
	protocol *schema.Protocol
	freeze   *verify.Freeze
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (m *mutator) mutate() change {
	for {
		file := pick(m.random, append(slices.Sorted(maps.Keys(m.forgery)), runs, runs, requests, requests, requests, records))
		if strings.HasSuffix(file, ".json") {
			if leaves := leavesOf("", must(jsontree.Parse(m.forgery[file]))); len(leaves) > 0 {
				return m.mutateJSON(file, pick(m.random, leaves))
			}
		} else if strings.HasSuffix(file, ".csv") {
			if header, rows := m.rows(file); len(rows) > 0 {
				return m.mutateTable(file, header, rows)
			}
		}
	}
}

func (m *mutator) mutateTable(file string, header []string, rows []row) (c change) {
	i := m.random.IntN(len(rows))
	switch m.random.IntN(8) {
	case 0:
		c.what = fmt.Sprintf("%s: dropped %v", file, rows[i])
		rows = slices.Delete(rows, i, i+1)
	case 1:
		c.what = fmt.Sprintf("%s: doubled %v", file, rows[i])
		rows = slices.Insert(rows, i, rows[i])
	default:
		name := pick(m.random, header)
		value := m.otherCell(m.column(file, name), rows[i][name], pick(m.random, rows)[name])
		c = change{what: fmt.Sprintf("%s: %s=%q in %v", file, name, value, rows[i]), exempt: m.cellIsExempt(file, rows[i], name, value)}
		rows[i][name] = value
	}
	m.setRows(file, header, rows)
	if file == schema.ResultsFile {
		m.rehash()
	} else {
		m.rederive()
	}
	return c
}

func (m *mutator) column(file, name string) schema.Column {
	tables := append(m.protocol.RawTables(), schema.ResultsTable())
	column, _ := tables[slices.IndexFunc(tables, func(t schema.Table) bool { return t.File() == file })].Column(name)
	return column
}

// otherCell prefers a neighbour's value, which is the likeliest to fit in.
func (m *mutator) otherCell(column schema.Column, old, neighbour string) string {
	step := pick(m.random, []int{1, 2, 50, 100_000})
	switch {
	case neighbour != old && m.random.IntN(2) == 0:
		return neighbour
	case column.Enum != nil:
		return column.Enum[(slices.Index(column.Enum, old)+1)%len(column.Enum)]
	case column.Type == schema.Integer:
		n, _ := strconv.Atoi(old)
		return strconv.Itoa(n + step)
	case column.Type == schema.DateTime:
		return must(time.Parse(schema.TimeLayout, old)).Add(time.Duration(step) * time.Millisecond).Format(schema.TimeLayout)
	}
	return old + "1"
}

func (m *mutator) cellIsExempt(file string, r row, column, value string) bool {
	const tolerance = 25 * time.Millisecond
	start, end := m.manifest.Run.StartedAt.Add(-tolerance), m.manifest.Run.EndedAt.Add(tolerance)
	scenario, _ := m.protocol.Scenarios.Get(r["scenario"])
	switch file + " " + column {
	case "runs.csv duration_ms":
		return must(strconv.Atoi(value)) <= scenario.Executions*int(end.Sub(start).Milliseconds())
	case "runs.csv failed_node":
		return r["outcome"] == "failure"
	case "requests.csv received_at":
		at := must(time.Parse(schema.TimeLayout, value))
		return !at.Before(start) && !at.After(end)
	case "requests.csv target":
		return script.New(scenario.Setting).Route(value).Reply(must(strconv.Atoi(r["attempt"]))).Label() == r["reply"]
	case "requests.csv key", "requests.csv body_hash", "requests.csv message":
		return r[column] != "" && value != ""
	}
	return false
}

type leaf struct {
	pointer jsontext.Pointer
	value   *jsontree.Value
}

func leavesOf(at jsontext.Pointer, v *jsontree.Value) (leaves []leaf) {
	for i, item := range v.Items() {
		leaves = append(leaves, leavesOf(at.AppendToken(strconv.Itoa(i)), item)...)
	}
	for _, member := range v.Members() {
		leaves = append(leaves, leavesOf(at.AppendToken(member.Name), member.Value)...)
	}
	if kind := v.Kind(); kind == jsontree.Bool || kind == jsontree.Number || kind == jsontree.String {
		leaves = append(leaves, leaf{at, v})
	}
	return leaves
}

func (m *mutator) mutateJSON(file string, l leaf) change {
	value, pointer := otherValue(l.value), string(l.pointer)
	c := change{what: fmt.Sprintf("%s: %s = %s", file, pointer, value)}
	m.set(file, pointer, value)
	under := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return jsontext.Pointer(p).Contains(l.pointer) })
	}
	switch {
	case file == manifest && under("/files", "/protocol_sha256"):
		return c // updating the hashes would undo it
	case schema.IsWorkflowFile(file), file == manifest && under("/protocol"):
		c.freeze = m.freeze
	case file == manifest:
		c.exempt = under("/run/evidence", "/run/n8n", "/run/node", "/run/os", "/run/parallel", "/run/started_at", "/run/ended_at",
			"/substitutions", "/stripped", "/excluded", "/waivers")
	case file == captures:
		c.exempt = m.isUnexpectedCapture(slices.Collect(l.pointer.Tokens()))
		m.rederive()
	}
	m.rehash()
	return c
}

// isUnexpectedCapture reports whether a path leads to a captured value that no
// expectation could name.
func (m *mutator) isUnexpectedCapture(path []string) bool {
	entry := must(jsontree.Parse(m.forgery[captures])).Get(path[:2]...)
	expect := must(jsontree.Parse(m.protocol.JSON)).Get("scenarios", entry.Get("scenario").Text(), "expect", entry.Get("strategy").Text())
	switch path[2] {
	case "outputs":
		items := expect.Get(path[2:4]...)
		return items.Get(path[4:]...) == nil && items.Get(path[5:]...) == nil
	case "responses":
		return expect.Get("response").Get(path[4:]...) == nil
	case "sent":
		return path[4] != "seq" && path[4] != "target" && !slices.ContainsFunc(expect.Get("sent").Members(), func(sent jsontree.Member) bool {
			return script.ParsePattern(sent.Name).Match(entry.Get(path[2:4]...).Get("target").Text()) && sent.Value.Get(path[4:]...) != nil
		})
	}
	return false
}

// otherValue returns, as JSON, a different value that looks much the same.
func otherValue(v *jsontree.Value) string {
	if v.Kind() == jsontree.Bool {
		return strconv.FormatBool(!v.True())
	}
	if n, _ := v.Float(); v.Kind() == jsontree.Number {
		return strconv.FormatFloat(n+1, 'f', -1, 64)
	}
	text := []byte(v.Text())
	if i := strings.LastIndexAny(v.Text(), "012345678"); i >= 0 {
		text[i]++
	} else {
		text = append(text, 'x')
	}
	return string(must(jsontext.AppendQuote(nil, text)))
}
