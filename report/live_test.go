package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"retrylint/analyze"
)

const liveLine = "error  early-retry  POST api.openai.com/v1/chat/completions  Retried after 2 ms, but the server asked for 2 s.\n"

func TestALogGetsAFaultOnceAndItsCountSeldom(t *testing.T) {
	var out strings.Builder
	live, now := NewLive(&out, Style{}), time.Unix(1_800_000_000, 0)
	for range 500 {
		_ = live.Show([]analyze.Finding{sampleFinding()}, now)
	}
	for range 2 {
		now = now.Add(logInterval)
		_ = live.Show(nil, now)
	}
	live.Close()
	if want := liveLine + "So far: 11 early-retry\nSo far: 101 early-retry\nSo far: 500 early-retry\n"; out.String() != want {
		t.Errorf("got %q", &out)
	}
}

func TestATerminalKeepsTheCountOnItsLastLine(t *testing.T) {
	var out strings.Builder
	live := NewLive(&out, Style{Width: 80, Color: true})
	for range 3 {
		_ = live.Show(slices.Repeat([]analyze.Finding{sampleFinding()}, 2), time.Time{})
	}
	live.Close()
	draws := strings.Split(out.String(), eraseLine)
	if len(draws) != 4 || strings.Count(out.String(), "\n") != 1 || !strings.Contains(draws[2], "So far: 6 early-retry") || draws[3] != "" {
		t.Errorf("got %q", draws)
	}
}

func TestEndlessEndpointsDoNotFloodALog(t *testing.T) {
	var out strings.Builder
	findings := slices.Repeat([]analyze.Finding{sampleFinding()}, 100)
	for i := range findings {
		findings[i].Endpoint.Path = fmt.Sprint("/users/name", i)
	}
	_ = NewLive(&out, Style{}).Show(findings, time.Time{})
	if strings.Count(out.String(), "\n") != maxLiveEndpoints+1 || !strings.HasSuffix(out.String(), "So far: 100 early-retry\n") {
		t.Errorf("got %s", &out)
	}
}
