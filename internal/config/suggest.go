package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the known word that word most likely misspells, or "" if
// none is close.
func Suggest(word string, known []string) string {
	// Case and the choice of separator are the commonest slips, and cost nothing.
	plain := strings.NewReplacer("-", "", "_", "", " ", "")
	word = plain.Replace(strings.ToLower(word))
	best, least := "", max(len(word)/3, min(len(word)/2, 2))+1
	for _, candidate := range known {
		letters := plain.Replace(strings.ToLower(candidate))
		distance := levenshtein.ComputeDistance(word, letters)
		if len(word) >= 4 && strings.Contains(letters, word) {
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

func unknownRule(id string, known []string) error {
	return misspelt("rule", id, known, "retrylint rules lists them")
}

func misspelt(what, word string, known []string, otherwise string) error {
	if near := Suggest(word, known); near != "" {
		return fmt.Errorf("unknown %s %q: did you mean %q?", what, word, near)
	}
	return fmt.Errorf("unknown %s %.60q: %s", what, word, otherwise)
}
