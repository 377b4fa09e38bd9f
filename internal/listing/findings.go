package listing

import (
	"math"
	"net/http"
	"strings"

	"retrylint/analyze"
	"retrylint/timeline"
)

// A Selection is a timeline.Sink that lists only the calls at fault. Its
// Listing needs a Sanitiser, which keeps what the Analyzer goes by.
type Selection struct {
	*Listing
	Analyzer *analyze.Analyzer
	// Sift takes the findings that do not count out of a result.
	Sift func(*analyze.Result)
}

// Note lets the analyzer know of gaps too, which excuse the calls around them.
func (s *Selection) Note(note timeline.Note) {
	s.Listing.Note(note)
	// A step of the clock has no place in a list that is sorted by the clock.
	if note.Kind != timeline.ClockStep {
		s.Analyzer.Note(note)
	}
}

// Choose is for Listing.Close. It goes through the exchanges to judge them,
// and again to pick the evidence.
func (s *Selection) Choose(exchanges Exchanges) Exchanges {
	lastTo := s.judge(exchanges)
	result := s.Analyzer.Finish()
	s.Sift(result)
	wanted := evidenceOf(result.Findings, lastTo)
	wanted.addLeadUps(result.Findings, exchanges)
	wanted.addRefreshes(result.Findings, exchanges)
	return func(yield func(*timeline.Exchange) bool) {
		repeatsUntil := sharedByWorkers(result.Findings)
		for exchange := range exchanges {
			url := exchange.Request.URL()
			until, chosen := wanted[requestOf(exchange)]
			if until > repeatsUntil[url] {
				repeatsUntil[url] = until
			}
			if (chosen || exchange.Sent != 0 && exchange.Sent <= repeatsUntil[url]) && !yield(exchange) {
				return
			}
		}
	}
}

// sharedByWorkers keeps for good the URLs that one worker asked for during
// another's wait. Without the other attempts, that reads as an early retry.
func sharedByWorkers(findings []analyze.Finding) (repeatsUntil map[string]timeline.Instant) {
	repeatsUntil = map[string]timeline.Instant{}
	for _, finding := range findings {
		if first := finding.Evidence[0]; first.Request == finding.Endpoint.Method+" "+finding.URL {
			repeatsUntil[finding.URL] = math.MaxInt64
		}
	}
	return repeatsUntil
}

// A request names an exchange by what a finding's evidence says of it.
type request struct {
	sent   timeline.Instant
	origin timeline.Origin
}

func requestOf(e *timeline.Exchange) request { return request{e.Sent, e.Origin} }

// judge feeds the analyzer in order of completion, and returns the last
// request to each host.
func (s *Selection) judge(exchanges Exchanges) map[string]request {
	lastTo := map[string]request{}
	var inFlight queue
	order := 0
	for exchange := range exchanges {
		for inFlight.hasBefore(exchange.Sent) {
			s.Analyzer.Exchange(inFlight.pop().exchange)
		}
		order++
		inFlight.push(entry{max(exchange.Received, exchange.Sent), order, exchange})
		lastTo[exchange.Request.Host] = requestOf(exchange)
	}
	for len(inFlight) > 0 {
		s.Analyzer.Exchange(inFlight.pop().exchange)
	}
	return lastTo
}

// evidence is the requests that findings rest on. A finding skips attempts of a
// long call, so each comes with the time until which its repeats count too, or zero.
type evidence map[request]timeline.Instant

func (e evidence) add(r request, until timeline.Instant) { e[r] = max(e[r], until) }

func evidenceOf(findings []analyze.Finding, lastTo map[string]request) evidence {
	wanted := evidence{}
	for _, finding := range findings {
		steps := finding.Evidence
		for i, step := range steps {
			var until timeline.Instant
			if i+1 < len(steps) && steps[i+1].Number > step.Number+1 {
				until = steps[i+1].Sent
			}
			wanted.add(request{step.Sent, step.Origin}, until)
		}
		// A throttle that is never retried shows only against later traffic.
		if len(steps) == 1 && steps[0].Throttled {
			wanted.add(lastTo[finding.Endpoint.Host], 0)
		}
	}
	return wanted
}

// leadUp is how many successes before a call it takes to tell a poller's pace.
const leadUp = 3

// anyQuery names all rounds of a poll, whose query may move on.
func anyQuery(url string) string {
	path, _, _ := strings.Cut(url, "?")
	return path + "?*"
}

// addLeadUps adds the last successes of each request before it went wrong.
func (e evidence) addLeadUps(findings []analyze.Finding, exchanges Exchanges) {
	successes := map[string][]request{}
	for _, finding := range findings {
		if finding.Poll {
			successes[anyQuery(finding.URL)] = nil
		} else {
			successes[finding.URL] = nil
		}
	}
	for exchange := range exchanges {
		url := exchange.Request.URL()
		if _, isPoll := successes[anyQuery(url)]; isPoll {
			url = anyQuery(url)
		}
		earlier, atFault := successes[url]
		if !atFault {
			continue
		}
		if _, chosen := e[requestOf(exchange)]; chosen {
			for _, success := range earlier {
				e.add(success, 0)
			}
		} else if exchange.Outcome == timeline.Answered && exchange.Response.Status < http.StatusBadRequest {
			successes[url] = append(earlier[max(len(earlier)-leadUp+1, 0):], requestOf(exchange))
			continue
		}
		successes[url] = nil
	}
}
