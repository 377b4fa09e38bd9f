package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // for the parts of the page
	"encoding/base64"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"retrylint/analyze"
)

var (
	//go:embed page/style.css
	pageStyle string
	//go:embed page/charts.js
	chartsScript string
	//go:embed page/page.js
	pageScript string
)

const (
	maxPageCalls     = 10000
	maxPageSteps     = 30
	maxPageEndpoints = 200
)

// pageFrame lets only our own script and style run, and nothing be fetched.
// The script puts the data on the page as text nodes, never as markup.
const pageFrame = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'">
<title>retrylint: %s</title>
<style>%s</style>
</head>
<body>
<noscript><pre>%s</pre></noscript>
<main></main>
<script type="application/json" id="data">%s</script>
<script>%s</script>
</body>
</html>
`

type pageData struct {
	jsonOverview `json:",inline"`
	Tone         analyze.Status `json:"tone"`
	Scope        string         `json:"scope"`
	Groups       []pageGroup    `json:"groups"`
}

type pageGroup struct {
	Rule      string     `json:"rule"`
	Level     string     `json:"level"`
	Host      string     `json:"host"`
	Endpoint  string     `json:"endpoint"`
	Scenarios []string   `json:"scenarios,omitempty"`
	Count     int        `json:"count"`
	Calls     []pageCall `json:"calls"`
}

type pageCall struct {
	Message string     `json:"message"`
	Cause   string     `json:"cause,omitzero"`
	Fix     string     `json:"fix,omitzero"`
	Facts   []string   `json:"facts"`
	Steps   []pageStep `json:"steps"`
}

// A pageStep has its times in milliseconds from the call's first step.
type pageStep struct {
	Attempt  int     `json:"attempt"`
	Label    string  `json:"label"`
	Status   string  `json:"status"`
	Remark   string  `json:"remark"`
	Sent     float64 `json:"sent"`
	Received float64 `json:"received"`
	Hint     float64 `json:"hint"`
	Wait     float64 `json:"wait"`
	Failed   bool    `json:"failed,omitzero"`
	AtFault  bool    `json:"atFault,omitzero"`
}

func writeHTML(out *bufio.Writer, v *view, _ Style) error {
	// With < escaped, no captured text can close the element that holds the data.
	data, err := json.Marshal(newPageData(v), jsontext.EscapeForHTML(true))
	if err != nil {
		return err
	}
	var plain strings.Builder
	if err := buffered(&plain, func(out *bufio.Writer) error { return writeTable(out, v, Style{}) }); err != nil {
		return err
	}
	style, script := lineFeeds(pageStyle), lineFeeds(chartsScript+pageScript)
	_, err = fmt.Fprintf(out, pageFrame, contentHash(style), contentHash(script),
		html.EscapeString(v.verdict()), style, html.EscapeString(plain.String()), data, script)
	return err
}

// lineFeeds undoes a Windows checkout, as a browser does before it hashes.
func lineFeeds(source string) string { return strings.ReplaceAll(source, "\r\n", "\n") }

func contentHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func newPageData(v *view) pageData {
	endpoints, _ := head(eventful(v.Result.Endpoints), maxPageEndpoints)
	data := pageData{jsonOverview: v.overview(endpoints), Tone: v.tone(), Scope: v.scope()}
	for i, scenario := range v.scenarios() {
		// The groups hold the findings already.
		data.Scenarios[i].Behaviour, data.Scenarios[i].Findings = outcomeOf(scenario), jsonFindings(findingsIn())
	}
	groups, rest := head(v.groups(), maxPageCalls)
	if rest > 0 {
		data.Notices = append(data.Notices, leftOut(rest))
	}
	callsPerGroup := maxPageCalls
	if v.total > maxPageCalls {
		callsPerGroup /= len(groups)
	}
	for _, g := range groups {
		data.Groups = append(data.Groups, newPageGroup(g, callsPerGroup))
	}
	return data
}

func newPageGroup(g *group, maxCalls int) pageGroup {
	page := pageGroup{
		Rule: g.Rule, Level: g.Level.String(), Host: brief(g.Endpoint.Host), Endpoint: g.endpoint(),
		Scenarios: inertAll(g.scenarios), Count: len(g.members), Calls: []pageCall{newPageCall(g.Finding)},
	}
	for _, f := range g.members {
		if f != g.Finding && len(page.Calls) < maxCalls {
			page.Calls = append(page.Calls, newPageCall(f))
		}
	}
	return page
}

func newPageCall(f *analyze.Finding) pageCall {
	facts := []string{brief(f.URL), describeCode(f.Code), describeOrigin(f.Origin), brief(f.SDK), "confidence: " + f.Confidence.String()}
	call := pageCall{
		Message: brief(f.Message), Cause: brief(f.Cause), Fix: brief(f.Fix),
		Facts: slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }),
	}
	rows := rowsOf(f, maxPageSteps)
	for _, r := range rows {
		call.Steps = append(call.Steps, pageStep{
			Attempt: r.Number, Label: r.label, Status: r.status, Remark: r.remark,
			Sent: milliseconds(r.Sent.Sub(rows[0].Sent)), Received: milliseconds(max(r.Received, r.Sent).Sub(rows[0].Sent)),
			Hint: milliseconds(r.Hint), Wait: milliseconds(r.Wait), Failed: r.Failed, AtFault: r.AtFault,
		})
	}
	return call
}
