package launch

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	pkcs12 "software.sslmate.com/src/go-pkcs12"
)

// bundleVariables replace a runtime's roots with those of one PEM file.
var bundleVariables = []string{
	"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE",
	"GIT_SSL_CAINFO", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "DENO_CERT",
}

// nodeVariable adds to Node's roots, so its file stays small and quick to load.
const nodeVariable = "NODE_EXTRA_CA_CERTS"

const certificateType = "CERTIFICATE"

var systemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", // Debian, Alpine, Arch
	"/etc/pki/tls/certs/ca-bundle.crt",   // Fedora, RHEL
	"/etc/ssl/ca-bundle.pem",             // SUSE
	"/etc/ssl/cert.pem",                  // macOS, the BSDs
}

// Trust is a temporary folder of files that make runtimes accept the proxy's
// certificate beside those that they accept already. It holds no key.
type Trust struct{ dir string }

// NewTrust writes the files for a certificate authority.
func NewTrust(authority *x509.Certificate) (*Trust, error) {
	dir, err := os.MkdirTemp("", "retrylint-")
	if err != nil {
		return nil, fmt.Errorf("cannot write the proxy's certificate: %w", err)
	}
	trust := &Trust{dir}
	ours := &pem.Block{Type: certificateType, Bytes: authority.Raw}
	roots := append(currentRoots(), ours)
	err = errors.Join(
		writeCertificates(trust.Certificate(), ours),
		writeCertificates(trust.bundle(), roots...),
		writeCertificates(trust.nodeExtras(), append(readCertificates(os.Getenv(nodeVariable)), ours)...),
		writeJavaStore(trust.javaStore(), roots))
	if err != nil {
		trust.Remove()
		return nil, fmt.Errorf("cannot write the proxy's certificate: %w", err)
	}
	return trust, nil
}

// Certificate is the path of the authority's certificate alone.
func (t *Trust) Certificate() string { return filepath.Join(t.dir, "retrylint-ca.pem") }

func (t *Trust) bundle() string     { return filepath.Join(t.dir, "bundle.pem") }
func (t *Trust) nodeExtras() string { return filepath.Join(t.dir, "node.pem") }
func (t *Trust) javaStore() string  { return filepath.Join(t.dir, "java.p12") }

// Remove deletes the files.
func (t *Trust) Remove() { _ = os.RemoveAll(t.dir) }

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
	for _, name := range bundleVariables {
		if path := os.Getenv(name); !seen[path] {
			seen[path] = true
			roots = append(roots, readCertificates(path)...)
		}
	}
	return roots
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
