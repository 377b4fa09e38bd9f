package provider

import "strings"

// documentEffect is Reads or Writes for a GraphQL document that holds only
// queries or only mutations. Anything else is Opaque: both kinds, text that
// does not parse, or none, as with a persisted query.
func documentEffect(document string) Effect {
	switch found := scanDocument(document); {
	case found.malformed || found.queries == found.mutations:
		return Opaque
	case found.mutations:
		return Writes
	}
	return Reads
}

// isMutation is for a value that may be no GraphQL at all, such as a search term.
func isMutation(text string) bool { return scanDocument(text).mutations }

// definitions says which kinds of operation a document defines.
type definitions struct{ queries, mutations, malformed bool }

// scanDocument reads the keyword of each definition, and skips to its end.
func scanDocument(document string) (found definitions) {
	depth, keyword := 0, ""
	for token, rest := nextToken(document); token != ""; token, rest = nextToken(rest) {
		if depth == 0 && keyword == "" {
			keyword = token
		}
		switch token {
		case "{":
			if depth == 0 {
				found.add(keyword)
			}
			depth++
		case "(":
			depth++
		case "}", ")":
			if depth--; depth == 0 && token == "}" {
				keyword = ""
			}
		}
		found.malformed = found.malformed || depth < 0 || token == `"`
		if keyword != "" {
			rest = skipToPunctuation(rest)
		}
	}
	found.malformed = found.malformed || keyword != ""
	return found
}

func (d *definitions) add(keyword string) {
	switch keyword {
	case "{", "query", "subscription":
		d.queries = true
	case "mutation":
		d.mutations = true
	case "fragment":
	default:
		d.malformed = true
	}
}

// nextToken returns a name, a string or one other character, or "" at the
// end. A string that is never closed yields only its opening quote.
func nextToken(text string) (token, rest string) {
	text = skipIgnored(text)
	size := 0
	for size < len(text) && isNameByte(text[size]) {
		size++
	}
	if strings.HasPrefix(text, `"`) {
		if size = stringLength(text); size == 0 {
			return `"`, ""
		}
	}
	size = min(max(size, 1), len(text))
	return text[:size], text[size:]
}

// skipIgnored passes white space, commas, byte order marks and comments.
func skipIgnored(text string) string {
	for inComment := false; text != ""; text = text[1:] {
		switch c := text[0]; {
		case c == '\r', c == '\n':
			inComment = false
		case c == '#':
			inComment = true
		case inComment, c == ' ', c == '\t', c == ',':
		case strings.HasPrefix(text, byteOrderMark):
			text = text[len(byteOrderMark)-1:]
		default:
			return text
		}
	}
	return ""
}

// skipToPunctuation passes the names in a definition, which are most of a document.
func skipToPunctuation(text string) string {
	for i := range len(text) {
		switch text[i] {
		case '{', '}', '(', ')', '"', '#':
			return text[i:]
		}
	}
	return ""
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// stringLength measures the string or block string that starts the text, and
// is 0 if it has no end.
func stringLength(text string) int {
	quote, escape := `"`, `\`
	if strings.HasPrefix(text, `"""`) {
		quote, escape = `"""`, `\"""`
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], escape):
			i += len(quote)
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		}
	}
	return 0
}
