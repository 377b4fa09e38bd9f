package attempt

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"retrylint/provider"
	"retrylint/timeline"
)

func sanitise(t *testing.T, s *Sanitiser, exchange *timeline.Exchange) *timeline.Exchange {
	t.Helper()
	clean, err := s.Sanitise(exchange)
	if err != nil {
		t.Fatal(err)
	}
	return clean
}

func TestSavedFormDoesNotDependOnASecret(t *testing.T) {
	for _, request := range []string{
		"GET /a?pin=SECRET",
		"GET /bot123456:SECRET/getMe",
		"GET /a | authorization: Basic SECRET",
		`POST /a | content-length: LENGTH | {"password":"SECRET"}`,
		"POST /a | idempotency-key: SECRET | amz-sdk-invocation-id: SECRET | n=1",
		`POST /v1/chat/completions | {"model":"SECRET"}`,
		`POST /v1.0/$batch | {"requests":[{"id":"1","method":"GET","url":"/me?pin=SECRET"}]}`,
	} {
		save := func(secret string) *timeline.Exchange {
			text := strings.NewReplacer("SECRET", secret, "LENGTH", strconv.Itoa(len(secret))).Replace(request)
			return sanitise(t, NewSanitiser(provider.NewSet(), Options{}), exchangeOf(text))
		}
		if a, b := save("123456"), save("98765432"); !reflect.DeepEqual(a, b) {
			t.Errorf("%s:\n%s\n%s", request, a.Saved, b.Saved)
		}
	}
}

func TestAFailureKeepsItsLabelThroughHeavyTraffic(t *testing.T) {
	sanitiser := NewSanitiser(provider.NewSet(), Options{})
	reread := func(text string) Key { return describe(t, sanitise(t, sanitiser, exchangeOf(text))).Key }
	first := reread("GET /a?pin=1")
	for i := range 2 * generation {
		healthy := exchangeOf("GET /" + strconv.Itoa(i))
		healthy.Response.Status = 200
		sanitise(t, sanitiser, healthy)
	}
	if reread("GET /a?pin=1") != first || reread("GET /a?pin=2").Request == first.Request {
		t.Error("the labels do not tell which requests are the same")
	}
}
