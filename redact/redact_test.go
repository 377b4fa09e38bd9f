package redact

import (
	"math/rand/v2"
	"strings"
	"testing"

	"retrylint/timeline"
)

func TestURLHidesSecrets(t *testing.T) {
	for in, want := range map[string]string{
		"https://me:p@ss@api.test/a":                            "https://api.test/a",
		"https://me:pa/ss@api.test/a":                           "https://api.test/a",
		"//me:pass@api.test":                                    "//api.test",
		"/a?page=2&api_key=abc&Access-Token=d;e#f":              "/a?page=2&api_key=REDACTED&Access-Token=REDACTED",
		"/a?auth%5Bpassword%5D=abc&X-Amz-Signature=1":           "/a?auth%5Bpassword%5D=REDACTED&X-Amz-Signature=REDACTED",
		"/back?code=abc#id_token=abc":                           "/back?code=REDACTED",
		"/back#access_token=abc&expires=1":                      "/back#access_token=REDACTED&expires=1",
		"/a?Code=abc&secret_id=abc&password_confirmation=abc":   "/a?Code=REDACTED&secret_id=REDACTED&password_confirmation=REDACTED",
		"/cart;jsessionid=abc/items":                            "/cart;jsessionid=REDACTED/items",
		"/a?x=sk-proj-plainwords":                               "/a?x=REDACTED",
		"/a?ghp_aaaaaaaaaaaaaaaa":                               "/a?REDACTED",
		"/a?x=eyJhbGciOiJub25lIn0.e30.":                         "/a?x=REDACTED",
		"/a?x=q7Zp%2Fk2LmW9%2BxT4vB%2Fn8RcY1%3D":                "/a?x=REDACTED%3D",
		"/v3/9aa3d95b3bc440fa88ea12eaa4456161":                  "/v3/REDACTED",
		"/bot12345:abc/sendMessage":                             "/botREDACTED/sendMessage",
		"/bot12345%3Aabc/sendMessage":                           "/botREDACTED/sendMessage",
		"/services/T01/B02/abc":                                 "/services/T01/B02/REDACTED",
		"/api/webhooks/123456789012345678/abc/messages":         "/api/webhooks/123456789012345678/REDACTED/messages",
		"/hooks/catch/123/abc/":                                 "/hooks/catch/123/REDACTED/",
		"/trigger/door/with/key/abc":                            "/trigger/door/with/key/REDACTED",
		"/webhook/3f2504e0-4f89-41d3-9a0c-0305e82c3301":         "/webhook/REDACTED",
		"/hooks/correct-horse-battery":                          "/hooks/REDACTED",
		"/applications/7/tokens/Opensesame1":                    "/applications/7/tokens/REDACTED",
		"/a?next=https://me:pass@b.test/c?token=abc":            "/a?next=https://b.test/c?token=REDACTED",
		"/a?next=https%3A%2F%2Fb.test%2F%3Fcode%3Dabc":          "/a?next=https%3A%2F%2Fb.test%2F%3Fcode%3DREDACTED",
		"/a?next=%252Fb%253Ftoken%253Dabc":                      "/a?next=%252Fb%253Ftoken%253DREDACTED",
		"/a?variables=%7B%22password%22%3A%22abc%22%7D":         "/a?variables=%7B%22password%22%3A%22REDACTED%22%7D",
		"/fetch/https://me:pass@b.test/c":                       "/fetch/https://REDACTED@b.test/c",
		"/v1/payment_intents/pi_3MtwBwLkdIwHu7ix_secret_YrKJ4u": "/v1/payment_intents/REDACTED",
	} {
		if got := URL(in); got != want {
			t.Errorf("URL(%q)\n got %q\nwant %q", in, got, want)
		}
	}
}

func TestOrdinaryURLsStayReadable(t *testing.T) {
	for _, in := range []string{
		"", "*", "https://api.test:8443",
		"https://api.github.com/repos/octo-org/hello-world/issues?page=2&per_page=100&state=open",
		"/repos/o/r/commits/6dcb09b5b57875f334f61aebed695e2e4193db5e",
		"/repos/o/r/hooks/12345678/deliveries",
		"/v1beta/models/gemini-2.5-flash-preview-05-20:streamGenerateContent?alt=sse",
		"/model/anthropic.claude-3-5-sonnet-20241022-v2%3A0/invoke",
		"/models/meta-llama/Meta-Llama-3.1-70B-Instruct-Q4_K_M",
		"/v1.0/users/3f2504e0-4f89-41d3-9a0c-0305e82c3301/getAvailableExtensionProperties?$select=id,displayName",
		"/v1/threads/thread_q7Zpk2LmW9xT4vBn8RcY1abc/runs",
		"/items/507f1f77bcf86cd799439011?since=2024-01-02T03:04:05Z&max_tokens=5&q=a+b%20c",
		"/oauth2/v2.0/token", "/auth/callback", "/users/{id}/keys/{id}", "/v1/messages/count_tokens", "/user/keys/123456789",
		"/secret-scanning/alerts",
		"/channels/123456789012345678901/messages?token=",
	} {
		if got := URL(in); got != in {
			t.Errorf("URL(%q) = %q", in, got)
		}
	}
}

