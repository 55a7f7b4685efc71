package provider

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"albert/internal/secret"
)

func TestSurvey(t *testing.T) {
	for _, tc := range []struct {
		name, provider, base string
		pages                map[string]string
		models               string
		tokens               int
	}{
		{"llama.cpp", compatibleName, "/v1", map[string]string{
			"GET /props": `{"default_generation_settings":{"n_ctx":8192}}`, "GET /v1/models": `{"data":[{"id":"m"}]}`,
		}, "m", 8192},
		{"vLLM", compatibleName, "", map[string]string{
			"GET /v1/models": `{"data":[{"id":"a","max_model_len":1},{"id":"m","max_model_len":4096}]}`,
		}, "a m", 4096},
		{"OpenRouter", openRouterName, "/api/v1", map[string]string{"GET /api/v1/models": `{"data":[{"id":"m","context_length":65536}]}`}, "", 65536},
		{"Ollama", ollamaName, "", map[string]string{
			"GET /api/tags":  `{"models":[{"name":"m"}]}`,
			"POST /api/show": `{"model_info":{"general.architecture":"llama","llama.context_length":2048}}`,
		}, "m", 2048},
		{"a server that does not tell", compatibleName, "/v1", map[string]string{"GET /props": "<html>"}, "", 0},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "Bearer decoy" {
				_, _ = io.WriteString(w, tc.pages[r.Method+" "+r.URL.Path])
			}
		}))
		survey, err := NewSurvey(Options{
			Provider: tc.provider, BaseURL: server.URL + tc.base, Model: "m",
			Key: func() (secret.Value, error) { return secret.New("decoy"), nil },
		})
		if err != nil {
			t.Fatal(err)
		}
		if models, tokens := strings.Join(survey.Models(t.Context()), " "), survey.ContextTokens(t.Context()); models != tc.models || tokens != tc.tokens {
			t.Errorf("%s: models %q and %d tokens", tc.name, models, tokens)
		}
		server.Close()
	}
}
