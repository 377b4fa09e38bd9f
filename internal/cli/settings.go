package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"retrylint/analyze"
	"retrylint/internal/config"
	"retrylint/provider"
	"retrylint/report"
	"retrylint/rules"
)

// settingsFlags choose what is checked, and how.
type settingsFlags struct {
	configPath      string
	hosts           []string
	enable, disable []string
	pedantic        bool

	config   *config.Config
	dialects *provider.Set
	settings analyze.Settings
}

func (f *settingsFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.configPath, "config", "", "settings `FILE` (default: the nearest .retrylint.yaml)")
	flags.StringSliceVar(&f.hosts, "host", nil, "only hosts that match `GLOB` (repeatable)")
	flags.StringSliceVar(&f.enable, "enable", nil, "switch on `RULES` that the settings switch off")
	flags.StringSliceVar(&f.disable, "disable", nil, "switch off `RULES`, separated by commas")
	flags.BoolVar(&f.pedantic, "pedantic", false, "also show findings that are only possible")
	completeFrom(cmd, "enable", rules.IDs()...)
	completeFrom(cmd, "disable", rules.IDs()...)
}

func (f *settingsFlags) load() (err error) {
	if f.config, err = config.Load(f.configPath, rules.IDs()); err != nil {
		return err
	}
	if err := f.config.Switch(f.enable, f.disable); err != nil {
		return err
	}
	f.dialects, f.settings = f.config.Dialects(), f.config.Settings()
	f.settings.Pedantic = f.pedantic
	if len(f.hosts) > 0 {
		f.settings.InScope = config.MatchHost(f.hosts)
	}
	return nil
}

func (f *settingsFlags) newAnalyzer() *analyze.Analyzer {
	return analyze.New(rules.All(), f.dialects, f.settings)
}

func newInitCommand() *cobra.Command {
	const name = config.FileName
	return &cobra.Command{
		Use:   "init",
		Short: "Write a commented " + name + " to start from",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := os.Lstat(name); err == nil {
				return errors.New(name + " exists already, and was left as it is")
			}
			err := report.WriteFile(name, func(w io.Writer) error {
				_, err := io.WriteString(w, config.Starter)
				return err
			})
			if err == nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", name)
			}
			return err
		},
	}
}
