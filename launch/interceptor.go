package launch

import (
	"crypto/x509"
	"fmt"
	"os"
	"os/exec"

	"retrylint/launch/hooks"
	"retrylint/timeline"
)

// Auto is the method that stands for the best one that works here.
const Auto timeline.InterceptMethod = ""

// A Proxy is where an Interceptor leads traffic.
type Proxy interface {
	// Address is the host and port for the proxy variables.
	Address() string
	Certificate() *x509.Certificate
	// NoProxy is the list of hosts that a client may reach by itself. Unless its
	// connections are redirected, nothing can stop it there.
	NoProxy(redirected bool) string
	// Divert returns the port of 127.0.0.1 that takes a TCP connection to a host,
	// or 0 if the client is to make it as it is.
	Divert(host string, port uint16) (uint16, error)
	// Admit reports whether traffic that cannot be diverted may pass.
	Admit(network, host string, port uint16) bool
}

// Options say how to intercept.
type Options struct {
	// Method is Auto, timeline.Hooks or timeline.Variables.
	Method timeline.InterceptMethod
	// Offline has names answered locally.
	Offline bool
}

// An Interceptor leads one command's traffic to a proxy. Give it the proxy with
// Attach, then put it in a Command, and Close it once that has been stopped.
type Interceptor struct {
	options Options
	// dir holds the certificates and the hooks, but no key.
	dir    string
	trust  trust
	router router
	// hooks is nil under the variables alone.
	hooks *hooks.Hooks

	method   timeline.InterceptMethod
	fallback string
}

// NewInterceptor makes the temporary folder.
func NewInterceptor(options Options) (*Interceptor, error) {
	dir, err := os.MkdirTemp("", "retrylint-")
	if err != nil {
		return nil, fmt.Errorf("cannot write the proxy's certificate: %w", err)
	}
	// A child that runs as another user needs the files too.
	_ = os.Chmod(dir, 0o755)
	i := &Interceptor{options: options, dir: dir, trust: trust{dir}, method: timeline.Variables}
	if options.Method != timeline.Variables {
		if i.hooks, err = hooks.Install(dir); err != nil {
			i.Close()
			return nil, fmt.Errorf("cannot write the hooks for Python and Node: %w", err)
		}
	}
	return i, nil
}

// Attach writes the files that make clients trust the proxy.
func (i *Interceptor) Attach(proxy Proxy) error {
	if err := i.trust.write(proxy.Certificate()); err != nil {
		return fmt.Errorf("cannot write the proxy's certificate: %w", err)
	}
	return i.router.open(proxy, i.options.Offline)
}

// Certificate is the path of the proxy's certificate.
func (i *Interceptor) Certificate() string { return i.trust.certificate() }

// Environment returns the variables that send each runtime's traffic to the
// proxy, and make it accept the proxy's certificate.
func (i *Interceptor) Environment() []Variable {
	proxy := i.router.proxy
	return append(proxyVariables(proxy.Address(), proxy.NoProxy(i.method == timeline.Seccomp), i.trust), i.trust.variables()...)
}

// CallSite returns the code that a hook saw sending a request, or nil.
func (i *Interceptor) CallSite(request timeline.Sending) *timeline.CodeLocation {
	if i.hooks == nil {
		return nil
	}
	return i.hooks.CallSite(request)
}

// Rejected reports whether a hook saw the certificate of a name fail its check.
func (i *Interceptor) Rejected(name string) bool { return i.hooks != nil && i.hooks.Rejected(name) }

// Method returns the method in force and, if that was a second choice, why.
func (i *Interceptor) Method() (method timeline.InterceptMethod, fallback string) {
	return i.method, i.fallback
}

// Unreadable returns the programs whose connections failed because seccomp
// could not see where they were going.
func (i *Interceptor) Unreadable() []string { return i.router.unreadablePrograms() }

// Close removes the files.
func (i *Interceptor) Close() {
	i.router.close()
	if i.hooks != nil {
		i.hooks.Close()
	}
	_ = os.RemoveAll(i.dir)
}

func (i *Interceptor) wantsSeccomp() bool { return i != nil && i.options.Method == Auto }

// prepare settles the method, given why seccomp cannot be used if it cannot,
// and completes the command's environment. It does nothing on nil.
func (i *Interceptor) prepare(cmd *exec.Cmd, noSeccomp error) error {
	switch {
	case i == nil:
		return nil
	case !i.wantsSeccomp():
		i.method = i.options.Method
	case noSeccomp == nil:
		i.method = timeline.Seccomp
	default:
		i.method, i.fallback = timeline.Hooks, noSeccomp.Error()
	}
	if i.method == timeline.Hooks {
		if err := i.hooks.Redirect(&i.router); err != nil {
			return err
		}
	}
	cmd.Env = withVariables(cmd.Env, i.Environment())
	if i.hooks != nil {
		cmd.Env = append(cmd.Env, i.hooks.Environment(cmd.Args)...)
	}
	return nil
}
