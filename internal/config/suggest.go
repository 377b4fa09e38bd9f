package config

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// suggest returns the known word that word most likely misspells, or "" if
// none is close.
func suggest(word string, known []string) string {
	// Case and the choice of separator are the commonest slips, and cost nothing.
	plain := strings.NewReplacer("-", "", "_", "", " ", "")
	word = plain.Replace(strings.ToLower(word))
	length := utf8.RuneCountInString(word)
	best, least := "", max(length/3, min(length/2, 2))+1
	for _, candidate := range known {
		letters := plain.Replace(strings.ToLower(candidate))
		distance := levenshtein.ComputeDistance(word, letters)
		if length >= 4 && strings.Contains(letters, word) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

func unknown(what, word string, known []string) error {
	return misspelt(what, word, known, "use one of "+strings.Join(known, ", "))
}

// UnknownRule is the error for a rule that does not exist, with a suggestion.
func UnknownRule(id string, known []string) error {
	return misspelt("rule", id, known, "retrylint rules lists them")
}

func misspelt(what, word string, known []string, otherwise string) error {
	if near := suggest(word, known); near != "" {
		return fmt.Errorf("unknown %s %q: did you mean %q?", what, word, near)
	}
	return fmt.Errorf("unknown %s %.60q: %s", what, word, otherwise)
}
