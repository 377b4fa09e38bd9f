package har

import (
	"strings"

	"retrylint/har/internal/jsonscan"
)

// An exporter is a family of programs that agree on what timings mean.
type exporter uint8

const (
	// unnamed means that the log has not named its creator.
	unnamed exporter = iota
	// standard follows HAR 1.2, as Safari, Playwright and Charles do.
	standard
	// chrome starts connect where dns starts.
	chrome
	// firefox counts the TLS handshake apart from connect.
	firefox
	// mitmproxy starts at the request's first byte, yet lists connect and ssl.
	mitmproxy
	// retrylint is our own Writer, whose phases are exact even without a response.
	retrylint
)

const creatorName = "retrylint"

func readCreator(json *jsonscan.Scanner) exporter {
	var name string
	for key := range json.Members() {
		if string(key) == "name" {
			name = strings.ToLower(string(json.Text()))
		} else {
			json.Skip()
		}
	}
	switch {
	case name == "":
		return unnamed
	case name == creatorName:
		return retrylint
	case name == "webinspector":
		// Safari's is "WebKit Web Inspector".
		return chrome
	case strings.Contains(name, "firefox"):
		return firefox
	case strings.Contains(name, "mitm"):
		return mitmproxy
	}
	return standard
}
