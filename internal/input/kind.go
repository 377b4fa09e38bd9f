package input

import (
	"bytes"
	"errors"
	"regexp"
	"sync"
)

type kind struct {
	pattern *regexp.Regexp
	problem string
}

// otherKinds are the files that people mistake for a capture. Each pattern is
// for the file's first bytes.
var otherKinds = sync.OnceValue(func() []kind {
	return []kind{
		{regexp.MustCompile(`\A\s*\z`), "it is empty"},
		{regexp.MustCompile(`\A(tcpdump: |listening on |reading from file |\s*(\d{4}-\d\d-\d\d )?[\d:]+\.\d+ .*\b(IP6?|ARP)\b)`),
			"this is tcpdump's text output, not its packets; add -w - (as in: tcpdump -U -w - | retrylint analyze -)"},
		{regexp.MustCompile(`\A\s*1\s+0\.0+\s`), "this is tshark's text output, not its packets; add -w -"},
		{regexp.MustCompile(`(?i)\A\W{0,4}\s*<(!doctype html|html|head|body)`), "this is an HTML page, not a capture; the download may have needed a sign-in"},
		{regexp.MustCompile(`\A\W{0,4}\s*\{\s*"constants"\s*:`), "this is a Chrome netlog; save a HAR from the Network panel of the developer tools instead"},
		{regexp.MustCompile(`(?m)\A(#.*\n)*(CLIENT|SERVER|EXPORTER)_[A-Z_0]+ [[:xdigit:]]{64}`), "this is a TLS key log; pass it with --keylog, beside the capture"},
		{regexp.MustCompile(`\A(BZh|.7zXZ|\(./.|7z)`), "it is compressed with something other than gzip; decompress it first"},
		{regexp.MustCompile(`\Aversion https://git-lfs`), "this is a Git LFS pointer; run git lfs pull"},
	}
})

// wrongKind names what a file is when it is clearly no HAR.
func wrongKind(start []byte) error {
	if bytes.Contains(start, []byte(`"log"`)) {
		return nil
	}
	for _, k := range otherKinds() {
		if k.pattern.Match(start) {
			return errors.New(k.problem)
		}
	}
	return nil
}
