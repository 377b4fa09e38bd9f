package rules

import "retrylint/analyze"

// The public documents that more than one rule rests on.
var (
	retryAfterSpec = analyze.Source{Title: "RFC 9110, section 10.2.3: Retry-After", URL: "https://www.rfc-editor.org/rfc/rfc9110#section-10.2.3"}
	idempotentSpec = analyze.Source{Title: "RFC 9110, section 9.2.2: Idempotent Methods", URL: "https://www.rfc-editor.org/rfc/rfc9110#section-9.2.2"}
	gitHubLimits   = analyze.Source{Title: "GitHub: Rate limits for the REST API", URL: "https://docs.github.com/en/rest/using-the-rest-api/rate-limits-for-the-rest-api"}
	openAILimits   = analyze.Source{Title: "OpenAI: Rate limits", URL: "https://developers.openai.com/api/docs/guides/rate-limits"}
	grpcRetries    = analyze.Source{Title: "gRPC proposal A6: client retries", URL: "https://github.com/grpc/proposal/blob/master/A6-client-retries.md"}
	graphThrottles = analyze.Source{Title: "Microsoft Graph throttling guidance", URL: "https://learn.microsoft.com/graph/throttling"}
)
