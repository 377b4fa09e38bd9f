package report

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

func between(s, start, end string) string {
	_, s, _ = strings.Cut(s, start)
	s, _, _ = strings.Cut(s, end)
	return s
}

func TestPageAllowsOnlyItsOwnCode(t *testing.T) {
	page := render(t, "html", fullReport())
	want := "default-src 'none'; style-src '" + contentHash(between(page, "<style>", "</style>")) +
		"'; script-src '" + contentHash(between(page, "<script>", "</script>")) + "'"
	if got := between(page, `Policy" content="`, `"`); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPageCountsTheCallsThatItLeavesOut(t *testing.T) {
	var data struct {
		Groups []pageGroup `json:"groups"`
	}
	page := render(t, "html", stormReport(maxPageCalls+4, 4))
	if err := json.Unmarshal([]byte(between(page, `id="data">`, "</script>")), &data); err != nil {
		t.Fatal(err)
	}
	if g := data.Groups[3]; g.Count != maxPageCalls/4+1 || len(g.Calls) != maxPageCalls/4 {
		t.Errorf("%d of %d calls kept", len(g.Calls), g.Count)
	}
}
