package har

import (
	"cmp"
	"strings"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

// maxScriptURL leaves out scripts that are their own data: URL.
const maxScriptURL = 2 << 10

// readInitiator finds the code behind a request in Chrome's _initiator.
func readInitiator(json *jsonscan.Scanner) (code *timeline.CodeLocation) {
	for key := range json.Members() {
		if string(key) == "stack" {
			code = readStack(json)
		} else {
			json.Skip()
		}
	}
	return code
}

// readStack returns the innermost frame of the program's own code or, failing
// that, of a library. The parent is the stack before an await or a timer.
func readStack(json *jsonscan.Scanner) *timeline.CodeLocation {
	var inner, outer *timeline.CodeLocation
	for key := range json.Members() {
		switch string(key) {
		case "callFrames":
			for range json.Elements() {
				if isOwnCode(inner) {
					json.Skip()
				} else {
					inner = better(inner, readFrame(json))
				}
			}
		case "parent":
			outer = readStack(json)
		default:
			json.Skip()
		}
	}
	return better(inner, outer)
}

func better(inner, outer *timeline.CodeLocation) *timeline.CodeLocation {
	if !isOwnCode(inner) && isOwnCode(outer) {
		return outer
	}
	return cmp.Or(inner, outer)
}

func isOwnCode(code *timeline.CodeLocation) bool {
	return code != nil && !strings.Contains(code.File, "/node_modules/") && !strings.Contains(code.File, "-extension://")
}

// readFrame returns nil for a frame with no script, as from the console.
func readFrame(json *jsonscan.Scanner) *timeline.CodeLocation {
	var code timeline.CodeLocation
	for key := range json.Members() {
		switch string(key) {
		case "url":
			if url := json.Text(); len(url) <= maxScriptURL {
				code.File = string(url)
			}
		case "lineNumber":
			code.Line = readPosition(json)
		case "columnNumber":
			code.Column = readPosition(json)
		default:
			json.Skip()
		}
	}
	if code.File == "" {
		return nil
	}
	return &code
}

// readPosition converts a line or column that counts from 0.
func readPosition(json *jsonscan.Scanner) int {
	if position, ok := json.Number(); ok && position >= 0 && position < 1<<30 {
		return int(position) + 1
	}
	return 0
}
