package provider

import "testing"

func TestARelayServesItsProvidersInferenceEndpoints(t *testing.T) {
	for _, tc := range []struct{ provider, path, want string }{
		{anthropicName, MessagesPath, "https://example.com/v1/messages"},
		{anthropicName, ChatPath, ""},
		{openAIName, ResponsesPath, "https://example.com/v1/responses"},
		{openAIName, ChatPath, "https://example.com/v1/chat/completions"},
		{openAIName, "/files", ""},
		{ollamaName, ChatPath, "https://example.com/v1/chat/completions"},
		{compatibleName, ResponsesPath, ""},
	} {
		relay, err := NewRelay(Options{Provider: tc.provider, BaseURL: "https://example.com"})
		if err != nil {
			t.Fatal(err)
		}
		if relay.Serves(tc.path) != (tc.want != "") || tc.want != "" && relay.urls[tc.path].String() != tc.want {
			t.Errorf("%s sends %s to %v, want %q", tc.provider, tc.path, relay.urls[tc.path], tc.want)
		}
	}
}
