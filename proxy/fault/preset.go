package fault

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"retrylint/proxy/mockapi"
)

// A Preset is our equivalent of one of Dev Proxy's.
type Preset struct {
	Name string
	// Provider names the API's dialect.
	Provider string

	hosts []string
	// paths are parts of the paths concerned; none means all.
	paths []string
	build func(Options) Plan
}

func presets() []Preset {
	return []Preset{
		{"github-rate-limiting", "github", []string{"api.github.com"}, nil, func(o Options) Plan {
			return newWindows(cmp.Or(o.Limit, 60), cmp.Or(o.Wait, time.Hour), 0)
		}},
		{"openai-throttling", "openai", []string{"api.openai.com"}, nil, func(o Options) Plan {
			return mostlyThrottled(o, untilDeadline(mockapi.Unavailable), once(mockapi.OutOfQuota))
		}},
		{"anthropic-throttling", "anthropic", []string{"api.anthropic.com"}, nil, func(o Options) Plan {
			return mostlyThrottled(o, untilDeadline(mockapi.RateLimited), untilDeadline(mockapi.Unavailable))
		}},
		{
			"microsoft-graph-rate-limiting", "graph",
			[]string{"graph.microsoft.com", "graph.microsoft.us", "dod-graph.microsoft.us", "microsoftgraph.chinacloudapi.cn"},
			[]string{"/drive", "/shares/", "/sites/"},
			func(o Options) Plan {
				// SharePoint sends its headers from 80% of the limit.
				limit := cmp.Or(o.Limit, 40)
				return newWindows(limit, cmp.Or(o.Wait, 20*time.Second), limit*4/5-1)
			},
		},
	}
}

// mostlyThrottled fails nine requests in ten, with three shares of plain rate
// limits and one share of each other kind.
func mostlyThrottled(options Options, others ...refuser) Plan {
	options.Rate = cmp.Or(options.Rate, 0.9)
	limited := untilDeadline(mockapi.RateLimited)
	return newEpisodes(cmp.Or(options.Wait, 5*time.Second), options, append(others, limited, limited, limited)...)
}

// PresetNames lists the presets.
func PresetNames() []string {
	var names []string
	for _, p := range presets() {
		names = append(names, p.Name)
	}
	return names
}

// PresetNamed finds a preset.
func PresetNamed(name string) (Preset, error) {
	for _, p := range presets() {
		if p.Name == name {
			return p, nil
		}
	}
	return Preset{}, fmt.Errorf("unknown preset %q: use %s", name, strings.Join(PresetNames(), ", "))
}

// Watches reports whether the host is the API's.
func (p Preset) Watches(host string) bool { return slices.Contains(p.hosts, host) }

// Plan returns a fresh plan, which leaves the choice of hosts to its caller.
func (p Preset) Plan(options Options) Plan {
	return Only(p.build(options), func(r Request) bool {
		path := strings.ToLower(r.Path())
		return p.paths == nil || slices.ContainsFunc(p.paths, func(part string) bool { return strings.Contains(path, part) })
	})
}
