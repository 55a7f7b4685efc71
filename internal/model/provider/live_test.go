package provider

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"albert/internal/model"
)

// TestLive talks to a real server that needs no key, or takes any.
func TestLive(t *testing.T) {
	options := Options{
		Provider: os.Getenv("ALBERT_LIVE_PROVIDER"), BaseURL: os.Getenv("ALBERT_LIVE_URL"), Model: os.Getenv("ALBERT_LIVE_MODEL"),
		Key: keyOf(decoyKey), ContextTokens: 2048,
	}
	if options.BaseURL == "" {
		t.Skip("needs a model server: set ALBERT_LIVE_PROVIDER, ALBERT_LIVE_URL and ALBERT_LIVE_MODEL")
	}
	c := newTestClient(t, options)
	ask := func(t *testing.T, request model.Request) model.Reply {
		t.Helper()
		reply := (&rig{client: c, t: t}).ask(request)
		t.Logf("%+v", reply)
		return reply
	}
	one := func(text string, maxTokens int) model.Request {
		return model.Request{Messages: []model.Message{user(text)}, MaxTokens: maxTokens}
	}

	t.Run("text", func(t *testing.T) {
		reply := ask(t, one("What is the capital of France? Answer in one word.", 40))
		equal(t, "names Paris", strings.Contains(reply.Message.Text, "Paris"), true)
		equal(t, "stop", reply.Stop, model.Finished)
	})
	t.Run("cut off", func(t *testing.T) {
		equal(t, "stop", ask(t, one("Write a long story.", 16)).Stop, model.CutOff)
	})
	t.Run("tool call", func(t *testing.T) {
		request := one("Read the file password.txt.", 60)
		request.Tools = []model.Tool{readTool}
		reply := ask(t, request)
		if len(reply.Message.Calls) != 1 {
			t.Fatal("want one call")
		}
		equal(t, "names the file", strings.Contains(reply.Message.Calls[0].Arguments, "password.txt"), true)
		request = answer(t, request, reply)
		request.Messages[2].Results[0].Text, request.Messages[2].Text = "marmalade", "Which word is in the file?"
		equal(t, "uses the result", strings.Contains(ask(t, request).Message.Text, "marmalade"), true)
	})
	t.Run("damaged history", func(t *testing.T) {
		request := damagedHistory()
		request.MaxTokens = 16
		equal(t, "writes", ask(t, request).Usage.Output > 0, true)
	})
	t.Run("structured output", func(t *testing.T) {
		request := one("What colour is grass?", 40)
		request.Schema = json.RawMessage(`{"type":"object","properties":{"hue":{"enum":["green"]}},"required":["hue"],"additionalProperties":false}`)
		sameJSON(t, ask(t, request).Message.Text, "hue", `"green"`)
	})
	t.Run("context full", func(t *testing.T) {
		_, err := c.Complete(t.Context(), longHistory(100))
		t.Log(err)
		equal(t, "error", errors.Unwrap(err), model.ErrContextFull)
	})
}
