package cli

import (
	"os"
	"regexp"
	"runtime/debug"
	"testing"
)

func TestVersionNamesTheTagOrTheCommit(t *testing.T) {
	commit := []debug.BuildSetting{{Key: "vcs.revision", Value: "514d47489f270a79fc7eb1d2d232a2f1b82ab9a6"}}
	for want, info := range map[string]debug.BuildInfo{
		"0.3.1":                         {Main: debug.Module{Version: "v0.3.1"}, Settings: commit},
		sourceVersion + "+514d47489f27": {Main: debug.Module{Version: "v0.0.0-20270104181726-514d47489f27"}, Settings: commit},
		sourceVersion + "+source":       {Main: debug.Module{Version: "(devel)"}},
	} {
		if got := versionOf(&info); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSourceVersionIsTheChangelogsLatest(t *testing.T) {
	changelog, err := os.ReadFile("../../CHANGELOG.md")
	if err != nil {
		t.Fatal(err)
	}
	if latest := regexp.MustCompile(`(?m)^## (\S+)`).FindSubmatch(changelog); string(latest[1]) != sourceVersion {
		t.Errorf("the changelog is at %s", latest[1])
	}
}
