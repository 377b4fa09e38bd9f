// Package trial puts a client behind the proxy and gathers what there is to
// say about it: the analysis, the faults it met, and how its command ended.
package trial

import (
	"os"
	"slices"
	"sync"
	"time"

	"retrylint/analyze"
	"retrylint/launch"
	"retrylint/proxy"
	"retrylint/timeline"
)

// tick is how often a session looks for new findings.
const tick = 100 * time.Millisecond

// A Setup describes a session.
type Setup struct {
	// Proxy's Sink is optional here, and sees each exchange before Analyzer.
	Proxy    proxy.Options
	Analyzer *analyze.Analyzer
	// Intercept is the method that is wanted for a command.
	Intercept timeline.InterceptMethod
}

// A Session is a running proxy with the files and variables that clients need.
type Session struct {
	setup       Setup
	server      *proxy.Server
	interceptor *launch.Interceptor
	historian   historian
}

// An Outcome is what came of a session.
type Outcome struct {
	Result  *analyze.Result
	Account proxy.Account
	History History
	// Interception says how traffic was led to the proxy, and what went by unread.
	Interception timeline.Interception
	// Unreadable are the programs whose connections seccomp had to refuse.
	Unreadable []string

	// Args is the command, if there was one.
	Args []string
	// Failure says how the command failed by itself, or is "".
	Failure string
	// Stop says why we ended the command, if we did.
	Stop StopReason
	// Ended is when the command ended, or was told to.
	Ended time.Time
}

// Open starts the proxy. The caller must Close the session.
func Open(setup Setup) (*Session, error) {
	s := &Session{setup: setup}
	options := setup.Proxy
	options.Sink = setup.Analyzer
	if setup.Proxy.Sink != nil {
		options.Sink = bothSinks{setup.Proxy.Sink, setup.Analyzer}
	}
	options.Observe = func(passage proxy.Passage) {
		if s.historian.observe(passage); setup.Proxy.Observe != nil {
			setup.Proxy.Observe(passage)
		}
	}
	var err error
	if s.interceptor, err = launch.NewInterceptor(launch.Options{Method: setup.Intercept, Offline: options.Offline}); err != nil {
		return nil, err
	}
	options.Witness = s.interceptor
	if s.server, err = proxy.Start(options); err != nil {
		s.interceptor.Close()
		return nil, err
	}
	if err = s.interceptor.Attach(s.server); err != nil {
		s.server.Close()
		s.interceptor.Close()
		return nil, err
	}
	return s, nil
}

// Address is the proxy's host and port.
func (s *Session) Address() string { return s.server.Address() }

// Exposed reports whether other machines may reach the proxy.
func (s *Session) Exposed() bool { return s.server.Exposed() }

// Certificate is the path of the certificate that clients must trust.
func (s *Session) Certificate() string { return s.interceptor.Certificate() }

// ChromiumFlags put a new profile of Chrome, Edge or Chromium behind the proxy.
func (s *Session) ChromiumFlags() string {
	return "--proxy-server=" + s.Address() + " --ignore-certificate-errors-spki-list=" + s.server.Pin()
}

// Environment returns the variables that put a program behind the proxy.
func (s *Session) Environment() []launch.Variable {
	return append(s.interceptor.Environment(), s.targetVariables()...)
}

func (s *Session) targetVariables() []launch.Variable {
	if s.setup.Proxy.Target == nil {
		return nil
	}
	return []launch.Variable{{Name: launch.URLVariable, Value: "http://" + s.Address()}}
}

// Watch reports findings as they become clear, and the first request that is held,
// until a signal comes.
func (s *Session) Watch(signals <-chan os.Signal, found func([]analyze.Finding), held func()) {
	held = sync.OnceFunc(held)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-signals:
			return
		case <-ticker.C:
			found(s.newFindings())
			if !s.server.HeldAt().IsZero() {
				held()
			}
		}
	}
}

func (s *Session) newFindings() (findings []analyze.Finding) {
	s.server.Inspect(func(now timeline.Instant) { findings = s.setup.Analyzer.Provisional(now) })
	return findings
}

// Close stops the proxy, removes its files and finishes the analysis.
func (s *Session) Close() *Outcome {
	account := s.server.Close()
	s.interceptor.Close()
	for _, host := range account.Distrusting {
		s.setup.Analyzer.Note(timeline.Note{Kind: timeline.Undecoded, Host: host, Detail: "the client rejected the proxy's certificate"})
	}
	outcome := &Outcome{Result: s.setup.Analyzer.Finish(), Account: account, History: s.historian.snapshot()}
	outcome.excuseHeld()
	outcome.Interception, outcome.Unreadable = account.Unread, s.interceptor.Unreadable()
	outcome.Interception.Method, outcome.Interception.Fallback = s.interceptor.Method()
	return outcome
}

// excuseHeld takes the held requests out of the responses that count as lost,
// since they are reported as what they are.
func (o *Outcome) excuseHeld() {
	o.Result.Coverage = slices.DeleteFunc(o.Result.Coverage, func(spot timeline.BlindSpot) bool {
		return spot.Kind == timeline.LostResponse && spot.Count <= o.History.held
	})
}

type bothSinks [2]timeline.Sink

func (b bothSinks) Exchange(exchange *timeline.Exchange) {
	b[0].Exchange(exchange)
	b[1].Exchange(exchange)
}

func (b bothSinks) Note(note timeline.Note) {
	b[0].Note(note)
	b[1].Note(note)
}
