package provider

import "time"

var discord = dialect{
	name:   "Discord",
	source: "discord/discord-api-docs, rate-limits.mdx; @discordjs/rest 2.6.3",
	resets: true,
	hosts:  []string{"discord.com", ".discord.com", "discordapp.com"},
	shape: func(a *answer) bool {
		return a.has("x-ratelimit-bucket") && a.has("x-ratelimit-reset-after") ||
			a.json.at("retry_after").Exists() && a.json.at("global").IsBool()
	},
	// A route's limit is kept for each channel, guild or webhook in its path.
	scope: ScopeResource,
	refine: func(a *answer, signal *Signal) {
		// Retry-After is the same wait rounded up.
		signal.Hint = shorter(signal.Hint, numberHint("retry_after", a.json.at("retry_after").Raw, time.Second))
		if a.json.at("global").Bool() || a.field("x-ratelimit-scope") == "global" {
			signal.Reason, signal.Scope = "global rate limit", ScopeHost
		}
	},
}
