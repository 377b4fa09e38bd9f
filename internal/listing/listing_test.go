package listing

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/rules"
	"retrylint/timeline"
)

const start = timeline.Instant(1_700_000_000 * time.Second)

type collected []*timeline.Exchange

func (c *collected) Write(e *timeline.Exchange) error { *c = append(*c, e); return nil }
func (c *collected) Close() error                     { return nil }

func exchangeAt(after time.Duration, target string, status, line int) *timeline.Exchange {
	sent := start.Add(after)
	return &timeline.Exchange{
		Request:  timeline.Request{Method: "GET", Scheme: "https", Host: "api.test", Target: target},
		Response: timeline.Response{Status: status, Header: timeline.NewHeader("Retry-After", "60")},
		Issued:   sent - 1, Sent: sent, Received: sent + 1, Finished: sent + 2,
		Protocol: timeline.HTTP2, Connection: 7, Origin: timeline.Origin{File: "a.har", Line: line},
	}
}

func newSanitiser() *attempt.Sanitiser {
	return attempt.NewSanitiser(provider.NewSet(), attempt.Options{})
}

func useTemporaryDirectory(t *testing.T, directory string) {
	t.Setenv("TMPDIR", directory)
	t.Setenv("TMP", directory)
}

func TestLongListComesBackWholeAndInOrder(t *testing.T) {
	directory := t.TempDir()
	useTemporaryDirectory(t, directory)
	var got, want collected
	list, sanitiser := Listing{Writer: &got, Sanitiser: newSanitiser(), Streams: true}, newSanitiser()
	random := rand.New(rand.NewPCG(1, 2))
	for line := range 2*runLength + 100 {
		exchange := exchangeAt(time.Duration(random.IntN(1000)), "/"+strconv.Itoa(line), 429, line)
		exchange.Request.Header = timeline.NewHeader("User-Agent", "curl/8")
		clean, _ := sanitiser.Sanitise(exchange)
		want = append(want, clean)
		list.Exchange(exchange)
		if len(list.held.recent) > runLength {
			t.Fatal("too much is held in memory")
		}
	}
	slices.SortStableFunc(want, func(a, b *timeline.Exchange) int { return cmp.Compare(a.Sent, b.Sent) })
	if err := list.Close(nil); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the %d exchanges differ from the %d given: %v", len(got), len(want), err)
	}
	if left, _ := os.ReadDir(directory); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestListThatCannotBeSortedIsAnError(t *testing.T) {
	useTemporaryDirectory(t, filepath.Join(t.TempDir(), "missing"))
	list := Listing{Writer: &collected{}}
	for line := range runLength {
		list.Exchange(exchangeAt(0, "/", 200, line))
	}
	if err := list.Close(nil); err == nil || !strings.Contains(err.Error(), "temporary file") {
		t.Errorf("got %v", err)
	}
}

func TestStreamingWaitsForTheHorizon(t *testing.T) {
	var got collected
	list := Listing{Writer: &got, Streams: true}
	last := exchangeAt(3*time.Second, "/c", 200, 3)
	last.Horizon = start.Add(2 * time.Second)
	list.Exchange(exchangeAt(time.Second, "/b", 200, 1))
	list.Exchange(exchangeAt(0, "/a", 429, 2))
	list.Exchange(last)
	if len(got) != 2 || got[0].Request.Target != "/a" || got[0].Response.Header.Get("retry-after") != "60" {
		t.Errorf("got %+v", got)
	}
}

func TestSelectionKeepsEveryAttemptOfACallAtFault(t *testing.T) {
	const attempts = 40
	var got collected
	selection := Selection{
		Listing:  &Listing{Writer: &got, Sanitiser: newSanitiser()},
		Analyzer: analyze.New(rules.All(), provider.NewSet(), analyze.Settings{}),
		Sift:     func(*analyze.Result) {},
	}
	for i := range runLength {
		healthy := exchangeAt(time.Duration(i)*time.Millisecond, "/"+strconv.Itoa(i), 200, i)
		healthy.Request.Host = "other.test"
		selection.Exchange(healthy)
	}
	for i := range attempts {
		selection.Exchange(exchangeAt(time.Duration(i)*time.Second, "/busy", 429, runLength+i))
	}
	err := selection.Close(selection.Choose)
	if err != nil || len(got) != attempts || slices.ContainsFunc(got, func(e *timeline.Exchange) bool { return e.Request.Target != "/busy" }) {
		t.Errorf("got %d exchanges, %v", len(got), err)
	}
}
