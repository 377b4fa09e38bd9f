package mockapi

import (
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"retrylint/timeline"
)

var (
	// fileEndings are files wherever they are served.
	fileEndings = regexp.MustCompile(`(?i)\.(7z|apk|asc|bin|bz2|conda|crate|css|csv|deb|dmg|docx?|exe|gem|gif|gz|html?|ico|iso|jar|` +
		`jpe?g|lock|md5?|mod|module|mp[34]|msi|nupkg|parquet|pdf|pem|png|pom|rpm|safetensors|sh|sha\d+|sig|svg|tar|tgz|toml|txt|` +
		`wasm|wav|webp|whl|xlsx?|xml|xz|ya?ml|zip|zst)$`)
	// Any other ending may be part of a name, as in users.list or socket.io.
	anyEnding    = regexp.MustCompile(`\.[A-Za-z][A-Za-z0-9]{0,7}$`)
	scriptEnding = regexp.MustCompile(`(?i)\.(php|as[hmp]x|cgi|do|jsp)$`)
	apiAddress   = regexp.MustCompile(`(?i)(^|[./-])(api|rest|v\d[\w.]*)([./-]|$)`)
	// repositoryPaths are those of Go modules, git, container registries and Python indexes.
	repositoryPaths = regexp.MustCompile(`/@v/|/@latest$|/info/refs$|^/v2/.+/(blobs|manifests)/|^/simple/`)
	// packageManagers keep what they fetch, JSON included.
	packageManagers = regexp.MustCompile(`(?i)^(npm|pnpm|yarn|bun|pip|uv|poetry|conda|mamba|cargo|apache-maven|gradle|composer|` +
		`bundler|rubygems|nuget|helm|homebrew|git|debian apt-http)[/ ]`)
)

// wantsNoJSON tells a request for a file or a page from a call to an unknown API.
func wantsNoJSON(request *timeline.Request) bool {
	accept, agent := request.Header.Get("accept"), request.Header.Get("user-agent")
	switch {
	case !takesJSON(accept), request.Header.Has("soapaction"):
		return true
	case !isFetch(request):
		return false
	}
	address := request.Path()
	// Bun's fetch has the same agent as its installer.
	installs := packageManagers.MatchString(agent) && (!strings.HasPrefix(agent, "Bun/") || strings.Contains(accept, "vnd.npm"))
	if installs || request.Header.Has("range") || fileEndings.MatchString(address) || repositoryPaths.MatchString(address) {
		return true
	}
	if strings.Contains(accept, "json") {
		return false
	}
	callsAPI := apiAddress.MatchString(request.Host+path.Dir(address)) || scriptEnding.MatchString(address)
	return hasSegment(request, "download", "raw") || anyEnding.MatchString(address) && !callsAPI
}

// takesJSON reports whether JSON is among the types that a client likes best.
func takesJSON(accept string) bool {
	// Java's HttpURLConnection says this of every request.
	if accept == "" || strings.HasPrefix(accept, "text/html, image/gif, image/jpeg") || strings.Contains(accept, "json") {
		return true
	}
	return slices.ContainsFunc(strings.Split(accept, ","), func(kind string) bool {
		kind = strings.TrimSpace(kind)
		return kind == "*/*" || kind == "application/*"
	})
}

func isFetch(request *timeline.Request) bool {
	return request.Method == http.MethodGet || request.Method == http.MethodHead
}

// reads reports whether a request fetches a path that ends in one of the names.
func reads(request *timeline.Request, names ...string) bool {
	return isFetch(request) && slices.Contains(names, path.Base(request.Path()))
}

func hasSegment(request *timeline.Request, names ...string) bool {
	return slices.ContainsFunc(strings.Split(request.Path(), "/"), func(segment string) bool { return slices.Contains(names, segment) })
}
