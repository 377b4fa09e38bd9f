package launch

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"retrylint/timeline"
)

// A runtime is what to change in one kind of program when the variables of
// Environment were not enough.
type runtime struct {
	// names are those of its commands, and the extensions of its scripts.
	names              []string
	bypass, distrusted string
	// unhooked is why the hooks may have missed it, if it has any.
	unhooked string
}

var runtimes = []runtime{
	{
		names:      []string{"node", "npm", "npx", "yarn", "pnpm", "tsx", ".js", ".mjs", ".cjs", ".ts"},
		bypass:     "Node: fetch reads the proxy variables only from Node 22.21 and 24, and a custom agent or dispatcher, as in the AWS and Stripe SDKs, never does.",
		unhooked:   "Node: a script or task runner that sets NODE_OPTIONS must keep the value that it finds.",
		distrusted: "Node: a ca option replaces NODE_EXTRA_CA_CERTS; leave it out, or add that file to it.",
	},
	{
		names:      []string{"python", "pytest", "uv", "poetry", ".py"},
		bypass:     "Python: set trust_env=True in requests, httpx and aiohttp; bare urllib3 needs a ProxyManager, and httplib2 needs PySocks.",
		unhooked:   "Python: -I, -E and -S skip the hooks, and a script or tox that sets PYTHONPATH must keep the value that it finds.",
		distrusted: "Python: verify=PATH, certifi.where() and Stripe's ca_bundle_path replace the bundle; pass the file in SSL_CERT_FILE.",
	},
	{
		names:      []string{"go"},
		bypass:     "Go: localhost is never proxied, and a hand-built Transport needs Proxy: http.ProxyFromEnvironment.",
		distrusted: "Go: RootCAs replaces SSL_CERT_FILE, which macOS and Windows read only from Go 1.27.",
	},
	{
		names:      []string{"java", "mvn", "mvnw", "gradle", "gradlew"},
		bypass:     "Java: Apache HttpClient needs useSystemProperties(), and Reactor Netty proxyWithSystemProperties().",
		distrusted: "Java: an SSLContext with its own trust store, or -Djavax.net.ssl.trustStore on the command line, replaces ours.",
	},
	{
		names:      []string{"dotnet"},
		bypass:     ".NET: leave UseProxy on; .NET Framework reads only the system's proxy settings.",
		distrusted: ".NET: SSL_CERT_FILE is read only on Linux.",
	},
	{
		names:      []string{"php", "composer", ".php"},
		bypass:     "PHP: curl and Guzzle read the proxy variables, but streams such as file_get_contents need a proxy in their context.",
		distrusted: "PHP: CURLOPT_CAINFO, Guzzle's verify and a context's cafile replace curl.cainfo and openssl.cafile; pass the file in SSL_CERT_FILE.",
	},
	{
		names:      []string{"curl"},
		bypass:     "curl: leave out --noproxy and --proxy, in .curlrc too.",
		distrusted: "curl: --cacert and --pinnedpubkey replace CURL_CA_BUNDLE, which Windows builds never read.",
	},
}

const useTarget = "Or add --target https://YOUR.API and use $" + URLVariable + " as the client's base URL."

// BypassAdvice says what to change in a program that did not use the proxy.
func BypassAdvice(args []string, method timeline.InterceptMethod) []string {
	return advise(args, func(r runtime) string {
		if method == timeline.Hooks {
			return cmp.Or(r.unhooked, r.bypass)
		}
		return r.bypass
	})
}

// CertificateAdvice says what to change in a program that rejected the
// proxy's certificate.
func CertificateAdvice(args []string) []string {
	return advise(args, func(r runtime) string { return r.distrusted })
}

// advise speaks of the runtimes that the command line names, even inside
// "sh -c", or of all if it names none.
func advise(args []string, topic func(runtime) string) []string {
	words := strings.Fields(strings.ToLower(strings.Join(args, " ")))
	var named, all []string
	for _, r := range runtimes {
		all = append(all, topic(r))
		if slices.ContainsFunc(words, r.isNamedBy) {
			named = append(named, topic(r))
		}
	}
	if named == nil {
		named = all
	}
	return append(named, useTarget)
}

func (r runtime) isNamedBy(word string) bool {
	program := strings.TrimRight(strings.TrimSuffix(filepath.Base(word), ".exe"), "0123456789.")
	return slices.Contains(r.names, program) || slices.Contains(r.names, filepath.Ext(word))
}
