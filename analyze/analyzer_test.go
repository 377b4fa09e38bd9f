package analyze

import (
	"reflect"
	"strconv"
	"testing"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

func exchangeAt(seconds float64, target string, status int, header ...string) *timeline.Exchange {
	sent := timeline.At(time.Unix(1_800_000_000, 0)).Add(time.Duration(seconds * float64(time.Second)))
	return &timeline.Exchange{
		Request:  timeline.Request{Method: "GET", Scheme: "https", Host: "api.test", Target: target},
		Response: timeline.Response{Status: status, Header: timeline.NewHeader(header...)},
		Sent:     sent, Received: sent.Add(10 * time.Millisecond),
	}
}

// retried is a rule that objects to any retry, and tells what it knew.
func retried(id string) *Rule {
	return &Rule{ID: id, Level: Error, Check: func(call *Call) *Violation {
		if len(call.Retries) == 0 {
			return nil
		}
		return &Violation{Confidence: Likely, Message: strconv.Itoa(len(call.Honoured)), Culprits: []*attempt.Attempt{call.Last()}}
	}}
}

func TestEachOfManyRulesIsAnnouncedOnce(t *testing.T) {
	var rules []*Rule
	for i := range 70 {
		rules = append(rules, retried(strconv.Itoa(i)))
	}
	analyzer, announced := New(rules, provider.NewSet(), Settings{}), 0
	for second := range 4 {
		analyzer.Exchange(exchangeAt(float64(second), "/a", 503))
		announced += len(analyzer.Provisional(timeline.Forever))
	}
	if announced != len(rules) {
		t.Errorf("%d announcements of %d rules", announced, len(rules))
	}
}

func TestProvisionalLeavesTheResultAlone(t *testing.T) {
	lint := func(live bool) *Result {
		analyzer := New([]*Rule{retried("retried")}, provider.NewSet(), Settings{})
		// /a is judged while /b, which has honoured a hint, is still open.
		for _, exchange := range []*timeline.Exchange{
			exchangeAt(0, "/a", 500), exchangeAt(1, "/a", 200),
			exchangeAt(2, "/b", 429, "retry-after", "1"), exchangeAt(3.1, "/b", 503),
			exchangeAt(200, "/c", 200),
		} {
			if analyzer.Exchange(exchange); live {
				analyzer.Provisional(timeline.Forever)
			}
		}
		return analyzer.Finish()
	}
	if file, pipe := lint(false), lint(true); len(file.Findings) != 2 || !reflect.DeepEqual(file, pipe) {
		t.Errorf("file: %+v\npipe: %+v", file.Findings, pipe.Findings)
	}
}

func TestStatus(t *testing.T) {
	found := func(level Level, confidence Confidence) []Finding {
		return []Finding{{Level: level, Confidence: confidence}}
	}
	for name, c := range map[string]struct {
		grounds Grounds
		want    Status
	}{
		"an error outranks what went unseen": {Grounds{Findings: found(Error, Likely), FailOn: Error, Unchecked: true}, Failed},
		"a warning is below the level":       {Grounds{Findings: found(Warning, Certain), FailOn: Error, Tested: true}, Passed},
		"a possible error":                   {Grounds{Findings: found(Error, Possible), FailOn: Note, Tested: true}, Passed},
		"never":                              {Grounds{Findings: found(Error, Certain), FailOn: Off, Tested: true}, Passed},
		"unseen traffic":                     {Grounds{FailOn: Error, Unchecked: true, Tested: true}, Unchecked},
		"unseen traffic outranks a crash":    {Grounds{FailOn: Error, Unchecked: true, ProgramFailed: true}, Unchecked},
		"a crash":                            {Grounds{FailOn: Error, ProgramFailed: true, Tested: true}, ProgramFailed},
		"no trouble":                         {Grounds{FailOn: Error}, Untested},
	} {
		if got := c.grounds.Status(); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
