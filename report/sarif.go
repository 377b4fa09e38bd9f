package report

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"retrylint/analyze"
	"retrylint/timeline"
)

// GitHub code scanning keeps this many results, and this much of a description.
const (
	maxSARIFResults     = 5000
	maxSARIFDescription = 1024
)

// writeSARIF makes one result of each group, as code scanning makes one alert
// of each fingerprint.
func writeSARIF(out *bufio.Writer, v *view, _ Style) error {
	groups, rest := head(v.groups(), maxSARIFResults)
	run := sarifRun{Invocations: []sarifInvocation{v.sarifInvocation(rest)}, Properties: v.jsonSummary()}
	run.ColumnKind = "utf16CodeUnits" // as browsers count them
	run.Tool.Driver = sarifDriver{Name: "retrylint", Version: v.Version}
	for _, rule := range v.Rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, newSARIFRule(rule))
	}
	seen := map[analyze.Fingerprint]int{}
	for _, g := range groups {
		seen[g.fault]++
		result := newSARIFResult(g)
		result.RuleIndex = slices.IndexFunc(v.Rules, func(rule *analyze.Rule) bool { return rule.ID == g.Rule })
		result.Fingerprints.Fault = fingerprint(g.fault, seen[g.fault])
		// For a source file, GitHub's upload hashes the line itself, and warns of any other value.
		if g.Code == nil {
			result.Fingerprints.Primary = result.Fingerprints.Fault
		}
		run.Results = append(run.Results, result)
	}
	return encodeIndented(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// fingerprint survives a new capture. nth tells apart the lines of code that
// have the same fault, without depending on where they are.
func fingerprint(fault analyze.Fingerprint, nth int) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{fault.Rule, fault.Level, fault.Method, fault.Host, fault.Path}, "\n")))
	return fmt.Sprintf("%x:%d", sum[:8], nth)
}

func (v *view) sarifInvocation(faultsLeftOut int) sarifInvocation {
	invocation := sarifInvocation{Successful: v.Complete()}
	for _, r := range v.remarks(faultsLeftOut) {
		if invocation.Successful {
			// In SARIF an error here says that the tool failed, not that a scenario did.
			r.level = min(r.level, analyze.Warning)
		}
		invocation.Notifications = append(invocation.Notifications, sarifNotification{r.level.String(), sarifMessage(r.text)})
	}
	return invocation
}

func newSARIFRule(rule *analyze.Rule) sarifRule {
	s := sarifRule{
		ID:               rule.ID,
		ShortDescription: sarifText{Text: rule.Summary},
		FullDescription:  sarifText{Text: shorten(rule.Summary+" "+rule.Why, maxSARIFDescription)},
		Help:             sarifText{Text: rule.Why + "\n\n" + rule.Fix, Markdown: RuleMarkdown(rule)},
		HelpURI:          rule.Source.URL,
	}
	s.Configuration.Level = rule.Level.String()
	s.Properties.Tags = []string{"reliability", "rate-limiting"}
	return s
}

func newSARIFResult(g *group) sarifResult {
	sentences := []string{brief(g.Endpoint.Method+" "+g.URL) + ": " + brief(g.Message)}
	if extent := g.extent(); extent != "" {
		sentences = append(sentences, extent)
	}
	result := sarifResult{
		RuleID:          g.Rule,
		Level:           g.Level.String(),
		Message:         sarifMessage(strings.Join(append(sentences, g.advice()...), " ")),
		Locations:       []sarifLocation{newSARIFLocation(positionOf(g.Finding), describeOrigin(g.Origin))},
		CodeFlows:       sarifCodeFlows(g.Finding),
		OccurrenceCount: g.count(),
	}
	result.Properties.Confidence = g.Confidence.String()
	if g.Code != nil && g.Origin.File != "" {
		capture := newSARIFLocation(capturePosition(g.Origin), describeOrigin(g.Origin))
		capture.ID = 1
		result.RelatedLocations = []sarifLocation{capture}
		// GitHub shows a related location only if the message links to it.
		result.Message.Text += " See [the capture](1)."
	}
	result.addCallers(g.Code)
	return result
}

// addCallers links to the frames around the result's own, and names the test.
func (r *sarifResult) addCallers(code *timeline.CodeLocation) {
	for _, caller := range callersOf(code) {
		location := newSARIFLocation(codePosition(&caller), "Caller")
		location.ID = len(r.RelatedLocations) + 1
		r.RelatedLocations = append(r.RelatedLocations, location)
		r.Message.Text += fmt.Sprintf(" Called from [%s](%d).", sarifEscaper.Replace(describeCode(&caller)), location.ID)
	}
	if test := testOf(code); test != "" {
		r.Message.Text += sarifEscaper.Replace(" In test " + test + ".")
	}
}

func sarifCodeFlows(f *analyze.Finding) []sarifCodeFlow {
	var steps []sarifStep
	for _, r := range rowsOf(f, maxSteps) {
		text := strings.Join(strings.Fields(r.String()), " ") // SARIF forbids spacing for layout
		if r.Origin.Packet > 0 {
			text += fmt.Sprintf(" (packet %d)", r.Origin.Packet)
		}
		at := capturePosition(r.Origin)
		if r.Origin.File == "" {
			at = positionOf(f) // The proxy's traffic is in no file.
		}
		steps = append(steps, sarifStep{newSARIFLocation(at, text)})
	}
	if steps == nil {
		return nil
	}
	return []sarifCodeFlow{{[]sarifThreadFlow{{steps}}}}
}

func newSARIFLocation(p position, message string) sarifLocation {
	location := sarifLocation{Message: sarifMessage(message)}
	location.Physical.Artifact.URI = p.uri()
	location.Physical.Region = sarifRegion{p.line, p.column, p.line, p.column + 1}
	return location
}

// sarifMessage escapes what SARIF's plain text takes for links and placeholders.
func sarifMessage(text string) sarifText { return sarifText{Text: sarifEscaper.Replace(text)} }

var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
