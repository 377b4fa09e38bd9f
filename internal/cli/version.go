package cli

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// sourceVersion is the changelog's latest, for builds that no tag names.
const sourceVersion = "0.2.0"

// version is set by the linker in a release.
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return versionOf(info)
}

// versionOf returns the tag that was built, or else the source's version and its commit.
func versionOf(info *debug.BuildInfo) string {
	const shortHash = 12
	commit, dirty := "source", ""
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = setting.Value[:min(len(setting.Value), shortHash)]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = ".dirty"
		}
	}
	// Without a tag, Go makes up a version that ends in the commit.
	if tag, stamped := strings.CutPrefix(info.Main.Version, "v"); stamped && !strings.Contains(tag, commit) {
		return tag
	}
	return sourceVersion + "+" + commit + dirty
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "retrylint", currentVersion())
			return err
		},
	}
}
