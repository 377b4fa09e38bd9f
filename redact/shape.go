package redact

import "strings"

const (
	// minPrefixedToken is the shortest word that a known prefix makes a token.
	minPrefixedToken = 12
	// minRandom is the shortest word taken for a secret by its look alone.
	minRandom = 20
)

// tokenPrefixes start the credentials of well-known services. "eyJ" is a JWT.
var tokenPrefixes = []string{
	"sk-", "sk_", "rk_", "pk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-",
	"xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "GOCSPX-",
	"eyJ", "gsk_", "xai-", "pplx-", "r8_", "shpat_", "shpss_", "dop_v1_", "SG.", "pypi-AgE", "lin_api_", "ntn_", "hvs.",
}

// objectPrefixes start ids that look random but open nothing.
var objectPrefixes = []string{
	"asst_", "batch_", "chatcmpl-", "conv_", "file-", "file_", "ftjob-", "msg_", "msgbatch_", "req_", "resp_", "run_",
	"step_", "thread_", "vs_", "acct_", "ch_", "cus_", "evt_", "in_", "pi_", "pm_", "price_", "prod_", "sub_",
}

// maskTokens hides each word of s that has the shape of a secret.
func maskTokens(s string) string {
	e := editor{text: s}
	for start := 0; start+minPrefixedToken <= len(s); {
		end := start + span(s[start:], isTokenByte)
		if isToken(s[start:end]) {
			e.mask(start, end)
		}
		start = end + 1
	}
	return e.String()
}

func isToken(word string) bool {
	switch {
	case len(word) < minPrefixedToken:
		return false
	case startsWithAny(word, tokenPrefixes):
		return true
	case len(word) < minRandom, isOrdinaryID(word):
		return false
	}
	return looksRandom(word)
}

// isOrdinaryID recognises UUIDs, MongoDB's ids and prefixed object ids.
func isOrdinaryID(word string) bool {
	word = strings.TrimSuffix(word, ".json")
	uuid := len(word) == 36 && word[8] == '-' && word[13] == '-' && word[18] == '-' && word[23] == '-' &&
		isAll(word, func(c byte) bool { return isHex(c) || c == '-' })
	objectID := len(word) == 24 && isAll(word, isHex)
	return uuid || objectID || (startsWithAny(word, objectPrefixes) && !strings.Contains(word, "secret"))
}

// looksRandom counts the switches between letters and digits, and from lower
// to upper case. Random text has one every two or three characters; names such
// as claude-3-5-sonnet or getMemberGroups have few.
func looksRandom(word string) bool {
	total := 0
	for rest := word; rest != ""; {
		piece := rest[:span(rest, isAlphanumeric)]
		n := switches(piece)
		if len(piece) >= minRandom && (n*5 >= len(piece) || isUnpronounceable(piece)) {
			return true
		}
		total += n
		rest = rest[min(len(piece)+1, len(rest)):]
	}
	return total*4 >= len(word) || (total >= 4 && isEvenlyCased(word))
}

// isEvenlyCased reports whether a word has more capitals than camel case would.
func isEvenlyCased(word string) bool {
	return count(word, isUpper)*10 >= len(word)*3 && count(word, isLower)*5 >= len(word)
}

func switches(piece string) (n int) {
	for i := 1; i < len(piece); i++ {
		a, b := piece[i-1], piece[i]
		if isDigit(a) != isDigit(b) || (isLower(a) && isUpper(b)) {
			n++
		}
	}
	return n
}

// isUnpronounceable reports whether a piece with letters has fewer vowels
// than words do, which have about two in five.
func isUnpronounceable(piece string) bool {
	return count(piece, isVowel)*4 < len(piece) && !isAll(piece, isDigit)
}

func count(s string, test func(byte) bool) (n int) {
	for i := range len(s) {
		if test(s[i]) {
			n++
		}
	}
	return n
}

// span returns the length of the start of s whose bytes all pass the test.
func span(s string, test func(byte) bool) int {
	for i := range len(s) {
		if !test(s[i]) {
			return i
		}
	}
	return len(s)
}

func isAll(s string, test func(byte) bool) bool { return span(s, test) == len(s) }

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool       { return isLower(c | 0x20) }
func isVowel(c byte) bool        { return strings.IndexByte("aeiou", c|0x20) >= 0 }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool          { return isDigit(c) || ('a' <= c|0x20 && c|0x20 <= 'f') }
func isNameByte(c byte) bool     { return isAlphanumeric(c) || c == '-' || c == '_' }

// isTokenByte covers both alphabets of base64 and the dots of a JWT.
func isTokenByte(c byte) bool {
	return isNameByte(c) || c == '.' || c == '+' || c == '/' || c == '~'
}
