// Package dataset holds the raw rows of a run in a compact form, and groups
// them by observation, in whatever order the files had them.
package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"evidence/internal/script"
	"evidence/schema"
)

// ID numbers the observations that a protocol calls for, cell by cell.
type ID int32

// Word stands for a text in one of a table's [Words]. The zero Word is "".
type Word int32

// Run is a row of runs.csv. Like the other rows it holds no pointer, so that
// millions cost the garbage collector nothing.
type Run struct {
	ID                                     ID
	Line                                   int32
	DurationMS, Requests, Records, Stopped int32
	Exits, FailedNode                      Word
	Failed                                 bool
}

// Outcome returns the row's outcome.
func (r *Run) Outcome() schema.Outcome {
	if r.Failed {
		return schema.Failure
	}
	return schema.Success
}

// Request is a row of requests.csv.
type Request struct {
	At                          schema.Timestamp
	Key                         script.Mark
	BodyHash                    uint32 // of its Mark; only compared between requests with one key
	ID                          ID
	Line, Seq, Attempt, Message int32
	Target, Reply               Word
}

// Record is a row of records.csv.
type Record struct {
	Key              uint32 // of its Mark; only compared with that of its request
	ID               ID
	Line, RequestSeq int32
	Target, KeyState Word
}

// Table is the content of one file.
type Table[Row any] struct {
	// Header is nil if there is no such file.
	Header []string
	// Rows are sorted by observation, then by seq.
	Rows []Row
	// Strays describes the first rows that belong to no observation of the
	// protocol. They are not in Rows.
	Strays schema.Problems
	Words
}

// Present reports whether the file exists.
func (t *Table[Row]) Present() bool { return t.Header != nil }

// Has reports whether the file has a column.
func (t *Table[Row]) Has(column string) bool { return slices.Contains(t.Header, column) }

// Set holds the three built-in tables.
type Set struct {
	Protocol *schema.Protocol
	Runs     Table[Run]
	Requests Table[Request]
	Records  Table[Record]

	cells   []schema.Cell
	indexes map[string]map[string]int // by scenario and strategy, into cells
}

// New returns an empty set for the rows of a protocol.
func New(protocol *schema.Protocol) *Set {
	s := &Set{Protocol: protocol, cells: protocol.Cells(), indexes: map[string]map[string]int{}}
	for i, cell := range s.cells {
		if s.indexes[cell.Scenario] == nil {
			s.indexes[cell.Scenario] = map[string]int{}
		}
		s.indexes[cell.Scenario][cell.Strategy] = i
	}
	return s
}

// Observation is the rows of one observation.
type Observation struct {
	schema.Observation
	Runs     []Run // exactly one, in sound rows
	Requests []Request
	Records  []Record
}

// Cell is the rows of one cell.
type Cell struct {
	schema.Cell
	Runs     []Run
	Requests []Request
	Records  []Record
	first    ID
	line     int32
}

// Cells returns every cell of the protocol: those with runs in the order of
// their first rows in runs.csv, then the others. Unlike the order of a
// protocol's keys, that survives whatever tool rewrites the manifest.
func (s *Set) Cells() []Cell {
	rest := Cell{Runs: s.Runs.Rows, Requests: s.Requests.Rows, Records: s.Records.Rows}
	cells := make([]Cell, len(s.cells))
	for i, name := range s.cells {
		first := ID(i * s.Protocol.Repetitions)
		cell := rest.cut(first + ID(s.Protocol.Repetitions))
		cell.Cell, cell.first, cell.line = name, first, math.MaxInt32
		for _, run := range cell.Runs {
			cell.line = min(cell.line, run.Line)
		}
		cells[i] = cell
	}
	slices.SortStableFunc(cells, func(a, b Cell) int { return cmp.Compare(a.line, b.line) })
	return cells
}

// IsEmpty reports whether no table has a row of the cell.
func (c Cell) IsEmpty() bool { return len(c.Runs)+len(c.Requests)+len(c.Records) == 0 }

// Observations yields, by repetition, each observation that has a row in any
// table. It yields the same Observation every time, refilled.
func (c Cell) Observations(yield func(*Observation) bool) {
	var o Observation
	for !c.IsEmpty() {
		id := ID(math.MaxInt32)
		if len(c.Runs) > 0 {
			id = c.Runs[0].ID
		}
		if len(c.Requests) > 0 {
			id = min(id, c.Requests[0].ID)
		}
		if len(c.Records) > 0 {
			id = min(id, c.Records[0].ID)
		}
		rows := c.cut(id + 1)
		o = Observation{schema.Observation{Cell: c.Cell, Repetition: int(id-c.first) + 1}, rows.Runs, rows.Requests, rows.Records}
		if !yield(&o) {
			return
		}
	}
}

// cut removes and returns the rows of the observations before end.
func (c *Cell) cut(end ID) (head Cell) {
	var runs, requests, records int
	for runs < len(c.Runs) && c.Runs[runs].ID < end {
		runs++
	}
	for requests < len(c.Requests) && c.Requests[requests].ID < end {
		requests++
	}
	for records < len(c.Records) && c.Records[records].ID < end {
		records++
	}
	head.Runs, c.Runs = c.Runs[:runs], c.Runs[runs:]
	head.Requests, c.Requests = c.Requests[:requests], c.Requests[requests:]
	head.Records, c.Records = c.Records[:records], c.Records[records:]
	return head
}

// RequestIndex returns the index in Requests of the one with the given seq, or -1.
func (o *Observation) RequestIndex(seq int32) int {
	i, found := slices.BinarySearchFunc(o.Requests, seq, func(r Request, seq int32) int { return cmp.Compare(r.Seq, seq) })
	if !found {
		return -1
	}
	return i
}

// RecordsOf returns the observation's records that name the request with the given seq.
func (o *Observation) RecordsOf(seq int32) []Record {
	start, _ := slices.BinarySearchFunc(o.Records, seq, func(r Record, seq int32) int { return cmp.Compare(r.RequestSeq, seq) })
	end := start
	for end < len(o.Records) && o.Records[end].RequestSeq == seq {
		end++
	}
	return o.Records[start:end]
}

func (s *Set) identify(scenario, strategy []byte, repetition int64) (ID, error) {
	cell, ok := s.indexes[string(scenario)][string(strategy)]
	if !ok {
		return 0, fmt.Errorf("the protocol does not run scenario %q with strategy %q", scenario, strategy)
	}
	if repetition < 1 || repetition > int64(s.Protocol.Repetitions) {
		return 0, fmt.Errorf("repetition is %d, and the protocol calls for 1 to %d", repetition, s.Protocol.Repetitions)
	}
	return ID(cell*s.Protocol.Repetitions + int(repetition) - 1), nil
}
