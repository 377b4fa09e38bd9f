package config

import (
	"strconv"

	"go.yaml.in/yaml/v4"
)

// Probe is a project's own probe.
type Probe struct {
	// Args is the command as a list, and Line the same as a line of the shell. At
	// most one is set.
	Args []string
	Line string
	// Flags holds the values that stand in for flags, by the flag's name.
	Flags map[string][]string
}

func (r *reader) probe(node *yaml.Node) {
	probe := &r.config.Probe
	probe.Flags = map[string][]string{}
	one := func(name string, check func(string) (string, error)) func(*yaml.Node) {
		return func(node *yaml.Node) { probe.Flags[name] = []string{r.scalar(node, check)} }
	}
	several := func(name string, check func(string) (string, error)) func(*yaml.Node) {
		return func(node *yaml.Node) { probe.Flags[name] = r.texts(node, check) }
	}
	anyText := func(text string) (string, error) { return text, nil }
	truth := oneOf("value", map[string]string{"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"})
	count := func(text string) (string, error) {
		number, err := wholeNumber(1, 1000)(text)
		return strconv.Itoa(number), err
	}
	r.mapping(node, keys{
		"command": r.command,
		"before":  one("before", anyText), "drive": one("drive", anyText), "jobs": one("jobs", count),
		"offline": one("offline", truth), "replay": one("replay", anyText), "timeout": one("timeout", anyText),
		"scenario": several("scenario", anyText), "host": several("host", hostGlob), "path": several("path", PathGlob),
	})
}

// command keeps each argument of a list as it is, blank or not.
func (r *reader) command(node *yaml.Node) {
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		r.config.Probe.Line = r.text(node)
		return
	}
	for _, item := range node.Content {
		if item = resolve(item); item.Kind != yaml.ScalarNode {
			r.fail(item, "expected a single value; put an argument with a colon in quotes")
		}
		r.config.Probe.Args = append(r.config.Probe.Args, item.Value)
	}
}
