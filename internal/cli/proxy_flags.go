package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"retrylint/internal/config"
	"retrylint/launch"
	"retrylint/proxy"
	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

// proxyFlags are what run, probe and proxy have in common.
type proxyFlags struct {
	lintFlags
	options        proxy.Options
	faults         fault.Options
	target         string
	replay, record string
	paths          []string
	// aim says which requests --path leaves open to faults, or is nil.
	aim       func(fault.Request) bool
	intercept timeline.InterceptMethod
}

func (f *proxyFlags) register(cmd *cobra.Command) {
	f.lintFlags.register(cmd)
	flags := cmd.Flags()
	// What follows the command's name is the command's own, "--" or not.
	flags.SetInterspersed(false)
	flags.Lookup("host").Usage = "intercept only hosts that match `GLOB` (repeatable)"
	flags.BoolVar(&f.options.Offline, "offline", false, "contact no server: answer with a minimal success")
	flags.StringVar(&f.replay, "replay", "", "like --offline, with the answers recorded in a HAR `FILE`")
	flags.StringVar(&f.record, "record", "", "save the answers, with bodies and without credentials, in `FILE` for --replay")
	flags.StringSliceVar(&f.paths, "path", nil, "inject faults only at paths that match `GLOB` (repeatable)")
	flags.StringVar(&f.target, "target", "", "also be a reverse proxy for `URL`, at $"+launch.URLVariable)
	flags.StringVar(&f.options.Provider, "provider", "", "`DIALECT` of the replies (default: by host): "+strings.Join(mockapi.Names(), ", "))
	flags.BoolVar(&f.options.ThrottleSignIn, "throttle-sign-in", false, "throttle token requests too")
	flags.Var((*secondsValue)(&f.faults.Wait), "wait", "the hint or window, in whole `SECONDS` or as in 2m (default: the scenario's)")
	flags.IntVar(&f.faults.Limit, "limit", 0, "`REQUESTS` in a rate-limit window (default 5, and 1 under probe)")
	completeFrom(cmd, "provider", mockapi.Names()...)
}

// registerIntercept is for the commands that start a program.
func (f *proxyFlags) registerIntercept(cmd *cobra.Command) {
	cmd.Flags().Var((*interceptValue)(&f.intercept), "intercept", "`METHOD` that leads traffic to the proxy: "+strings.Join(interceptChoices, ", "))
	completeFrom(cmd, "intercept", interceptChoices...)
}

func (f *proxyFlags) load() (err error) {
	if err := f.lintFlags.load(); err != nil {
		return err
	}
	f.options.Dialects, f.options.InScope, f.options.Hosts = f.dialects, f.settings.InScope, f.hosts
	if f.options.Provider != "" {
		if err := checkChoice("--provider", f.options.Provider, mockapi.Names()); err != nil {
			return err
		}
	}
	if f.faults.Limit < 0 {
		return errors.New("--limit cannot be negative")
	}
	if f.target != "" {
		if f.options.Target, err = parseTarget(f.target); err != nil {
			return err
		}
	}
	f.faults.Identity = f.settings.Options
	return cmp.Or(f.loadPaths(), f.loadRecordings())
}

// loadPaths accepts a path as reports print it, /users/{id}, and as it is sent.
func (f *proxyFlags) loadPaths() error {
	for _, glob := range f.paths {
		if _, err := config.PathGlob(glob); err != nil {
			return fmt.Errorf("--path: %w", err)
		}
	}
	if matches := config.MatchPath(f.paths); len(f.paths) > 0 {
		f.aim = func(r fault.Request) bool { return matches(r.Path()) }
	}
	return nil
}

// parseTarget does not repeat a bad URL, which may hold a secret.
func parseTarget(text string) (*url.URL, error) {
	target, err := url.Parse(text)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" || target.User != nil || target.RawQuery != "" {
		return nil, errors.New("--target needs a base URL without credentials or query, such as https://api.example.com")
	}
	return target, nil
}

// needCommand is the argument check of the commands that run one.
func needCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name the command to test, as in: %s -- python app.py", cmd.CommandPath())
	}
	return nil
}

func scenarioNames() []string {
	var names []string
	for _, scenario := range fault.Scenarios() {
		names = append(names, scenario.Name)
	}
	return names
}

func scenarioHelp() string {
	var help strings.Builder
	help.WriteString("\n\nScenarios:")
	for _, scenario := range fault.Scenarios() {
		fmt.Fprintf(&help, "\n  %-17s %s", scenario.Name, scenario.Summary)
	}
	return help.String()
}

// A secondsValue is a flag for whole seconds, the grain of Retry-After.
type secondsValue time.Duration

func (v *secondsValue) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < time.Second || d%time.Second != 0 {
		return errors.New("use whole seconds from 1, such as 5, 5s or 2m")
	}
	*v = secondsValue(d)
	return nil
}

func (v *secondsValue) String() string { return fault.Seconds(time.Duration(*v)) }
func (*secondsValue) Type() string     { return "seconds" }

// A rateValue is a flag for a share, which Dev Proxy's users write as a percentage.
type rateValue float64

func (v *rateValue) Set(text string) error {
	number, isPercent := strings.CutSuffix(text, "%")
	rate, err := strconv.ParseFloat(number, 64)
	if isPercent || rate > 1 {
		rate /= 100
	}
	if valid := err == nil && rate > 0 && rate <= 1; !valid {
		return errors.New("use a share above 0, such as 0.3 or 30%; for no faults, use --scenario none")
	}
	*v = rateValue(rate)
	return nil
}

func (v *rateValue) String() string { return strconv.FormatFloat(float64(*v), 'g', -1, 64) }
func (*rateValue) Type() string     { return "share" }

var interceptChoices = []string{"auto", string(timeline.Hooks), string(timeline.Variables)}

// An interceptValue is the flag --intercept.
type interceptValue timeline.InterceptMethod

func (v *interceptValue) Set(text string) error {
	if !slices.Contains(interceptChoices, text) {
		return errors.New("use one of " + strings.Join(interceptChoices, ", "))
	}
	if *v = interceptValue(text); text == "auto" {
		*v = interceptValue(launch.Auto)
	}
	return nil
}

func (v *interceptValue) String() string { return cmp.Or(string(*v), "auto") }
func (*interceptValue) Type() string     { return "method" }
