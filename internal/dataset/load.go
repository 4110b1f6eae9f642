package dataset

import (
	"iter"
	"slices"

	"evidence/internal/script"
	"evidence/internal/table"
	"evidence/schema"
)

// maxStrays is how many rows outside the protocol are described.
const maxStrays = 100

// Source is a table that is being read.
type Source struct {
	Table  schema.Table
	Header []string
	Size   int64 // of the file
	Rows   iter.Seq[*table.Row]
}

// Load reads all rows of a source, and keeps them if the table is built in.
// Different tables may be loaded at the same time.
func (s *Set) Load(source Source) {
	switch source.Table.Name {
	case schema.RunsTable:
		s.loadRuns(source)
	case schema.RequestsTable:
		s.loadRequests(source)
	case schema.RecordsTable:
		s.loadRecords(source)
	default:
		source.Rows(func(*table.Row) bool { return true })
	}
}

func (s Source) column(name string) int { return slices.Index(s.Table.Header(), name) }

func (s *Set) loadRuns(source Source) {
	t, at := &s.Runs, source.column
	outcome, duration, exits := at("outcome"), at("duration_ms"), at("exits")
	requests, records, stopped, failedNode := at("requests"), at("records"), at("stopped"), at("failed_node")
	load(s, t, source, func(id ID, row *table.Row) Run {
		return Run{
			ID:         id,
			Line:       int32(row.Line),
			Failed:     schema.Outcome(row.Text(outcome)) == schema.Failure,
			DurationMS: int32(row.Int(duration)),
			Exits:      t.add(row.Text(exits)),
			Requests:   int32(row.Int(requests)),
			Records:    int32(row.Int(records)),
			Stopped:    int32(row.Int(stopped)),
			FailedNode: t.add(row.Text(failedNode)),
		}
	})
	sortRows(t.Rows, func(r *Run) uint64 { return sortKey(r.ID, r.Line) })
}

func (s *Set) loadRequests(source Source) {
	t, at := &s.Requests, source.column
	seq, attempt, receivedAt, target := at("seq"), at("attempt"), at("received_at"), at("target")
	reply, key, bodyHash, message := at("reply"), at("key"), at("body_hash"), at("message")
	load(s, t, source, func(id ID, row *table.Row) Request {
		return Request{
			ID:       id,
			Line:     int32(row.Line),
			Seq:      int32(row.Int(seq)),
			Attempt:  int32(row.Int(attempt)),
			At:       schema.Timestamp(row.Int(receivedAt)),
			Target:   t.add(row.Text(target)),
			Reply:    t.add(row.Text(reply)),
			Key:      script.MarkOf(row.Text(key)),
			BodyHash: uint32(script.MarkOf(row.Text(bodyHash))),
			Message:  int32(row.Int(message)),
		}
	})
	sortRows(t.Rows, func(r *Request) uint64 { return sortKey(r.ID, r.Seq) })
}

func (s *Set) loadRecords(source Source) {
	t, at := &s.Records, source.column
	seq, target, key, keyState := at("request_seq"), at("target"), at("key"), at("key_state")
	load(s, t, source, func(id ID, row *table.Row) Record {
		return Record{
			ID:         id,
			Line:       int32(row.Line),
			RequestSeq: int32(row.Int(seq)),
			Target:     t.add(row.Text(target)),
			Key:        uint32(script.MarkOf(row.Text(key))),
			KeyState:   t.add(row.Text(keyState)),
		}
	})
	sortRows(t.Rows, func(r *Record) uint64 { return sortKey(r.ID, r.RequestSeq) })
}

func load[Row any](s *Set, t *Table[Row], source Source, compact func(ID, *table.Row) Row) {
	t.Header = source.Header
	scenario, strategy, repetition := source.column("scenario"), source.column("strategy"), source.column("repetition")
	for row := range source.Rows {
		id, err := s.identify(row.Text(scenario), row.Text(strategy), row.Int(repetition))
		if err != nil {
			if len(t.Strays) < maxStrays {
				t.Strays = append(t.Strays, schema.Problem{File: source.Table.File(), Line: row.Line, Message: err.Error()})
			}
			continue
		}
		if n := len(t.Rows); n == cap(t.Rows) && n > 1000 {
			// Reserve for the whole file at the rate so far. Growing step by
			// step would hold several copies at once, while a reserve that is
			// never touched takes no memory.
			expected := float64(n) * float64(source.Size) / float64(row.Offset)
			t.Rows = append(make([]Row, 0, int(1.25*expected)), t.Rows...)
		}
		t.Rows = append(t.Rows, compact(id, row))
	}
}
