package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"albert/internal/plainjson"
)

const (
	surveyTime     = 5 * time.Second
	maxSurveyBytes = 16 << 20
)

// Survey asks a server about itself. Servers need not tell, so a failure gives
// an empty answer; the first real request explains what is wrong.
type Survey struct {
	client *client
	base   *url.URL
}

// NewSurvey does no I/O. Options.Model may be empty.
func NewSurvey(options Options) (Survey, error) {
	c, base, err := newClient(options)
	return Survey{c, base}, err
}

// listedModel is an entry of /v1/models.
type listedModel struct {
	ID         string
	OpenRouter int `json:"context_length"`
	VLLM       int `json:"max_model_len"`
}

func (s Survey) listed(ctx context.Context) []listedModel {
	var list struct{ Data []listedModel }
	s.ask(ctx, join(joinOpenAI(s.base, "/chat/completions"), "/models", "/chat/completions"), nil, &list)
	return list.Data
}

// Models names the models of a server that the owner runs.
func (s Survey) Models(ctx context.Context) (names []string) {
	switch s.client.preset.Name {
	case ollamaName:
		var tags struct{ Models []struct{ Name string } }
		s.ask(ctx, join(s.client.url, "/tags", "/chat"), nil, &tags)
		for _, m := range tags.Models {
			names = append(names, m.Name)
		}
	case compatibleName:
		for _, m := range s.listed(ctx) {
			names = append(names, m.ID)
		}
	}
	return names
}

// ContextTokens is the most that the server lets the model take, or zero.
func (s Survey) ContextTokens(ctx context.Context) int {
	switch s.client.preset.Name {
	case ollamaName:
		return s.ollamaContext(ctx)
	case compatibleName:
		// llama.cpp shares its context among slots, and gives the size of one here.
		var props struct {
			Slot struct {
				Context int `json:"n_ctx"`
			} `json:"default_generation_settings"`
		}
		s.ask(ctx, join(s.client.url, "/props", "/chat/completions", "/v1"), nil, &props)
		if props.Slot.Context > 0 {
			return props.Slot.Context
		}
		return s.listedContext(ctx)
	case openRouterName:
		return s.listedContext(ctx)
	}
	return 0
}

func (s Survey) listedContext(ctx context.Context) int {
	for _, m := range s.listed(ctx) {
		if m.ID == s.client.model {
			return max(cmp.Or(m.OpenRouter, m.VLLM), 0)
		}
	}
	return 0
}

func (s Survey) ollamaContext(ctx context.Context) int {
	var shown struct {
		Info map[string]any `json:"model_info"`
	}
	body, _ := plainjson.Marshal(map[string]string{"model": s.client.model}) // strings always encode
	s.ask(ctx, join(s.client.url, "/show", "/chat"), body, &shown)
	architecture, _ := shown.Info["general.architecture"].(string)
	tokens, _ := shown.Info[strings.ToLower(architecture)+".context_length"].(float64)
	return int(min(max(tokens, 0), 1<<30))
}

// ask reads the answer to a GET, or to a POST if there is a body, into answer.
func (s Survey) ask(ctx context.Context, at *url.URL, body []byte, answer any) {
	ctx, cancel := context.WithTimeout(ctx, surveyTime)
	defer cancel()
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, at.String(), bytes.NewReader(body))
	key, keyErr := s.client.fetchKey()
	if err != nil || keyErr != nil {
		return
	}
	response, err := s.client.send(request, key)
	if err != nil {
		return
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		_ = json.NewDecoder(io.LimitReader(response.Body, maxSurveyBytes)).Decode(answer)
	}
}
