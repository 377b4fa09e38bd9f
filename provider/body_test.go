package provider

import "testing"

func TestJSONBodyFindsValuesInAnyOrder(t *testing.T) {
	var body jsonBody
	body.reset(`{"earlier": {"code": "stale"}}`)
	body.at("earlier", "code")
	body.reset(`{"error": {"code": 429, "details": [{"a.b": "x"}, {"delay": "2s"}], "empty": {}}, "text": "{\"in\": 1}"}`)
	for _, row := range []struct {
		path []string
		want string
	}{
		{[]string{"error", "details", "1", "delay"}, `"2s"`},
		{[]string{"error", "code"}, "429"},
		{[]string{"error", "details", "0", "a.b"}, `"x"`},
		{[]string{"error", "details", "2"}, ""},
		{[]string{"error", "empty", "code"}, ""},
		{[]string{"error", "code", "code"}, ""},
		{[]string{"text", "in"}, ""},
		{[]string{"earlier", "code"}, ""},
	} {
		if got := body.at(row.path...).Raw; got != row.want {
			t.Errorf("%q: got %s, want %s", row.path, got, row.want)
		}
	}
}

func TestJSONInAPageIsNotABody(t *testing.T) {
	var body jsonBody
	body.reset(`<script>{"code": 429}</script>`)
	if body.at("code").Exists() || body.query("code").Exists() {
		t.Error("found a code in HTML")
	}
}
