package launch

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	pkcs12 "software.sslmate.com/src/go-pkcs12"
)

// bundleVariables replace a runtime's roots with those of one PEM file.
var bundleVariables = []string{
	"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE",
	"GIT_SSL_CAINFO", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "DENO_CERT", "HTTPLIB2_CA_CERTS",
	"npm_config_cafile", "NPM_CONFIG_CAFILE", "PIP_CERT", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE", "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
}

// nodeVariable adds to Node's roots, so its file stays small and quick to load.
const nodeVariable = "NODE_EXTRA_CA_CERTS"

const wgetVariable, phpVariable = "SYSTEM_WGETRC", "PHP_INI_SCAN_DIR"

const certificateType = "CERTIFICATE"

var systemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", // Debian, Alpine, Arch
	"/etc/pki/tls/certs/ca-bundle.crt",   // Fedora, RHEL
	"/etc/ssl/ca-bundle.pem",             // SUSE
	"/etc/ssl/cert.pem",                  // macOS, the BSDs
}

// trust is a folder of files that make runtimes accept the proxy's certificate
// beside those that they accept already.
type trust struct{ dir string }

func (t trust) certificate() string { return filepath.Join(t.dir, "retrylint-ca.pem") }
func (t trust) bundle() string      { return filepath.Join(t.dir, "bundle.pem") }
func (t trust) nodeExtras() string  { return filepath.Join(t.dir, "node.pem") }
func (t trust) javaStore() string   { return filepath.Join(t.dir, "java.p12") }
func (t trust) wgetrc() string      { return filepath.Join(t.dir, "wgetrc") }

func (t trust) write(authority *x509.Certificate) error {
	ours := &pem.Block{Type: certificateType, Bytes: authority.Raw}
	roots := append(currentRoots(), ours)
	// Ours stands in for the system's file, which may hold a password.
	wgetrc, _ := os.ReadFile(cmp.Or(os.Getenv(wgetVariable), "/etc/wgetrc"))
	return errors.Join(
		writeCertificates(t.certificate(), ours),
		writeCertificates(t.bundle(), roots...),
		writeCertificates(t.nodeExtras(), append(readCertificates(os.Getenv(nodeVariable)), ours)...),
		writeJavaStore(t.javaStore(), roots),
		os.WriteFile(t.wgetrc(), fmt.Appendf(wgetrc, "\nca_certificate = %s\n", t.bundle()), 0o600),
		os.WriteFile(filepath.Join(t.dir, "php.ini"), fmt.Appendf(nil, "curl.cainfo='%[1]s'\nopenssl.cafile='%[1]s'\n", t.bundle()), 0o644))
}

func (t trust) variables() []Variable {
	var env []Variable
	for _, name := range bundleVariables {
		env = append(env, Variable{name, t.bundle()})
	}
	return append(env,
		Variable{nodeVariable, t.nodeExtras()},
		Variable{wgetVariable, t.wgetrc()},
		// An empty entry in this list stands for PHP's own folder.
		Variable{phpVariable, os.Getenv(phpVariable) + string(os.PathListSeparator) + t.dir},
		// From Go 1.27, this has SSL_CERT_FILE read on macOS and Windows.
		extended("GODEBUG", ",", "x509sslcertoverrideplatform=1"))
}

// currentRoots joins the system's bundle and those that the user has named,
// which tunnelled hosts still need.
func currentRoots() []*pem.Block {
	var roots []*pem.Block
	seen := map[string]bool{}
	for _, path := range systemBundles {
		if roots = readCertificates(path); roots != nil {
			seen[path] = true
			break
		}
	}
	named := npmBundles()
	for _, name := range bundleVariables {
		named = append(named, os.Getenv(name))
	}
	for _, path := range named {
		if !seen[path] {
			seen[path] = true
			roots = append(roots, readCertificates(path)...)
		}
	}
	return roots
}

// npmBundles returns each cafile of npm's settings, which our variable overrides.
func npmBundles() (paths []string) {
	home, _ := os.UserHomeDir()
	for _, dir := range []string{".", home} {
		if settings, err := os.ReadFile(filepath.Join(dir, ".npmrc")); err == nil {
			for _, match := range regexp.MustCompile(`(?m)^\s*cafile\s*=\s*"?([^"\r\n]*[^"\s])`).FindAllSubmatch(settings, -1) {
				paths = append(paths, string(match[1]))
			}
		}
	}
	return paths
}

// readCertificates leaves out the rest of a PEM file, which may hold a private key.
func readCertificates(path string) []*pem.Block {
	text, _ := os.ReadFile(path)
	var blocks []*pem.Block
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == certificateType {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func writeCertificates(path string, blocks ...*pem.Block) error {
	var text []byte
	for _, block := range blocks {
		text = append(text, pem.EncodeToMemory(block)...)
	}
	return os.WriteFile(path, text, 0o644)
}

func writeJavaStore(path string, blocks []*pem.Block) error {
	var entries []pkcs12.TrustStoreEntry
	for i, block := range blocks {
		// The encoder reads only Raw, and parsing every root would slow the start.
		entries = append(entries, pkcs12.TrustStoreEntry{Cert: &x509.Certificate{Raw: block.Bytes}, FriendlyName: strconv.Itoa(i)})
	}
	store, err := pkcs12.Passwordless.EncodeTrustStoreEntries(entries, "")
	if err != nil {
		return err
	}
	return os.WriteFile(path, store, 0o644)
}
