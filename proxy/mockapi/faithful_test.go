package mockapi

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"retrylint/timeline/timelinetest"
)

func TestEachAPIHasOnlyItsOwnRefusals(t *testing.T) {
	refusals := []struct {
		name string
		Refusal
	}{
		{"hint", Refusal{Wait: time.Second}}, {"date", Refusal{Wait: time.Second, AsDate: true}}, {"bare", Refusal{}},
		{"503+hint", Refusal{Kind: Unavailable, Wait: time.Second}}, {"503", Refusal{Kind: Unavailable}},
		{"window", Refusal{Kind: WindowSpent, Wait: time.Second}}, {"quota", Refusal{Kind: OutOfQuota}}, {"401", Refusal{Kind: Unauthorized}},
	}
	for text, want := range map[string]string{
		"GET a.test/x":                           "hint date bare 503+hint 503 window quota 401",
		"POST a.test/v1/chat/completions":        "hint date bare 503+hint 503 window quota 401",
		"POST api.openai.com/v1/responses":       "hint bare 503+hint 503 window quota 401",
		"GET api.github.com/user":                "hint bare 503+hint 503 window 401",
		"GET api.stripe.com/v1/charges":          "bare 503 401",
		"GET a.blob.core.windows.net/c/b":        "bare 503 401",
		"POST dynamodb.us-east-1.amazonaws.com/": "bare 503",
		"GET lambda.us-east-1.amazonaws.com/x":   "hint bare 503 window",
		"POST slack.com/api/auth.test":           "hint 503+hint 503 window",
		"POST a.test/bot1:k/sendMessage":         "hint 503 window 401",
		otlpCall:                                 "hint bare 503+hint 503 window 401",
	} {
		var has []string
		request := requestOf(text)
		for _, r := range refusals {
			if For("", request).Has(request, r.Refusal) {
				has = append(has, r.name)
			}
		}
		if got := strings.Join(has, " "); got != want {
			t.Errorf("%s has %q, want %q", text, got, want)
		}
	}
}

func TestThrottlesTakeTheAPIsForm(t *testing.T) {
	for text, want := range map[string]string{
		"GET a.blob.core.windows.net/c/b":                           "503 <Error><Code>ServerBusy<",
		"GET b.s3.amazonaws.com/k":                                  "503 <Error><Code>SlowDown<",
		"GET route53.amazonaws.com/2013-04-01/hostedzone":           "400 <ErrorResponse><Error><Code>Throttling<",
		"POST ec2.us-east-1.amazonaws.com/||Action=DescribeRegions": "503 <Response><Errors><Error><Code>RequestLimitExceeded<",
		"POST localhost/|X-Amz-Target: DynamoDB_1.GetItem":          `400 {"__type":"ThrottlingException"`,
	} {
		request := requestOf(text)
		reply := For("", request).Refuse(request, Refusal{})
		if got := fmt.Sprintf("%d %s", reply.Status, reply.Body); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestOTLPHintIsRetryInfo(t *testing.T) {
	request := requestOf(otlpCall)
	reply := For("", request).Refuse(request, Refusal{Wait: 2500 * time.Millisecond})
	if got := readBack(t, request, reply).Signal.Hint.Text; got != "RetryInfo: 2.5s" {
		t.Error(got)
	}
}

func TestOnlyCallsGetAMadeUpSuccess(t *testing.T) {
	check := func(want bool, requests ...string) {
		for _, text := range requests {
			request := requestOf(text)
			if _, shaped := For("", request).Succeed(request, timelinetest.Now, 0); shaped != want {
				t.Errorf("%s: shaped is %t", text, shaped)
			}
		}
	}
	check(true,
		"GET a.test/", "GET a.test/users|Accept: */*", "GET api.a.test/users.json", "GET a.test/v1/users/ann@a.test",
		"GET a.test/data.json|Accept: application/json", "GET a.test/index.php?id=1", "GET a.test/v1.0", "PUT a.test/a.jar",
		"GET a.test/x|Accept: text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2", "GET a.test/users|User-Agent: Bun/1.3",
		"GET b.s3.amazonaws.com/?list-type=2", "GET s3.amazonaws.com/bucket", "GET a.blob.core.windows.net/c?restype=container&comp=list",
		"GET api.github.com/repos/o/socket.io",
	)
	check(false,
		"GET repo.test/maven2/a/b/1/b-1.pom", "HEAD repo.test/api/v1/b-1.jar.sha1", "GET a.test/linux-64/repodata.json", "GET a.test/model.gguf",
		"GET registry.test/left-pad|Accept: application/json|User-Agent: npm/11.1.0", "GET proxy.test/a.test/m/@v/list",
		"GET a.test/r.git/info/refs?service=git-upload-pack", "GET a.test/v2/lib/app/manifests/latest|Accept: application/json",
		"GET a.test/page|Accept: text/html,application/xml;q=0.9,*/*;q=0.8", "GET a.test/x|Range: bytes=0-9", "GET a.test/files/7/download",
		"POST a.test/soap|SOAPAction: x", "GET a.test/socket|Upgrade: websocket", "GET a.test/events|Accept: text/event-stream",
		"GET b.s3.amazonaws.com/key", "GET s3.amazonaws.com/bucket/key?x-id=GetObject", "GET a.blob.core.windows.net/c/b",
		"GET www.googleapis.com/drive/v3/files/1?alt=media", "GET graph.microsoft.com/v1.0/me/photo/$value",
		"GET api.github.com/repos/o/r/tarball/main", "GET api.github.com/repos/o/r/pulls/1|Accept: application/vnd.github.diff",
		"GET api.openai.com/v1/files/f/content", "POST api.openai.com/v1/audio/speech",
	)
}

func TestMadeUpAnswers(t *testing.T) {
	for text, want := range map[string]string{
		"POST a.test/oauth/token":                                `"expires_in":60}`,
		"POST api.github.com/app/installations/1/access_tokens":  `"expires_at":"2027-01-02T12:01:00Z"`,
		"POST sts.amazonaws.com/||Action=AssumeRole":             "<Expiration>2027-01-02T12:01:00Z<",
		"GET route53.amazonaws.com/2013-04-01/hostedzone":        "<Result>",
		`POST a.test/graphql||[{"query":"{a}"},{"query":"{b}"}]`: `[{"data":{}},{"data":{}}]`,
	} {
		request := requestOf(text)
		reply, _ := For("", request).Succeed(request, timelinetest.Now, time.Minute)
		if !strings.Contains(string(reply.Body), want) || reply.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s: got %v %s", text, reply.Header, reply.Body)
		}
	}
}
