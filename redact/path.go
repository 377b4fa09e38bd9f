package redact

import "strings"

// Path cleans the path of a URL.
func Path(path string) string { return cleanPath(path, 0) }

func cleanPath(path string, depth int) string {
	e := editor{text: path}
	var before trail
	for start := 0; start < len(path); {
		end := start + indexOrEnd(path[start:], "/")
		if segment := path[start:end]; segment != "" {
			e.replace(start, end, before.clean(segment, depth))
			before.push(segment)
		}
		start = end + 1
	}
	return e.String()
}

// A trail is what the earlier segments of a path say about the next.
type trail struct {
	// last holds the latest segments, nearest first.
	last [3]string
	// inHook is set below a segment such as "webhooks", where the address
	// itself is the credential.
	inHook bool
}

func (t *trail) push(segment string) {
	t.last = [3]string{segment, t.last[0], t.last[1]}
	switch segment {
	case "hook", "hooks", "webhook", "webhooks", "webhookb2", "webhook-test", "IncomingWebhook", "incoming-webhook":
		t.inHook = true
	}
}

func (t *trail) clean(segment string, depth int) string {
	switch {
	case IsBotToken(segment):
		return "bot" + Mask
	case strings.HasSuffix(t.last[0], ":") && strings.Contains(segment, "@"):
		// The authority of a URL inside the path, as fetching proxies take it.
		return Mask + segment[strings.LastIndexByte(segment, '@'):]
	case t.expectsSecret(segment):
		return Mask
	case t.expectsDigest() && (len(segment) == 40 || len(segment) == 64) && isAll(segment, isHex):
		return segment
	}
	// A segment may carry parameters, as in /cart;jsessionid=...
	end := indexOrEnd(segment, ";")
	return cleanValue(segment[:end], depth) + cleanParams(segment[end:], depth)
}

func (t *trail) expectsSecret(segment string) bool {
	if segment[0] == '{' {
		return false // a placeholder of a path template
	}
	slack := (t.last[2] == "services" && t.last[1][0] == 'T' && t.last[0][0] == 'B') ||
		((t.last[2] == "triggers" || t.last[2] == "workflows") && t.last[1][0] == 'T')
	discord := t.last[1] == "webhooks" && len(t.last[0]) >= 15 && isAll(t.last[0], isDigit)
	zapier := t.last[2] == "hooks" && t.last[1] == "catch"
	ifttt := t.last[1] == "with" && t.last[0] == "key"
	if slack || discord || zapier || ifttt {
		return true
	}
	if len(segment) < 8 || isAll(segment, isDigit) || (len(segment) < minRandom && isWords(segment)) {
		return false
	}
	return t.inHook || isSecretName(strings.TrimSuffix(t.last[0], "s"))
}

// expectsDigest reports whether the path is about to name a Git object.
func (t *trail) expectsDigest() bool {
	switch t.last[0] {
	case "commit", "commits", "blob", "blobs", "tree", "trees", "statuses", "tags", "resolve", "tarball", "zipball":
		return true
	}
	return false
}

// IsBotToken recognises Telegram's /bot123456:secret.
func IsBotToken(segment string) bool {
	rest, found := strings.CutPrefix(segment, "bot")
	end := indexOrEnd(rest, ":%")
	return found && end > 0 && end < len(rest) && isAll(rest[:end], isDigit)
}

// isWords recognises a name in the style of an API, such as "token-exchange".
func isWords(segment string) bool {
	return isAll(segment, func(c byte) bool { return isLower(c) || c == '-' || c == '_' || c == '.' })
}
