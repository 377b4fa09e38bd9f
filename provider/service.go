package provider

import "retrylint/timeline"

// A Service is an API, or a family of them, that a request alone gives away.
type Service uint8

// The services that ServiceOf tells apart.
const (
	Unknown Service = iota
	Anthropic
	AWS
	GitHub
	Google
	Graph
	GRPC
	OpenAI
	Stripe
)

// services are tried in order.
var services = []struct {
	service Service
	matches func(*timeline.Request) bool
}{
	{GRPC, IsGRPC},
	{GitHub, isGitHubRequest},
	{Anthropic, isAnthropicRequest},
	{Google, isGoogleRequest},
	{AWS, isAWSRequest},
	{OpenAI, isOpenAIRequest},
	{Graph, isGraphRequest},
	{Stripe, isStripeRequest},
}

// ServiceOf tells by its host or its shape which service a request is for.
func ServiceOf(request *timeline.Request) Service {
	for _, s := range services {
		if s.matches(request) {
			return s.service
		}
	}
	return Unknown
}
