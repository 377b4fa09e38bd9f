// Package devproxy turns the configuration of Microsoft's Dev Proxy into a
// fault plan.
package devproxy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"retrylint/proxy/fault"
)

type rcFile struct {
	Plugins         []pluginEntry
	URLsToWatch     []string
	FilterByHeaders []field
}

type pluginEntry struct {
	Name          string
	Enabled       *bool
	ConfigSection string
	URLsToWatch   []string
}

// A loader holds what the plugins of one file are built from.
type loader struct {
	dir      string
	sections map[string]json.RawMessage
	options  fault.Options
	dice     *rand.Rand
	holds    holds
}

// Load reads a devproxyrc file and the files that it names. Options override
// its rates, waits and limits.
func Load(path string, options fault.Options) (*Plan, error) {
	var rc rcFile
	l := &loader{dir: filepath.Dir(path), options: options, dice: rand.New(rand.NewPCG(options.Seed, 0)), holds: holds{}}
	if err := readFile(path, &rc, &l.sections); err != nil {
		return nil, err
	}
	plan := &Plan{filters: rc.FilterByHeaders}
	for _, entry := range rc.Plugins {
		if entry.Enabled != nil && !*entry.Enabled {
			continue
		}
		plugin, err := l.plugin(entry)
		if errors.Is(err, errors.ErrUnsupported) {
			plan.Skipped = append(plan.Skipped, entry.Name)
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, entry.Name, err)
		}
		urls := entry.URLsToWatch
		if len(urls) == 0 {
			urls = rc.URLsToWatch
		}
		if len(urls) == 0 {
			return nil, fmt.Errorf("%s: %s has no urlsToWatch", path, entry.Name)
		}
		plan.plugins = append(plan.plugins, watchingPlugin{plugin, urls})
	}
	if len(plan.plugins) == 0 {
		return nil, fmt.Errorf("%s enables no plugin that retrylint knows: GenericRandomErrorPlugin, GraphRandomErrorPlugin, RateLimitingPlugin or RetryAfterPlugin", path)
	}
	return plan, nil
}

func (l *loader) plugin(entry pluginEntry) (fault.Plan, error) {
	switch strings.ToLower(entry.Name) {
	case "retryafterplugin":
		return l.holds, nil
	case "genericrandomerrorplugin":
		return l.genericErrors(entry.ConfigSection)
	case "graphrandomerrorplugin":
		return l.graphErrors(entry.ConfigSection)
	case "ratelimitingplugin":
		return l.rateLimiting(entry.ConfigSection)
	}
	return nil, errors.ErrUnsupported
}

// section overwrites the defaults in settings with a top-level section, if the
// plugin names one. With a mistyped name, the defaults might throttle nothing.
func (l *loader) section(name string, settings any) error {
	if name == "" {
		return nil
	}
	var sections []string
	for _, key := range slices.Sorted(maps.Keys(l.sections)) {
		raw := l.sections[key]
		if strings.EqualFold(key, name) {
			return json.Unmarshal(raw, settings)
		}
		if bytes.HasPrefix(raw, []byte("{")) {
			sections = append(sections, strconv.Quote(key))
		}
	}
	return fmt.Errorf("configSection %q is not in the file, which has %s", name, cmp.Or(strings.Join(sections, ", "), "no sections"))
}

// failureRate returns a plugin's percentage as a share.
func (l *loader) failureRate(percent float64) float64 { return cmp.Or(l.options.Rate, percent/100) }
