package timeline

import "testing"

func TestAuthorityParts(t *testing.T) {
	for in, want := range map[string][3]string{
		"a.test":                {"", "a.test", ""},
		"a.test:8080/u/me@b":    {"", "a.test:8080", "/u/me@b"},
		"[::1]/u/me@b":          {"", "[::1]", "/u/me@b"},
		"me:p@ss@a.test?to=c@d": {"me:p@ss", "a.test", "?to=c@d"},
		"me:pa/ss@a.test/c@d":   {"me:pa/ss", "a.test", "/c@d"},
		"me:/pass@a.test":       {"me:/pass", "a.test", ""},
	} {
		authority, rest := CutAuthority(in)
		userInfo, host := SplitUserInfo(authority)
		if got := [3]string{userInfo, host, rest}; got != want {
			t.Errorf("%s: got %q, want %q", in, got, want)
		}
	}
}
