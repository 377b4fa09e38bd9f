package report

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// inert spells out whatever could act on a terminal or a CI log, or is not
// allowed in XML: control and direction characters, and bytes that are not UTF-8.
func inert(s string) string {
	if strings.Contains(s, "##") {
		// GitHub and Azure obey ##[command] and ##vso[command] anywhere in a line.
		s = strings.ReplaceAll(s, "#", `\x23`)
	}
	plain := 0
	for plain < len(s) && ' ' <= s[plain] && s[plain] <= '~' {
		plain++
	}
	if plain == len(s) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		if r == utf8.RuneError || !strconv.IsPrint(r) {
			quoted := strconv.Quote(char)
			char = quoted[1 : len(quoted)-1]
		}
		b.WriteString(char)
		s = s[size:]
	}
	return b.String()
}

func inertAll(texts []string) []string {
	clean := make([]string, len(texts))
	for i, text := range texts {
		clean[i] = inert(text)
	}
	return clean
}

// maxText keeps one captured value from filling a page.
const maxText = 400

// brief is inert for formats that people read.
func brief(s string) string { return shorten(inert(s), maxText) }

// columnsOf returns how wide plain text is on a terminal.
func columnsOf(s string) int { return displaywidth.String(s) }

// shorten fits text in a number of columns by dropping its middle, since the
// end of a path says as much as its start.
func shorten(s string, columns int) string {
	if len(s) <= columns || columnsOf(s) <= columns {
		return s
	}
	start := displaywidth.TruncateString(s, (columns-1)/2, "")
	room, cut := columns-1-columnsOf(start), len(s)
	for cut > len(start) {
		_, size := utf8.DecodeLastRuneInString(s[:cut])
		if room -= max(columnsOf(s[cut-size:cut]), 1); room < 0 {
			break
		}
		cut -= size
	}
	return start + "…" + s[cut:]
}

func padRight(s string, columns int) string { return s + spaces(columns-columnsOf(s)) }
func padLeft(s string, columns int) string  { return spaces(columns-columnsOf(s)) + s }
func spaces(n int) string                   { return strings.Repeat(" ", max(n, 0)) }

// wrap breaks text into lines at spaces. A longer word, such as a URL, stays
// whole so that it can be copied.
func wrap(text string, columns int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && columnsOf(lines[last])+1+columnsOf(word) <= columns {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// counted returns "1 call" or "2 calls".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// seconds writes a duration to the millisecond, so that a column lines up.
func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 3, 64) + " s" }
