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

func withVariables(env []string, variables []Variable) []string {
	for _, variable := range variables {
		env = append(env, variable.Name+"="+variable.Value)
	}
	return env
}

// proxyVariables name the proxy at a host:port address to each runtime.
func proxyVariables(address, noProxy string, trust trust) []Variable {
	var env []Variable
	for _, v := range []Variable{{"HTTP_PROXY", "http://" + address}, {"HTTPS_PROXY", "http://" + address}, {"ALL_PROXY", "http://" + address}, {"NO_PROXY", noProxy}} {
		env = append(env, v, Variable{strings.ToLower(v.Name), v.Value})
	}
	// Java's options come after the user's own, since the last of a name wins.
	// It sends us even what NO_PROXY lists, and the proxy passes that on.
	host, port, _ := net.SplitHostPort(address)
	java := fmt.Sprintf(`-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s -Dhttp.nonProxyHosts= `+
		`-Djavax.net.ssl.trustStore="%[3]s" -Djavax.net.ssl.trustStoreType=PKCS12`, host, port, trust.javaStore())
	return append(env, Variable{"NODE_USE_ENV_PROXY", "1"}, extended("JAVA_TOOL_OPTIONS", " ", java))
}

// extended adds an item to the end of a list that the user may have set.
func extended(name, separator, item string) Variable {
	if own := os.Getenv(name); own != "" {
		item = own + separator + item
	}
	return Variable{name, item}
}
