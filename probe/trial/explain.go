package trial

import (
	"fmt"
	"slices"
	"strings"

	"retrylint/launch"
	"retrylint/proxy"
	"retrylint/timeline"
)

// maxNamedHosts keeps a sentence that lists hosts readable.
const maxNamedHosts = 5

// Blind says why the client's traffic could not be checked, and what to change.
// The reason is "" if the proxy saw it.
func (o *Outcome) Blind() (reason string, advice []string) {
	account := o.Account
	switch {
	case len(account.Distrusting) > 0:
		return "The client rejected the proxy's certificate for " + listHosts(account.Distrusting) + ".",
			append(launch.CertificateAdvice(o.Args), "To leave a host alone, name only the others with --host.")
	case len(o.Unreadable) > 0:
		return "The connections of " + listHosts(o.Unreadable) + " were refused, since it hides its memory and so where they lead.",
			[]string{"With --intercept hooks it runs untouched, and is seen only if it honours the proxy variables."}
	case o.Result.Summary.Exchanges > 0 || len(account.Held) > 0:
		return "", nil
	case len(account.Silent) > 0:
		return "The client connected to " + listHosts(account.Silent) + " but sent no request, so it probably rejected the proxy's certificate.",
			launch.CertificateAdvice(o.Args)
	case len(account.OutOfScope) > 0:
		return "No request went to a host in scope.",
			[]string{"The client called " + listHosts(account.OutOfScope) + "; name the API with --host, which also overrides NO_PROXY."}
	case o.Interception.Method == timeline.Seccomp:
		return "No request came through the proxy.", []string{
			"If the API is on loopback, name it with --host, as in --host localhost:8080. " +
				"A daemon or container that sends requests for the command is out of reach: start it under retrylint, or give it retrylint proxy.",
		}
	}
	return "No request came through the proxy.",
		append([]string{"If the client sent requests, it ignored the proxy variables."}, launch.BypassAdvice(o.Args, o.Interception.Method)...)
}

// ExplainHeld says what held requests left untested, and how to get past them. The
// reason is "" if there were none. forwarded says that a control sent its writes.
func ExplainHeld(held []proxy.Held, forwarded bool) (reason string, advice []string) {
	var writes, others []string
	for _, h := range held {
		if h.Write && !slices.Contains(writes, h.Endpoint) {
			writes = append(writes, h.Endpoint)
		} else if !h.Write && !slices.Contains(others, h.Endpoint) {
			others = append(others, h.Endpoint)
		}
	}
	switch {
	case len(writes) > 0 && forwarded:
		reason = "A write that the control did not send was held: " + listHosts(writes) + ". "
		advice = append(advice, "Only the same request is replayed. If a field changes from run to run, name it under volatile "+
			"in the settings, or add --fake-writes to make up a success.")
	case len(writes) > 0:
		reason = "A write was held, and the command stopped there: " + listHosts(writes) + ". "
		advice = append(advice, "To test past a write, add --forward-writes (it reaches the API once), --fake-writes (the program is told "+
			"that it succeeded, and may act on that) or --offline (the same, and reads are made up too).")
	}
	if len(others) > 0 {
		reason += "A request was held, since no answer to it can be made up: " + listHosts(others) + ". "
		advice = append(advice, "Files and pages need real answers. Let the proxy reach the server, or make a recording with "+
			"--record FILE and give it to --replay.")
	}
	if reason != "" {
		reason += "What lay beyond was not tested."
	}
	return reason, advice
}

// Notices are what the user should know of the session beside its findings.
func (o *Outcome) Notices() []string {
	var notices []string
	for _, failure := range o.Account.Unreachable[:min(len(o.Account.Unreachable), maxNamedHosts)] {
		notices = append(notices, "Could not forward to "+failure+".")
	}
	if silent := o.Account.Silent; len(silent) > 0 && o.Result.Summary.Exchanges > 0 {
		notices = append(notices, "A client connected to "+listHosts(silent)+" but sent no request; it may have rejected the proxy's certificate.")
	}
	if lacking := o.History.Lacking; len(lacking) > 0 {
		notices = append(notices, "Some requests met no fault, since the real API never sends this one: "+strings.Join(lacking, ", ")+".")
	}
	if len(o.Account.NotReplayed) > 0 {
		notices = append(notices, "Some requests to "+listHosts(o.Account.NotReplayed)+" have no answer in the --replay file, and got a minimal success.")
	}
	return notices
}

// Ending says how the command ended, or is empty if it simply succeeded.
func (o *Outcome) Ending() []string {
	switch {
	case o.Stop == Quiet:
		return []string{fmt.Sprintf("The command was stopped after %.0f quiet seconds, so it might still have come back early; --thorough sits out the whole wait.", QuietSpell.Seconds())}
	case o.Stop == TimedOut:
		return []string{"The command was stopped at --timeout."}
	case o.Failure != "":
		return []string{"The command failed: " + o.Failure + "."}
	}
	return nil
}

func listHosts(hosts []string) string {
	if extra := len(hosts) - maxNamedHosts; extra > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(hosts[:maxNamedHosts], ", "), extra)
	}
	return strings.Join(hosts, ", ")
}
