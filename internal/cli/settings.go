package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"retrylint/analyze"
	"retrylint/internal/config"
	"retrylint/provider"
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
	flags.StringVar(&f.configPath, "config", "", "settings `FILE` (default: the nearest .retrylint.yaml in the repository)")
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

// scopeNotices name the filter that may be why nothing was found.
func (f *settingsFlags) scopeNotices() []string {
	if len(f.hosts) == 0 {
		return nil
	}
	return []string{"Only hosts that match --host " + strings.Join(f.hosts, ",") + " were looked at."}
}

func (f *settingsFlags) newAnalyzer() *analyze.Analyzer {
	return analyze.New(rules.All(), f.dialects, f.settings)
}
