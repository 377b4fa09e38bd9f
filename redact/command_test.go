package redact

import (
	"strings"
	"testing"
)

func TestCommandShowsOnlyWhatIsHarmless(t *testing.T) {
	for line, want := range map[string]string{
		"curl -su admin:PW https://a.test/x?api_key=PW": "curl -s... ... https://a.test/x?api_key=REDACTED",
		"curl -uadmin:PW --retry 3 --fail":              "curl -u... --retry ... --fail",
		"mysql -pPW -e one two":                         "mysql -p... -e ...",
		"env DB_PASS=PW python app.py PW":               "env DB_PASS=... ... app.py ...",
		"./migrate app:PW@tcp(db)/x --dsn=PW PW==":      "./migrate ... --dsn=... ...",
		"tool --in=app.py https://u:PW@a.test/":         "tool --in=app.py https://a.test/",
		"tool https://u:1/PW@a.test/ postgres://u:PW@d": "tool ...",
		"DB_PASS=PW app":                                "DB_PASS=... ...",
	} {
		if got := Command(strings.Fields(line), func(name string) bool { return name == "app.py" }); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	got := Command([]string{"sh", "-c", `curl -su 'admin:P --w' "https://a.test/x" && PW`}, nil)
	if want := "sh -c 'curl -s... ... https://a.test/x ...'"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutputHidesWhatTheCommandWasGiven(t *testing.T) {
	const printed = "+ mysql -pHunter2 admin:Swordfish9\nusing Zebra42 in /home/ann\n> Authorization: Bearer abc\nconnection refused"
	got := Output(printed, []string{"sh", "-c", "mysql -pHunter2 admin:Swordfish9"}, []string{"DB_PASS=Zebra42", "PWD=/home/ann"})
	if want := "+ mysql -pREDACTED admin:REDACTED\nusing REDACTED in /home/ann\n> Authorization: REDACTED\nconnection refused"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScrubberKeepsDataAndLabelsSecrets(t *testing.T) {
	var scrubber Scrubber
	scrubber.LearnField("x-api-key", "K3y-of-ours")
	const document = `{"access_token":"T0ken-1","password":"pw","echo":"K3y-of-ours T0ken-1","key":"PROJ-1234",` +
		`"nextPageToken":"Page-22","url":"https://a.test/f?n=1&X-Amz-Signature=abc123def"}`
	scrubber.LearnDocument(document)
	const want = `{"access_token":"REDACTED-2","password":"REDACTED","echo":"REDACTED-1 REDACTED-2","key":"PROJ-1234",` +
		`"nextPageToken":"Page-22","url":"https://a.test/f?n=1&X-Amz-Signature=REDACTED-3"}`
	if got := scrubber.Document(document); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzScrubber(f *testing.F) {
	f.Add(`{"token":"a?sig=1"}<Secret>x</Secret>&password=2`)
	f.Fuzz(func(t *testing.T, text string) {
		const secret = "Canary-12345"
		var scrubber Scrubber
		scrubber.LearnField("authorization", "Bearer "+secret)
		scrubber.LearnDocument(text)
		if strings.Contains(scrubber.Document(text+" "+secret), secret) {
			t.Errorf("the secret survives after %q", text)
		}
	})
}
