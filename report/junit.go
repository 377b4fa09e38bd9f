package report

import (
	"bufio"
	"encoding/xml"
	"strings"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
)

// maxJUnitCases keeps a storm's report small enough for CI servers to load.
const maxJUnitCases = 5000

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes a test of each fault, or of each scenario of a probe, and
// one of whether the traffic could be checked.
func writeJUnit(out *bufio.Writer, v *view, _ Style) error {
	suite := junitSuite{Name: "retrylint"}
	var faultsLeftOut int
	if v.Scorecard == nil {
		var groups []*group
		groups, faultsLeftOut = head(v.groups(), maxJUnitCases)
		for _, g := range groups {
			suite.add(v.faultCase(g))
		}
	}
	for _, scenario := range v.runs() {
		suite.add(scenarioCase(scenario))
	}
	if v.Command != "" {
		suite.add(v.commandCase())
	}
	suite.add(v.coverageCase(faultsLeftOut))

	_, _ = out.WriteString(xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.Encode(junitReport{junitCounts: suite.junitCounts, Suite: suite}); err != nil {
		return err
	}
	return out.WriteByte('\n')
}

func (s *junitSuite) add(c junitCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

// faultCase fails just when the fault fails the run.
func (v *view) faultCase(g *group) junitCase {
	at := positionOf(g.Finding)
	c := junitCase{Name: g.title(), Class: "retrylint." + g.Rule, File: inert(at.path), Line: at.line}
	if g.Code != nil {
		c.Name += " from " + describeCode(g.Code)
	}
	if g.Fails(v.FailOn) {
		c.Failure = &junitProblem{brief(g.Message), g.Level.String(), g.details()}
	} else {
		c.Output = g.Level.String() + ": " + g.details()
	}
	return c
}

func scenarioCase(scenario scorecard.Scenario) junitCase {
	c := junitCase{Name: inert(scenario.Name), Class: "retrylint.probe"}
	paragraphs := []string{outcomeOf(scenario)}
	if scenario.Fault != "" {
		paragraphs = append(paragraphs, "The scenario: "+brief(scenario.Fault))
	}
	groups, rest := head(groupsOf(findingsIn(scenario)), maxTableGroups)
	for _, g := range groups {
		paragraphs = append(paragraphs, g.title()+"\n"+g.details())
	}
	if rest > 0 {
		paragraphs = append(paragraphs, leftOut(rest))
	}
	text := strings.Join(paragraphs, "\n\n")
	switch scenario.Result {
	case scorecard.Fail:
		c.Failure = &junitProblem{Message: outcomeOf(scenario), Text: text}
	case scorecard.Untested, scorecard.Skipped:
		c.Skipped = &junitProblem{Message: outcomeOf(scenario)}
	case scorecard.Pass:
		c.Output = text
	}
	return c
}

func (v *view) commandCase() junitCase {
	c := junitCase{Name: "command succeeded", Class: "retrylint.run"}
	if v.Failure != "" {
		c.Failure = &junitProblem{Message: inert(v.Failure), Text: strings.Join(v.setting(), "\n")}
	}
	return c
}

func (v *view) coverageCase(faultsLeftOut int) junitCase {
	var texts []string
	for _, r := range v.remarks(faultsLeftOut) {
		texts = append(texts, r.text)
	}
	c := junitCase{Name: "traffic was checked", Class: "retrylint.coverage", Output: strings.Join(texts, "\n")}
	switch {
	case v.Unchecked != "":
		c.Error = &junitProblem{Message: inert(v.Unchecked)}
	case v.Status() == analyze.Untested:
		c.Skipped = &junitProblem{Message: v.verdict()}
	}
	return c
}
