package attempt

import (
	"math/bits"
	"net/url"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// digestOf hashes a string, and gives 0 for none.
func digestOf(s string) uint64 {
	if s == "" {
		return 0
	}
	return xxhash.Sum64String(s)
}

// Mix combines two digests; their order matters.
func Mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd6e8feb86659fd93)
	return high ^ low
}

func resourceOf(host, path string) uint64 {
	return Mix(digestOf(host), digestOf(unescaped(strings.TrimPrefix(path, "/"))))
}

// unescaped makes a@b and a%40b alike, since clients differ in what they escape.
func unescaped(s string) string {
	if strings.Contains(s, "%") {
		if plain, err := url.PathUnescape(s); err == nil {
			return plain
		}
	}
	return s
}
