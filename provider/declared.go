package provider

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

// An API is a dialect that a team declares for its own service. What it leaves
// unsaid is read as for any other host.
type API struct {
	Name string
	// Serves reports whether a host belongs to the API. It must not be nil.
	Serves func(host string) bool
	// Throttles and Permanent mark the responses that say "wait" and "stop".
	// Permanent wins where both match.
	Throttles, Permanent []Match
	// Waits are the places where a throttle states its wait. The first that
	// holds one beats the standard fields.
	Waits []WaitPlace
	Scope Scope
	// SafeToRepeat reports whether a POST or PATCH to a path may be sent
	// twice. It may be nil.
	SafeToRepeat func(path string) bool
}

// A Place is a response field or a value in a JSON body. With neither set, it
// is the whole body.
type Place struct {
	// Header is a field name in lower case.
	Header string
	// JSON is a dotted path such as error.code or errors.0.code.
	JSON string
}

// A Match is a test on a response. Every part that is set must hold.
type Match struct {
	// Statuses are the statuses to which it applies; none means any from 400 up.
	Statuses []int
	// Place, if set, must be present.
	Place
	Equals, Contains string
}

// A WaitPlace is where a wait is stated.
type WaitPlace struct {
	Place
	// Unit is what a bare number counts. With 0, the form of the value decides
	// between seconds, a duration, a date and a time since 1970.
	Unit time.Duration
}

func (api *API) refine(a *answer, signal *Signal) {
	signal.Dialect, signal.Scope = api.Name, cmp.Or(api.Scope, signal.Scope)
	switch {
	case slices.ContainsFunc(api.Permanent, a.matches):
		signal.stop("declared permanent", signal.Scope)
	case slices.ContainsFunc(api.Throttles, a.matches):
		signal.throttle("declared throttle")
		if a.status < http.StatusMultipleChoices {
			signal.Hint, _ = a.fieldWait()
		}
	}
	if signal.Kind != Throttled {
		return
	}
	for _, place := range api.Waits {
		if hint := a.declaredHint(place); hint.Source != NoHint {
			signal.Hint = hint
			return
		}
	}
}

// readsBodyOf reports whether a response with this status may be a refusal.
func (api *API) readsBodyOf(status int) bool {
	applies := func(m Match) bool { return m.appliesTo(status) }
	return api != nil && (slices.ContainsFunc(api.Throttles, applies) || slices.ContainsFunc(api.Permanent, applies))
}

func (m Match) appliesTo(status int) bool {
	return slices.Contains(m.Statuses, status) || len(m.Statuses) == 0 && status >= http.StatusBadRequest
}

func (a *answer) matches(m Match) bool {
	if !m.appliesTo(a.status) && (a.inner.status == 0 || !m.appliesTo(http.StatusOK)) {
		return false
	}
	value, found := a.valueAt(m.Place)
	return found && (m.Equals == "" || value == m.Equals) && strings.Contains(value, m.Contains)
}

func (a *answer) valueAt(place Place) (value string, found bool) {
	switch {
	case place.Header != "":
		return a.lookup(place.Header)
	case place.JSON != "":
		result := a.json.query(place.JSON)
		return result.String(), result.Exists() && result.Raw != "null"
	}
	return a.body, true
}

func (a *answer) declaredHint(place WaitPlace) Hint {
	name := cmp.Or(place.Header, place.JSON)
	value, _ := a.valueAt(place.Place)
	if place.Unit == 0 {
		return a.anyFormHint(WaitField, name, value)
	}
	return numberHint(name, value, place.Unit)
}
