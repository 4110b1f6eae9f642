package output

import (
	"encoding/xml"
	"io"
	"strings"

	"evidence/internal/text"
	"evidence/verify"
)

// A junitWriter prints a test suite per input and a test case per check.
type junitWriter struct {
	w      io.Writer
	suites junitSuites
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

func (j *junitWriter) Add(r *verify.Report) error {
	suite := junitSuite{Name: text.Printable(r.Path)}
	for _, result := range r.Checks {
		suite.add(testCase(result, r.Findings))
	}
	switch {
	case isUnchecked(r):
		lines := explain(r.Findings[0])
		suite.add(junitCase{Name: string(verdict), Error: &junitOutcome{Message: lines[0], Details: junitText(lines)}})
	case !r.OK && suite.Failures == 0:
		suite.add(junitCase{Name: string(verdict), Failure: &junitOutcome{Message: StrictFailure}})
	}
	j.suites.Tests += suite.Tests
	j.suites.Failures += suite.Failures
	j.suites.Errors += suite.Errors
	j.suites.Suites = append(j.suites.Suites, suite)
	return nil
}

func (s *junitSuite) add(c junitCase) {
	c.Class = s.Name
	s.Cases = append(s.Cases, c)
	s.Tests++
	if c.Failure != nil {
		s.Failures++
	}
	if c.Error != nil {
		s.Errors++
	}
	if c.Skipped != nil {
		s.Skipped++
	}
}

func testCase(result verify.Result, findings []verify.Finding) junitCase {
	var lines []string
	for _, f := range GravestFirst(findings) {
		if f.Check == result.Check {
			lines = append(lines, string(f.Severity)+": "+strings.Join(explain(f), "\n"))
		}
	}
	details := junitText(lines)
	c := junitCase{Name: string(result.Check), Output: details}
	switch result.Status {
	case verify.Failed:
		first, _, _ := strings.Cut(details, "\n")
		c.Failure, c.Output = &junitOutcome{Message: first, Details: details}, ""
	case verify.NotChecked:
		c.Skipped = &junitOutcome{Message: text.Printable(result.Covered)}
	case verify.Passed:
	}
	return c
}

// junitText keeps GitLab and Jenkins from attaching the file that a test's
// output names as [[ATTACHMENT|path]].
func junitText(lines []string) string {
	return strings.ReplaceAll(strings.Join(lines, "\n"), "[ATTACHMENT", `[\ATTACHMENT`)
}

func (j *junitWriter) Close() error {
	j.suites.Name = "evidence"
	encoded, err := xml.MarshalIndent(j.suites, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(j.w, xml.Header+splitHashes(string(encoded), "&#35;")+"\n")
	return err
}
