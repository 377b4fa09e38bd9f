package trial

import (
	"fmt"
	"strings"

	"retrylint/launch"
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
	case o.Result.Summary.Exchanges > 0:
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

// Notices are what the user should know of the session beside its findings.
func (o *Outcome) Notices() []string {
	var notices []string
	for _, failure := range o.Account.Unreachable[:min(len(o.Account.Unreachable), maxNamedHosts)] {
		notices = append(notices, "Could not forward to "+failure+".")
	}
	if silent := o.Account.Silent; len(silent) > 0 && o.Result.Summary.Exchanges > 0 {
		notices = append(notices, "A client connected to "+listHosts(silent)+" but sent no request; it may have rejected the proxy's certificate.")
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
		return []string{fmt.Sprintf("The command was stopped after %.0f quiet seconds; --thorough sits out the whole wait.", QuietSpell.Seconds())}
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
