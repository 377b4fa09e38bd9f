package endtoend

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"retrylint/internal/testenv"
)

// TestTutorial types the tutorial's commands into one shell, and expects what it shows.
func TestTutorial(t *testing.T) {
	testenv.Long(t)
	u := newUser(t)
	u.needs("python3:pytest", "node", "curl")
	u.must(os.CopyFS(filepath.Join(u.dir, "examples"), os.DirFS("../../examples")))
	page, err := os.ReadFile("../../docs/tutorial.md")
	u.must(err)

	const separator = "\x1e"
	var script strings.Builder
	var steps []string
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(block[1], -1)[1:] {
			command, _, _ := strings.Cut(step, "\n")
			script.WriteString(command + "\nstatus=$?; printf '" + separator + "'; (exit $status)\n")
			steps = append(steps, step)
		}
	}
	all, _ := u.shell(script.String()).CombinedOutput()
	outputs := strings.Split(string(all), separator)
	if len(steps) == 0 || len(outputs) != len(steps)+1 {
		t.Fatalf("%d commands gave:\n%s", len(steps), all)
	}
	for i, step := range steps {
		if _, shown, _ := strings.Cut(step, "\n"); !patternOf(shown).MatchString(outputs[i]) {
			t.Errorf("the tutorial shows:\n$ %s\nbut the output was:\n%s", step, outputs[i])
		}
	}
}

// patternOf lets "..." stand for anything, and a number with decimals for any time.
func patternOf(shown string) *regexp.Regexp {
	pattern := strings.NewReplacer(`\.\.\.`+"\n", ".*", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(shown))
	return regexp.MustCompile(`(?s)^` + regexp.MustCompile(`\d+\\\.\d+`).ReplaceAllLiteralString(pattern, `[\d.]+`) + `$`)
}
