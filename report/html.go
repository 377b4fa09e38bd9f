package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"strings"
	"sync"
)

// The page is whole without its style and its script, which a CI server's
// Content-Security-Policy may block. The script only filters, sorts and pages.
var (
	//go:embed page/*.html
	pageTemplates embed.FS
	//go:embed page/style.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"breakable": breakable, "counted": counted, "attempts": notShown}
	return template.Must(template.New("page.html").Funcs(functions).ParseFS(pageTemplates, "page/*.html"))
})

// A page is the report as the templates need it. All of its text is inert.
type page struct {
	// Policy lets only our own style and script run, and nothing be fetched.
	Policy string
	Style  template.CSS
	Script template.JS

	Version, Verdict, Scope, Tone string
	// Alarms say why the run is not complete.
	Alarms  []string
	Facts   []pageFact
	Notices []string

	Scorecard *pageScorecard
	Unread    []pageSpot
	Traffic   []trafficChart
	Faults    pageFaults
	Endpoints pageEndpoints
}

type pageFact struct{ Name, Value string }

type pageSpot struct {
	Text   string
	Advice []string
}

func writeHTML(out *bufio.Writer, v *view, _ Style) error {
	style, script := lineFeeds(pageStyle), lineFeeds(pageScript)
	p := page{
		Policy: "default-src 'none'; style-src '" + contentHash(style) + "'; script-src '" + contentHash(script) + "'",
		Style:  template.CSS(style), Script: template.JS(script),
		Version: v.Version, Verdict: v.verdict(), Scope: v.scope(), Tone: string(v.tone()),
		Facts: v.pageFacts(), Notices: v.notices(), Faults: v.pageFaults(),
	}
	for _, alarm := range []string{v.Unchecked, v.Failure} {
		if alarm != "" {
			p.Alarms = append(p.Alarms, inert(alarm))
		}
	}
	for _, spot := range v.Result.Coverage {
		p.Unread = append(p.Unread, pageSpot{describeBlindSpot(spot), adviceOn[spot.Kind]})
	}
	for i := range v.Result.Traffic {
		p.Traffic = append(p.Traffic, newTrafficChart(&v.Result.Traffic[i]))
	}
	p.Scorecard, p.Endpoints = v.pageScorecard(p.Faults.List), v.pageEndpoints(p.Faults.List)
	return pageTemplate().Execute(out, &p)
}

// maxNamedInputs is how many captures the heading names before it counts them.
const maxNamedInputs = 4

func (v *view) pageFacts() []pageFact {
	var facts []pageFact
	if len(v.Inputs) > maxNamedInputs {
		facts = append(facts, pageFact{"Input", counted(len(v.Inputs), "file")})
	} else {
		for _, name := range v.Inputs {
			facts = append(facts, pageFact{"Input", brief(inputName(name))})
		}
	}
	if v.Scorecard != nil {
		facts = append(facts, pageFact{"Probe of", brief(v.Scorecard.Command)})
	}
	for _, line := range v.setting() {
		name, value, _ := strings.Cut(line, ": ")
		facts = append(facts, pageFact{name, value})
	}
	if summary := v.Result.Summary; summary.Start != 0 {
		when := summary.Start.Time().UTC().Format("2006-01-02 15:04:05 UTC")
		facts = append(facts, pageFact{"Traffic", when + ", for " + roughly(summary.End.Sub(summary.Start))})
	}
	return facts
}

// breakable lets a long name wrap before each part of its path, and nowhere else
// unless it must.
func breakable(text string) template.HTML {
	return template.HTML(breaks.Replace(template.HTMLEscapeString(text)))
}

var breaks = strings.NewReplacer("://", "://", "/", "<wbr>/", "?", "<wbr>?", "&amp;", "<wbr>&amp;")

// lineFeeds undoes a Windows checkout, as a browser does before it hashes.
func lineFeeds(source string) string { return strings.ReplaceAll(source, "\r\n", "\n") }

func contentHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
