package scope

import (
	"strings"
	"testing"
)

func TestNoProxyIsReadAsClientsReadIt(t *testing.T) {
	s := New(nil, []string{"*", "named.corp.test"}, " LOCALHOST,.corp.test *.wild.test,,plain.test:8080,10.0.0.0/8,::1,secure.test:443")
	for host, watched := range map[string]bool{
		"localhost:3000": false, "corp.test": false, "a.b.corp.test": false, "a.wild.test": false, "plain.test:8080": false,
		"10.1.2.3:80": false, "[::1]:9": false, "secure.test": false,
		"named.corp.test": true, "notcorp.test": true, "plain.test": true, "11.0.0.1": true, "127.0.0.1": true,
	} {
		if s.Watches(host) != watched {
			t.Errorf("%s: watched is %v", host, !watched)
		}
	}
}

func TestTheCommandsNoProxyHidesNoNamedHost(t *testing.T) {
	for _, c := range []struct {
		hosts, noProxy string
		loopbackOnly   bool
		want           string
	}{
		{"", "localhost,corp.test,*", false, "localhost,corp.test,*"},
		{"", "localhost,corp.test,127.0.0.0/8,*", true, "localhost,127.0.0.0/8"},
		{"api.corp.test", "localhost,corp.test,*", false, "localhost"},
		{"localhost:8080", "localhost:9000,localhost", false, "localhost:9000"},
		{"*.test", "api.corp.test", false, ""},
	} {
		if got := New(nil, strings.Fields(c.hosts), c.noProxy).NoProxy(c.loopbackOnly); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestWhatNamesALoopbackPort(t *testing.T) {
	for glob, want := range map[string]bool{
		"localhost:8080": true, "127.0.0.1": true, "[::1]:8080": true, "http://localhost:8080/": true, "*:8080": true, "api.test:8080": true,
		"localhost:9000": false, "*": false, "api.test": false, "*.test": false,
	} {
		if New(nil, []string{glob}, "").NamesLoopback("127.0.0.1", 8080) != want {
			t.Errorf("%s: got %v", glob, !want)
		}
	}
}

func FuzzNoProxy(f *testing.F) {
	f.Add("localhost,.corp.test:80,10.0.0.0/8,[::1]", "a.corp.test")
	f.Fuzz(func(t *testing.T, list, host string) {
		s := New(nil, nil, list)
		if New(nil, nil, s.NoProxy(false)).Exempts(host) != s.Exempts(host) {
			t.Errorf("the command's list %q differs from the user's", s.NoProxy(false))
		}
	})
}
