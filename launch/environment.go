package launch

import (
	"fmt"
	"net"
	"os"
	"strings"
)

// URLVariable holds the address of the reverse proxy.
const URLVariable = "RETRYLINT_URL"

// A Variable is one entry of an environment.
type Variable struct{ Name, Value string }

// Export returns the line that sets the variable in a POSIX shell.
func (v Variable) Export() string {
	return "export " + v.Name + "='" + strings.ReplaceAll(v.Value, "'", `'\''`) + "'"
}

// Environment returns the variables that send each runtime's traffic to the
// proxy at a host:port address, and make it accept the proxy's certificate.
func Environment(address string, trust *Trust) []Variable {
	var env []Variable
	// The proxy itself honours the user's NO_PROXY when it forwards.
	for _, v := range []Variable{{"HTTP_PROXY", "http://" + address}, {"HTTPS_PROXY", "http://" + address}, {"ALL_PROXY", "http://" + address}, {"NO_PROXY", ""}} {
		env = append(env, v, Variable{strings.ToLower(v.Name), v.Value})
	}
	for _, name := range bundleVariables {
		env = append(env, Variable{name, trust.bundle()})
	}
	return append(env,
		Variable{nodeVariable, trust.nodeExtras()},
		Variable{"NODE_USE_ENV_PROXY", "1"},
		Variable{"JAVA_TOOL_OPTIONS", javaOptions(address, trust)})
}

// javaOptions come after the user's own, since the last of a name wins.
func javaOptions(address string, trust *Trust) string {
	host, port, _ := net.SplitHostPort(address)
	return strings.TrimSpace(fmt.Sprintf(
		`%[1]s -Dhttp.proxyHost=%[2]s -Dhttp.proxyPort=%[3]s -Dhttps.proxyHost=%[2]s -Dhttps.proxyPort=%[3]s -Dhttp.nonProxyHosts= `+
			`-Djavax.net.ssl.trustStore="%[4]s" -Djavax.net.ssl.trustStoreType=PKCS12`,
		os.Getenv("JAVA_TOOL_OPTIONS"), host, port, trust.javaStore()))
}
