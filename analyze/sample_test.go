package analyze

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

type memorySpool struct{ data []byte }

func (s *memorySpool) Append(data []byte) { s.data = append(s.data, data...) }

func (s *memorySpool) ReadAt(buffer []byte, offset int64) (int, error) {
	return bytes.NewReader(s.data).ReadAt(buffer, offset)
}

// intruded is a rule that objects to a new request during another's wait.
var intruded = &Rule{ID: "intruded", Level: Warning, Check: func(call *Call) *Violation {
	if call.First.ActiveWait == nil {
		return nil
	}
	return &Violation{Confidence: Likely, Culprits: []*attempt.Attempt{call.First}, Trigger: call.First.ActiveWait}
}}

// playStorm makes calls that break both rules. Some end badly, and are judged out of turn.
func playStorm(analyzer *Analyzer, calls int, between func()) {
	for i := range calls {
		at, target := float64(3*i), fmt.Sprintf("/items/%d", i)
		for _, exchange := range []*timeline.Exchange{
			exchangeAt(at, target, 429, "retry-after", "1"), exchangeAt(at+0.2, target+"0000", 200),
			exchangeAt(at+0.4, target+"0001", 200), exchangeAt(at+1.5, target, []int{200, 500, 200}[i%3]),
		} {
			exchange.Client, exchange.Code = fmt.Sprint("10.0.0.", i/100), &timeline.CodeLocation{File: "app.py", Line: i % 2}
			analyzer.Exchange(exchange)
		}
		between()
	}
}

func TestASampleStandsForEveryFinding(t *testing.T) {
	endsIn := func(f *Finding, digit string) bool { return strings.HasSuffix(f.URL, digit) }
	lint := func(sampler *Sampler) (all []Finding, result *Result, dropped int) {
		var total Total
		for range 2 {
			analyzer := New([]*Rule{retried("retried"), intruded}, provider.NewSet(), Settings{Sampler: sampler})
			playStorm(analyzer, 3000, func() {})
			total.Add("capture.pcap", analyzer.Finish())
		}
		result = total.Result()
		dropped = result.Drop(func(f *Finding) bool { return endsIn(f, "7") })
		for i := range result.Findings {
			if f := &result.Findings[i]; endsIn(f, "3") {
				f.Code = &timeline.CodeLocation{File: "declared.py"}
			}
		}
		err := EveryFinding(result.Findings, func(f *Finding) bool {
			own := *f
			own.Evidence, own.rest = slices.Clone(f.Evidence), nil
			all = append(all, own)
			return true
		})
		if err != nil {
			t.Fatal(err)
		}
		return all, result, dropped
	}
	want, whole, wantDropped := lint(nil)
	got, sampled, dropped := lint(&Sampler{Spool: &memorySpool{}, Class: func(f *Finding) string { return fmt.Sprint(endsIn(f, "3"), endsIn(f, "7")) }})
	if len(want) < 10000 || len(sampled.Findings) > keepAll+200 {
		t.Errorf("%d of %d findings stayed in memory", len(sampled.Findings), len(want))
	}
	if len(got) != len(want) || dropped != wantDropped || !reflect.DeepEqual(sampled.Endpoints, whole.Endpoints) {
		t.Fatalf("%d findings and %d dropped, want %d and %d", len(got), dropped, len(want), wantDropped)
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("finding %d is\n%+v, want\n%+v", i, got[i], want[i])
		}
	}
}

func TestLiveCountsAddUp(t *testing.T) {
	for _, every := range []int{1, 700} {
		analyzer := New([]*Rule{retried("retried"), intruded}, provider.NewSet(), Settings{Sampler: &Sampler{}})
		calls, live, final := 0, 0, 0
		look := func(now timeline.Instant) {
			for _, f := range analyzer.Provisional(now) {
				live += f.Count()
			}
		}
		playStorm(analyzer, 2000, func() {
			if calls++; calls%every == 0 {
				look(analyzer.Now())
			}
		})
		look(timeline.Forever)
		for _, f := range analyzer.Finish().Findings {
			final += f.Count()
		}
		if live != final || final != 4000 {
			t.Errorf("looking every %d calls: %d live findings, and %d in the end", every, live, final)
		}
	}
}

// fill gives every exported field a value of its own.
func fill(v reflect.Value, next *int, depth int) {
	switch *next++; {
	case !v.CanSet() || depth > 7 && (v.Kind() == reflect.Pointer || v.Kind() == reflect.Slice):
	case v.CanInt():
		v.SetInt(int64(-*next))
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("\xff", *next))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), next, depth+1)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), next, depth+1)
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, next, depth+1)
		}
	}
}

func TestTheCodecForgetsNoField(t *testing.T) {
	var want Finding
	fill(reflect.ValueOf(&want).Elem(), new(int), 0)
	var writer codec
	writer.finding(&want)
	got := Finding{Rule: want.Rule, Endpoint: want.Endpoint, SDK: want.SDK, Pooled: want.Pooled, OutOf: want.OutOf}
	reader := codec{reading: true, in: string(writer.out)}
	if reader.finding(&got); !reflect.DeepEqual(got, want) || reader.in != "" {
		t.Errorf("got\n%+v, want\n%+v", got, want)
	}
}
