// Package hooks holds the code that Python and Node load as they start, and
// our side of what it does: it says which line sent each request and, where
// seccomp cannot, redirects connections.
package hooks

import (
	"embed"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"retrylint/timeline"
)

//go:embed python/*.py node/*.cjs
var sources embed.FS

// The hooks find us through these variables.
const (
	notesVariable  = "RETRYLINT_HOOK_NOTES"
	routerVariable = "RETRYLINT_HOOK_ROUTER"
)

// Hooks are the installed hooks of one command.
type Hooks struct {
	dir   string
	notes *notes
	// questions is nil unless the hooks redirect.
	questions net.Listener
}

// Install writes the hooks into a folder.
func Install(dir string) (*Hooks, error) {
	dir, err := filepath.Abs(dir)
	if err = errors.Join(err, os.CopyFS(dir, sources)); err != nil {
		return nil, err
	}
	notes, err := openNotes(filepath.Join(dir, "notes"))
	return &Hooks{dir: dir, notes: notes}, err
}

// Environment returns the entries that make Python and Node load the hooks, and
// then whatever the user has them load.
func (h *Hooks) Environment(args []string) []string {
	router := ""
	if h.questions != nil {
		router = strconv.Itoa(h.questions.Addr().(*net.TCPAddr).Port)
	}
	pythonPath := filepath.Join(h.dir, "python")
	if own := os.Getenv("PYTHONPATH"); own != "" {
		pythonPath += string(os.PathListSeparator) + own
	}
	env := []string{notesVariable + "=" + h.notes.file.Name(), routerVariable + "=" + router, "PYTHONPATH=" + pythonPath}

	nodeOptions := os.Getenv("NODE_OPTIONS")
	if slices.ContainsFunc(slices.Concat(args, strings.Fields(nodeOptions)), restrictsNode) {
		return env
	}
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(h.dir, "node", "hook.cjs"))
	return append(env, strings.TrimSpace(`NODE_OPTIONS=--require "`+quoted+`" `+nodeOptions))
}

// restrictsNode knows the flags under which Node would refuse to read the hook, and so to start.
func restrictsNode(arg string) bool {
	return slices.ContainsFunc(strings.Fields(arg), func(word string) bool {
		return word == "--permission" || word == "--experimental-permission"
	})
}

// CallSite returns the code that a hook saw sending a request, or nil.
func (h *Hooks) CallSite(request timeline.Sending) *timeline.CodeLocation {
	return h.notes.take(request)
}

// Rejected reports whether a hook saw the certificate of a name fail its check.
func (h *Hooks) Rejected(name string) bool { return h.notes.wasRejected(name) }

// Close leaves the folder to its owner.
func (h *Hooks) Close() {
	if h.questions != nil {
		_ = h.questions.Close()
	}
	_ = h.notes.file.Close()
}
