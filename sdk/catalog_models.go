package sdk

import (
	"strings"
	"time"
)

// anyStainless is a client with Stainless's counter under an agent that we do not know.
const anyStainless = "stainless-sdk"

var (
	pythonRetries = Fixes{Attempts: "max_retries", Off: "max_retries=0"}
	nodeRetries   = Fixes{Attempts: "maxRetries", Off: "maxRetries: 0"}
	goRetries     = Fixes{Attempts: "option.WithMaxRetries", Off: "option.WithMaxRetries(0)"}
)

// stainless fills in what all the SDKs of that generator share.
func stainless(library Library) Library {
	library.Stainless, library.Jitters, library.Attempts = true, true, 3
	library.Waits = growing(0.5, 2, 8).times(0.75, 1)
	return library
}

var modelSDKs = []Library{
	stainless(Library{
		Name: "openai-python", Source: "openai 3.3.1", Tokens: []string{"openai/python "}, Fixes: pythonRetries,
		Shortfalls: []Shortfall{discardsLongHints("2.52.0", "", "Upgrade to openai 2.52.0 or later, or set max_retries=0"+retryYourself)},
	}),
	stainless(Library{
		Name: "openai-agents", Source: "openai/openai-agents-python, which runs on openai-python", Tokens: []string{"^ agents/python "},
		Fixes:      Fixes{Attempts: "the OpenAI client's max_retries", Off: "max_retries=0 on the OpenAI client"},
		Shortfalls: []Shortfall{discardsLongHints("", "", "Upgrade the openai package to 2.52.0 or later.")},
	}),
	stainless(Library{
		Name: "openai-node", Source: "openai 6.49.0 and 7.83.0", Tokens: []string{"openai/js "}, Fixes: nodeRetries,
		Shortfalls: []Shortfall{discardsLongHints("6.26.0", "7.5.0", "")},
	}),
	stainless(Library{Name: "openai-go", Source: "openai-go 3.111.0", Tokens: []string{"openai/go "}, Fixes: goRetries}),
	stainless(Library{
		Name: "openai-java", Source: "openai/openai-java 067c600f", Tokens: []string{"openaiclientimpl/java ", "openaiclientasyncimpl/java "},
		Fixes: Fixes{Attempts: "maxRetries", Off: "maxRetries(0)"}, Shortfalls: []Shortfall{cutsHints(8)},
	}),
	{
		Name: "openai-dotnet", Source: "System.ClientModel at Azure/azure-sdk-for-net 01fe4f09; the agent as public code quotes it",
		Tokens: []string{"^ openai/2.", "azsdk-net-ai.openai/"}, VersionAfter: "openai/", Attempts: 4, Waits: growing(0.8, 2, 60),
		Fixes: Fixes{Attempts: "ClientRetryPolicy's maxRetries", Off: "new ClientRetryPolicy(0)"},
	},
	stainless(Library{
		Name: "anthropic-python", Source: "anthropic 0.121.0 and 1.4.0", Fixes: pythonRetries,
		Tokens: []string{
			"anthropic/python ", "anthropicbedrock/python ", "anthropicvertex/python ", "anthropicfoundry/python ",
			"anthropicaws/python ", "anthropicgooglecloud/python ", "anthropicbedrockmantle/python ",
		},
		Shortfalls: []Shortfall{discardsLongHints("", "", "")},
	}),
	stainless(Library{
		Name: "anthropic-typescript", Source: "@anthropic-ai/sdk 1.25.0, bedrock-sdk 1.4.2, vertex-sdk 1.2.3",
		Tokens: []string{"anthropic/js ", "anthropicbedrock/js ", "anthropicvertex/js "}, Fixes: nodeRetries,
	}),
	stainless(Library{Name: "anthropic-go", Source: "anthropic-sdk-go 1.84.0", Tokens: []string{"anthropic/go "}, Fixes: goRetries}),
	stainless(Library{
		Name: anyStainless, Source: "the OpenAI and Anthropic SDKs above",
		Fixes: Fixes{Attempts: "the client's max_retries or maxRetries", Off: "a max_retries or maxRetries of 0"},
	}),
	{
		Name: "vercel-ai", Source: "ai 6.0.357", Tokens: []string{"ai-sdk/provider-utils/"}, VersionAfter: " ai/",
		Attempts: 3, Waits: growing(2, 2, 600),
		Shortfalls: []Shortfall{{
			does: "discards hints of 60 s or more and uses its own short backoff",
			when: func(r EarlyRetry) bool { return isWaitField(r) && r.Hint >= time.Minute },
		}},
		Fixes: nodeRetries.Or(Fixes{Jitter: "This is the SDK's own schedule; set maxRetries: 0 and retry with jitter in your own code."}),
	},
	{
		// Only its Interactions client retries unless asked to.
		Name: "google-genai", Source: "google-genai 1.68.0, @google/genai 2.32.0", Tokens: []string{"google-genai-sdk/"},
		Shortfalls: []Shortfall{{
			does: "cuts hints to 8 s in its Interactions client", cutsTo: 8 * time.Second,
			fix:  "Turn that client's retries off," + retryYourself,
			when: func(r EarlyRetry) bool { return isWaitField(r) && strings.Contains(r.Path, "/interactions") },
		}},
	},
	{Name: "litellm", Source: "BerriAI/litellm, for the name alone", Tokens: []string{"litellm/"}},
}
