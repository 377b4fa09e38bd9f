package provider

import (
	"strings"

	"retrylint/timeline"
)

// A Service is an API, or a family of them, that a request alone gives away.
type Service uint8

// The services that ServiceOf tells apart.
const (
	Unknown Service = iota
	Anthropic
	AWS
	AzureStorage
	Discord
	GitHub
	Google
	Graph
	GRPC
	Notion
	OpenAI
	// OpenAICompatible is another host with the same API.
	OpenAICompatible
	OTLP
	Slack
	Stripe
	Telegram
)

// services are tried in order.
var services = []struct {
	service Service
	matches func(*timeline.Request) bool
}{
	{OTLP, isOTLP},
	{GRPC, IsGRPC},
	{GitHub, isGitHubRequest},
	{Anthropic, isAnthropicRequest},
	{Google, isGoogleRequest},
	{AWS, isAWSRequest},
	{OpenAI, func(r *timeline.Request) bool { return openAI.serves(r.Host) || azureOpenAI.serves(r.Host) }},
	{OpenAICompatible, isOpenAIShaped},
	{AzureStorage, isAzureStorageRequest},
	{Slack, isSlackRequest},
	{Discord, func(r *timeline.Request) bool { return discord.serves(r.Host) && strings.HasPrefix(r.Target, "/api/") }},
	{Notion, func(r *timeline.Request) bool { return r.Host == "api.notion.com" || r.Header.Has("notion-version") }},
	{Telegram, func(r *timeline.Request) bool { _, isTelegram := telegramMethod(r); return isTelegram }},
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
