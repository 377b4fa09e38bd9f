package provider

import "testing"

func TestMayWrite(t *testing.T) {
	for text, want := range map[string]bool{
		"GET a.test/items":                                false,
		"DELETE a.test/items/1":                           true,
		"SEARCH a.test/items":                             true,
		"POST a.test/query":                               true,
		`POST a.test/graphql||{"query":"{viewer{id}}"}`:   false,
		`POST a.test/graphql||{"query":"mutation{star}"}`: true,
		"POST a.test/graphql/search":                      true,
		"POST a.test/v1/token":                            false,
		"POST login.test/72f988bf-86f1-41af-91ab-2d7cd011db47/oauth2/v2.0/token": false,
		"POST api.github.com/app/installations/1/access_tokens":                  false,
		"POST gitlab.com/api/v4/projects/7/access_tokens":                        true,
		"POST a.test/users/7/token":                                              true,
	} {
		request := requestOf(text)
		if got := MayWrite(request, NewSet().Effect(request)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
