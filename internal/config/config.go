// Package config reads the settings file, .retrylint.yaml, and turns it into
// what the analysis and the dialects take.
package config

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"retrylint/analyze"
	"retrylint/provider"
)

// A Config is a team's settings. An empty one gives the defaults.
type Config struct {
	// Path is the file that was read, or "" if there was none.
	Path  string
	Probe Probe

	ruleIDs []string
	// layers are the file's top level and then its overrides. Later ones win.
	layers  []layer
	ignores []ignore
	sources []source
	apis    []api
	// enabled and disabled come from the command line, which beats the file.
	enabled, disabled []string
}

// A layer changes levels and thresholds for the requests that it selects.
type layer struct {
	selector
	levels     map[string]analyze.Level
	thresholds []func(*analyze.Thresholds)
}

// An api is a team's own dialect, with what the analysis needs to know of it.
type api struct {
	provider.API
	volatile []string
}

// Switch turns rules on and off everywhere, whatever the file says.
func (c *Config) Switch(enable, disable []string) error {
	for _, id := range slices.Concat(enable, disable) {
		if !slices.Contains(c.ruleIDs, id) {
			return UnknownRule(id, c.ruleIDs)
		}
		if slices.Contains(enable, id) && slices.Contains(disable, id) {
			return fmt.Errorf("rule %q is both enabled and disabled", id)
		}
	}
	c.enabled, c.disabled = enable, disable
	return nil
}

// Settings returns the file's part of the analysis settings. The caller adds
// Pedantic and InScope.
func (c *Config) Settings() analyze.Settings {
	settings := analyze.Settings{Tune: c.tune}
	if len(c.layers) <= 1 {
		// Without overrides, a storm need not work it out for each call.
		same := sync.OnceValue(func() analyze.Tuning { return c.tune("", "") })
		settings.Tune = func(string, string) analyze.Tuning { return same() }
	}
	if len(c.apis) > 0 {
		settings.Volatile = c.volatile
	}
	return settings
}

func (c *Config) tune(host, path string) analyze.Tuning {
	tuning := analyze.Tuning{Thresholds: analyze.DefaultThresholds(), Levels: map[string]analyze.Level{}}
	for _, layer := range c.layers {
		if !layer.selects("", host, path) {
			continue
		}
		maps.Copy(tuning.Levels, layer.levels)
		for _, set := range layer.thresholds {
			set(&tuning.Thresholds)
		}
	}
	for _, id := range c.enabled {
		if tuning.Levels[id] == analyze.Off {
			delete(tuning.Levels, id)
		}
	}
	for _, id := range c.disabled {
		tuning.Levels[id] = analyze.Off
	}
	return tuning
}

func (c *Config) volatile(host string) []string {
	for _, api := range c.apis {
		if api.Serves(host) {
			return api.volatile
		}
	}
	return nil
}

// Dialects returns the built-in dialects together with the declared ones.
func (c *Config) Dialects() *provider.Set {
	declared := make([]provider.API, len(c.apis))
	for i, api := range c.apis {
		declared[i] = api.API
	}
	return provider.NewSet(declared...)
}
