package verify

import (
	"bytes"
	"encoding/csv"
	"maps"
	"slices"

	"evidence/internal/jsondiff"
	"evidence/internal/marks"
	"evidence/internal/tally"
	"evidence/internal/text"
	"evidence/schema"
)

const hintRecomputed = "trust the recomputed value; if the bundle is yours, evidence pack derives the file again"

// checkAggregates derives every derived file and marked figure again, and compares.
func checkAggregates(s *subject, p *pass) {
	t := s.tally()
	if t == nil {
		p.skip(s.noRows())
		return
	}
	p.problems(t.Problems, "")

	var found []schema.Listed
	for name, f := range s.byName {
		found = append(found, schema.Listed{Path: name, Bytes: f.Size, SHA256: f.sha256})
	}
	derived, err := t.Files(found)
	if err != nil {
		p.errorf(place{}, "the rows hold something that no derived file can", "%v", err)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(derived)) {
		compareDerived(p, name, s.byName[name], derived[name])
	}
	for _, f := range s.files {
		if schema.IsDerivedFile(f.Name) && derived[f.Name] == nil {
			p.errorf(inFile(f.Name), "list it under publish in the protocol, or remove it", "the protocol does not publish this file")
		}
	}

	values := tally.Marks(&t.Summary)
	marked := 0
	if method := s.byName[schema.MethodFile]; method != nil {
		marked = checkMarks(p, Article{method.Name, method.content}, values)
	}
	p.cover("%s, %s; %s in %s", text.Count(len(derived), "derived file"), text.Count(t.Summary.Figures.Len(), "figure"),
		text.Count(marked, "mark"), schema.MethodFile)
	for _, article := range s.opts.Articles {
		earlier := len(p.findings)
		marked := checkMarks(p, article, values)
		if marked == 0 {
			p.errorf(inFile(article.Name), "write each number as <!--figure:NAME-->…<!--/figure-->", "has no marks, so nothing in it was checked")
		}
		for i := earlier; i < len(p.findings); i++ {
			p.findings[i].External = true
		}
		p.cover("%s, %d in %s", p.covered, marked, article.Name)
	}
}

func compareDerived(p *pass, name string, stated *file, recomputed []byte) {
	switch {
	case stated == nil:
		p.errorf(inFile(name), hintRepack, "this derived file is missing")
	case bytes.Equal(stated.content, recomputed):
	case stated.problems != nil && name == schema.ResultsFile:
		p.errorf(inFile(name), hintRepack, "cannot be compared with its recomputation")
	case name == schema.ResultsFile:
		compareResults(p, stated.content, recomputed)
	default:
		compareJSON(p, name, stated.content, recomputed)
	}
}

func compareJSON(p *pass, name string, statedJSON, recomputedJSON []byte) {
	stated, unreadable := schema.Parse(name, statedJSON)
	recomputed, tooLarge := schema.Parse(name, recomputedJSON)
	if unreadable != nil || tooLarge != nil {
		p.errorf(inFile(name), hintRepack, "cannot be compared with its recomputation")
		return
	}
	for d := range jsondiff.All(stated, recomputed) {
		p.errorf(place{file: name, pointer: d.Pointer}, hintRecomputed, "stated %s, recomputed %s", d.Left, d.Right)
	}
}

func compareResults(p *pass, statedCSV, recomputedCSV []byte) {
	recomputed, _ := csv.NewReader(bytes.NewReader(recomputedCSV)).ReadAll()
	stated, _ := csv.NewReader(bytes.NewReader(statedCSV)).ReadAll() // it has been read strictly
	header := recomputed[0]
	if len(stated) == 0 || !slices.Equal(stated[0], header) {
		p.errorf(inFile(schema.ResultsFile), hintRepack, "cannot be compared with its recomputation")
		return
	}
	if len(stated) != len(recomputed) {
		p.errorf(inFile(schema.ResultsFile), hintRecomputed, "stated %s, recomputed %d", text.Count(len(stated)-1, "row"), len(recomputed)-1)
		return
	}
	for i, row := range recomputed {
		for j, cell := range row {
			if stated[i][j] != cell {
				p.errorf(place{file: schema.ResultsFile, line: i + 1}, hintRecomputed,
					"%s of %s/%s: stated %s, recomputed %s", header[j], row[0], row[1], stated[i][j], cell)
			}
		}
	}
}

func checkMarks(p *pass, article Article, values marks.Values) int {
	checked, problems := marks.Check(article.Name, article.Content, values)
	p.problems(problems, "")
	return checked
}
