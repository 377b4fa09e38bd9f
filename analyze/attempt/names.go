package attempt

import "strings"

// maxNames bounds a nameMemo, and maxNameSize each name in it.
const maxNames, maxNameSize = 1024, 64

// A nameMemo remembers what a test said of names, since each request has the same
// few. A nil one remembers nothing.
type nameMemo map[string]bool

func (m nameMemo) ask(test func(name string) bool, name string) bool {
	answer, known := m[name]
	if known {
		return answer
	}
	if answer = test(name); m != nil && len(m) < maxNames && len(name) <= maxNameSize {
		m[strings.Clone(name)] = answer
	}
	return answer
}