func TestRandomValuesAreHiddenWhereverTheyStand(t *testing.T) {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{digits + "abcdef", digits + lower, digits + upper, lower + upper, digits + lower + upper + "-_"} {
		const trials = 2000
		missed := 0
		for range trials {
			token := make([]byte, 32)
			for i := range token {
				token[i] = alphabet[random.IntN(len(alphabet))]
			}
			if s := string(token); strings.Contains(Target("/a/"+s+"?b="+s)+Text("got "+s), s) {
				missed++
			}
		}
		if missed*200 > trials {
			t.Errorf("%d of %d tokens of %q were left", missed, trials, alphabet)
		}
	}
}

func TestText(t *testing.T) {
	for in, want := range map[string]string{
		"Wed, 21 Oct 2026 07:28:00 GMT":                   "Wed, 21 Oct 2026 07:28:00 GMT",
		"python -u ./scripts/sync.py --pages 3":           "python -u ./scripts/sync.py --pages 3",
		"OpenAI/Python 1.54.0":                            "OpenAI/Python 1.54.0",
		`curl -H 'Cookie: a=b; c=d' https://u:p@h.test/a`: `curl -H 'Cookie: REDACTED' https://h.test/a`,
		"curl -u me:pass h.test/a?code=abc":               "curl -u REDACTED h.test/a?code=REDACTED",
		`env GITHUB_TOKEN=abc app --password "a b" -v`:    `env GITHUB_TOKEN=REDACTED app --password "REDACTED" -v`,
		`{"api_key": "abc", "n": 1}`:                      `{"api_key": "REDACTED", "n": 1}`,
		"curl -b s=abc --oauth2-bearer abc h.test":        "curl -b REDACTED --oauth2-bearer REDACTED h.test",
		"soon, Bearer abc":                                "soon, Bearer REDACTED",
		"Incorrect key sk-abcdefghijkl given":             "Incorrect key REDACTED given",
	} {
		if got := Text(in); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", in, got, want)
		}
	}
}

func TestIsCredentialParam(t *testing.T) {
	for name, want := range map[string]bool{
		"key": true, "api_key": true, "apiKey": true, "access_token": true, "subscription-key": true,
		"pageToken": false, "$skiptoken": false, "X-Amz-Signature": false, "page": false, "idempotency_key": false,
	} {
		if got := IsCredentialParam(name); got != want {
			t.Errorf("IsCredentialParam(%q) = %v", name, got)
		}
	}
}

func TestHeaderKeepsOnlyWhatIsKnownToBeHarmless(t *testing.T) {
	got := new(HeaderFilter).Apply(timeline.NewHeader(
		"Authorization", "Bearer abc", "Cookie", "a=b", "X-Our-Own", "abc", "X-RateLimit-Key", "abc",
		"Retry-After", "2", "X-RateLimit-Remaining-Tokens", "0", "Location", "/b?sig=abc", "Idempotency-Key", "order 1",
		"RateLimit", `"day";r=0;pk=:YWJj:;t=30`,
	))
	want := timeline.NewHeader(
		"Retry-After", "2", "X-RateLimit-Remaining-Tokens", "0", "Location", "/b?sig=REDACTED", "RateLimit", `"day";r=0;t=30`,
	)
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzNamedSecretNeverSurvives(f *testing.F) {
	f.Add("/a/b;c=d?e=%2F%3Ff")
	f.Add(`x "token": 'a' --user ://@`)
	f.Fuzz(func(t *testing.T, before string) {
		const canary = "opensesame"
		if strings.Contains(Text(before)+URL(before), canary) {
			t.Skip()
		}
		if got := URL(before + "?&api_key=" + canary); strings.Contains(got, "="+canary) {
			t.Errorf("left in %q", got)
		}
	})
}

func BenchmarkTarget(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Target("/repos/octo-org/hello-world/issues?page=2&per_page=100")
	}
}

func TestRememberedFieldIsCleanedAsAtFirst(t *testing.T) {
	var filter HeaderFilter
	header := timeline.NewHeader("location", "/b?sig=abc", "x-our-own", "/b?sig=abc")
	first := filter.Apply(header)
	if again := filter.Apply(header); again != first || strings.Contains(again.Get("location"), "abc") {
		t.Errorf("got %v, then %v", first, again)
	}
}
