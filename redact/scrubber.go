package redact

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// minRecurring is the shortest secret that is looked for outside its field.
	minRecurring = 6
	// minPlainSecret is the shortest that cannot be taken for an ordinary word.
	minPlainSecret = 12
)

var (
	// namedValues finds a name and its value in JSON, in XML, and in a form or URL.
	namedValues = regexp.MustCompile(`"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)+)"|<([\w:]+)>([^<]+)</|(?:^|[?&;#]|\\u0026)([\w.-]+)=([^&\s"'<>\\]+)`)
	tokenWords  = regexp.MustCompile(`[\w.-]{20,}`)
)

// A Scrubber takes credentials out of documents that must otherwise stay whole.
// It learns them where their place gives them away, and replaces each with a
// label of its own wherever it recurs. The zero value is ready for use.
type Scrubber struct {
	labels  map[string]string
	swapped *strings.Replacer
}

// Learn adds a secret. One that could be an ordinary word is left to its field.
func (s *Scrubber) Learn(secret string) {
	plain := isAll(secret, isLower) || isAll(secret, isDigit)
	if len(secret) < minRecurring || len(secret) < minPlainSecret && plain || s.labels[secret] != "" {
		return
	}
	if s.labels == nil {
		s.labels = map[string]string{}
	}
	label := Mask + "-" + strconv.Itoa(len(s.labels)+1)
	if isJWT(secret) {
		label = "eyJhbGciOiJub25lIn0.e30." + label // Clients take a JWT apart.
	}
	s.labels[secret], s.labels[url.QueryEscape(secret)], s.swapped = label, label, nil
}

// LearnField learns from a header field of a request or a response.
func (s *Scrubber) LearnField(name, value string) {
	switch {
	case name == "cookie", name == "set-cookie":
		for pair := range strings.SplitSeq(value, ";") {
			if cookie, secret, _ := strings.Cut(strings.TrimSpace(pair), "="); IsSessionCookie(cookie) {
				s.Learn(secret)
			}
		}
	case isIssuedName(name):
		secret := value[strings.LastIndexByte(value, ' ')+1:]
		s.Learn(secret)
		if pair, err := base64.StdEncoding.DecodeString(secret); err == nil && strings.HasPrefix(value, "Basic ") {
			user, password, _ := strings.Cut(string(pair), ":")
			s.Learn(cmp.Or(password, user))
		}
	default:
		s.LearnDocument(value)
	}
}

// LearnTarget learns from the path and query of a request.
func (s *Scrubber) LearnTarget(target string) {
	_, query, _ := strings.Cut(target, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); IsCredentialParam(name) {
			s.Learn(unescapeName(value))
		}
	}
	s.LearnDocument(target)
}

// LearnDocument learns from JSON, XML or a form.
func (s *Scrubber) LearnDocument(text string) {
	eachSecret(text, func(start, end int) { s.Learn(text[start:end]) })
	for _, word := range tokenWords.FindAllString(text, -1) {
		if isJWT(word) || startsWithAny(word, tokenPrefixes) && !strings.HasPrefix(word, "eyJ") && looksRandom(word) {
			s.Learn(word)
		}
	}
}

// Replace swaps each secret that was learnt for its label.
func (s *Scrubber) Replace(text string) string {
	if s.swapped == nil {
		s.swapped = s.replacer(func(label string) string { return label })
	}
	return s.swapped.Replace(text)
}

// Document is Replace, and also masks the secrets that were too plain to learn.
func (s *Scrubber) Document(text string) string {
	text = s.Replace(text)
	e := editor{text: text}
	eachSecret(text, func(start, end int) {
		if !strings.Contains(text[start:end], Mask) {
			e.mask(start, end)
		}
	})
	return e.String()
}

// Field cleans a header field of a response.
func (s *Scrubber) Field(name, value string) string {
	value = s.Document(value)
	switch {
	case name == "set-cookie":
		pair, attributes, _ := strings.Cut(value, ";")
		if cookie, secret, _ := strings.Cut(pair, "="); !strings.HasPrefix(secret, Mask) {
			return strings.TrimSuffix(cookie+"="+Mask+";"+attributes, ";")
		}
	case isIssuedName(name) && !strings.Contains(value, Mask):
		return Mask
	}
	return value
}

// replacer tries longer secrets first, since one may begin with another.
func (s *Scrubber) replacer(shown func(label string) string) *strings.Replacer {
	var pairs []string
	for _, secret := range slices.SortedFunc(maps.Keys(s.labels), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, secret, shown(s.labels[secret]))
	}
	return strings.NewReplacer(pairs...)
}

// eachSecret visits the bounds of each value whose name makes it a secret.
func eachSecret(text string, visit func(start, end int)) {
	for _, match := range namedValues.FindAllStringSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 4) {
			switch start, end := group[2], group[3]; {
			case start < 0:
			case isIssuedName(text[group[0]:group[1]]):
				visit(start, end)
			case strings.Contains(text[start:end], "?"): // a signed URL
				eachSecret(text[start:end], func(from, to int) { visit(start+from, start+to) })
			}
		}
	}
}

// isIssuedName leaves out the secret names that are data in a document: the
// keys of records, and the tokens of pages.
func isIssuedName(name string) bool {
	name = strings.ToLower(name)
	if strings.HasSuffix(name, "key") {
		return name != "key" && (classify(name) == credential || strings.HasPrefix(name, "x-") && IsCredentialHeader(name))
	}
	return isSecretName(name) && !containsAny(name, "page", "next", "continuation", "cursor", "skip", "delta", "sync", "access-control")
}

func isJWT(word string) bool { return strings.HasPrefix(word, "eyJ") && strings.Count(word, ".") == 2 }
