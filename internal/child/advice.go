package child

import (
	"path/filepath"
	"slices"
	"strings"
)

// A runtime is what to change in one kind of program when the variables of
// Environment were not enough.
type runtime struct {
	commands           []string
	bypass, distrusted string
}

var runtimes = []runtime{
	{
		commands:   []string{"node", "npm", "npx", "yarn", "pnpm", "tsx"},
		bypass:     "Node: fetch reads the proxy variables only from Node 22.21 and 24, and a custom agent or dispatcher never does.",
		distrusted: "Node: a ca option replaces NODE_EXTRA_CA_CERTS; leave it out, or add that file to it.",
	},
	{
		commands:   []string{"python", "pytest", "uv", "poetry"},
		bypass:     "Python: set trust_env=True in requests, httpx and aiohttp; bare urllib3 needs a ProxyManager.",
		distrusted: "Python: verify=PATH, certifi.where() and Stripe's ca_bundle_path replace the bundle; pass the file in SSL_CERT_FILE.",
	},
	{
		commands:   []string{"go"},
		bypass:     "Go: localhost is never proxied, and a hand-built Transport needs Proxy: http.ProxyFromEnvironment.",
		distrusted: "Go: RootCAs replaces SSL_CERT_FILE, which macOS and Windows never read.",
	},
	{
		commands:   []string{"java", "mvn", "mvnw", "gradle", "gradlew"},
		bypass:     "Java: Apache HttpClient needs useSystemProperties(), and Reactor Netty proxyWithSystemProperties().",
		distrusted: "Java: an SSLContext with its own trust store, or -Djavax.net.ssl.trustStore on the command line, replaces ours.",
	},
	{
		commands:   []string{"dotnet"},
		bypass:     ".NET: leave UseProxy on; .NET Framework reads only the system's proxy settings.",
		distrusted: ".NET: SSL_CERT_FILE is read only on Linux.",
	},
	{
		commands:   []string{"curl"},
		bypass:     "curl: leave out --noproxy and --proxy, in .curlrc too.",
		distrusted: "curl: --cacert and --pinnedpubkey replace CURL_CA_BUNDLE, which Windows builds never read.",
	},
}

const useTarget = "Or add --target https://YOUR.API and use $" + URLVariable + " as the client's base URL."

// BypassAdvice says what to change in a program that did not use the proxy.
func BypassAdvice(args []string) []string {
	return advise(args, func(r runtime) string { return r.bypass })
}

// CertificateAdvice says what to change in a program that rejected the
// proxy's certificate.
func CertificateAdvice(args []string) []string {
	return advise(args, func(r runtime) string { return r.distrusted })
}

// advise speaks of the command's runtime, or of all where its name does not tell.
func advise(args []string, topic func(runtime) string) []string {
	var program string
	if len(args) > 0 {
		program = strings.TrimRight(strings.TrimSuffix(strings.ToLower(filepath.Base(args[0])), ".exe"), "0123456789.")
	}
	var advice []string
	for _, r := range runtimes {
		if slices.Contains(r.commands, program) {
			return []string{topic(r), useTarget}
		}
		advice = append(advice, topic(r))
	}
	return append(advice, useTarget)
}
