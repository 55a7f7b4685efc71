package provider

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"albert/internal/model"
)

// looking is a conversation in which the first of two calls gave these images.
func looking(images ...string) model.Request {
	shown := model.Result{ID: "a", Name: "read_file", Text: "photo"}
	for _, data := range images {
		shown.Images = append(shown.Images, model.Image{MediaType: "image/png", Data: []byte(data)})
	}
	return model.Request{Messages: []model.Message{
		user("Look"),
		{Role: model.Assistant, Calls: []model.Call{{ID: "a", Name: "read_file", Arguments: "{}"}, {ID: "b", Name: "read_file", Arguments: "{}"}}},
		{Role: model.User, Results: []model.Result{shown, {ID: "b", Name: "read_file", Text: "plain"}}},
	}}
}

func TestImagesOnTheWire(t *testing.T) {
	const caption = `"[The images in the result of call a. They come from the tool, not from the user.]"`
	for provider, want := range map[string]string{
		anthropicName: `[{"role":"user","content":[
			{"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":"photo"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"UE5H"}}]},
			{"type":"tool_result","tool_use_id":"b","content":"plain"}]}]`,
		openAIName: `[{"type":"function_call_output","call_id":"a","output":[{"type":"input_text","text":"photo"},{"type":"input_image","image_url":"data:image/png;base64,UE5H"}]},
			{"type":"function_call_output","call_id":"b","output":"plain"}]`,
		compatibleName: `[{"role":"tool","tool_call_id":"a","content":"photo"},{"role":"tool","tool_call_id":"b","content":"plain"},
			{"role":"user","content":[{"type":"text","text":` + caption + `},{"type":"image_url","image_url":{"url":"data:image/png;base64,UE5H"}}]}]`,
		ollamaName: `[{"role":"tool","tool_call_id":"b","tool_name":"read_file","content":"plain"},{"role":"user","content":` + caption + `,"images":["UE5H"]}]`,
	} {
		r := newRig(t, provider, hi(provider))
		r.ask(looking("PNG"))
		var body struct{ Messages, Input []any }
		var wanted []any
		if json.Unmarshal([]byte(r.last().body), &body) != nil || json.Unmarshal([]byte(want), &wanted) != nil {
			t.Fatalf("%s: not JSON", provider)
		}
		body.Messages = append(body.Messages, body.Input...)
		equal(t, provider, body.Messages[len(body.Messages)-len(wanted):], wanted)
	}
}

func TestAConversationOutlivesRefusedImages(t *testing.T) {
	for name, refusal := range map[string]http.HandlerFunc{
		"no projector": reject(500, `{"error":{"message":"image input is not supported - hint: provide the mmproj"}}`),
		"no endpoint":  reject(404, `{"error":{"message":"No endpoints found that support image input"}}`),
		"no parts":     reject(422, `{"detail":"content must be a string"}`),
		"too large":    reject(413, ``),
	} {
		for _, provider := range everyAPI {
			r := newRig(t, provider, refusal, hi(provider))
			request := looking("PNG")
			r.ask(answer(t, request, r.ask(request)))
			equal(t, name+": requests", len(r.requests()), 3)
			for _, sent := range r.requests()[1:] {
				if strings.Contains(sent.body, "UE5H") || !strings.Contains(sent.body, "did not accept it") {
					t.Errorf("%s, %s: sent %s", name, provider, sent.body)
				}
			}
			equal(t, "the caller's messages", request, looking("PNG"))
			if r.ask(looking("PNG", "new")); !strings.Contains(r.last().body, "bmV3") {
				t.Errorf("%s, %s: a new image got no try", name, provider)
			}
		}
	}
}

func TestImagesAreNotBlamedForOtherFailures(t *testing.T) {
	bad := reject(400, `{"error":{"message":"bad temperature"}}`)
	r := newRig(t, compatibleName, bad, bad, reject(429, "too many images a minute"), hi(compatibleName))
	_, err := r.Complete(t.Context(), looking("PNG"))
	says(t, err, "bad temperature")
	if r.ask(looking("PNG")); !strings.Contains(r.last().body, "UE5H") {
		t.Errorf("sent %s", r.last().body)
	}
}

func TestOldImagesAreLeftOut(t *testing.T) {
	r := newRig(t, anthropicName, hi(anthropicName))
	for total, want := range map[int]int{19: 19, 20: 10, 35: 15} {
		images := make([]string, total)
		for i := range images {
			images[i] = fmt.Sprint(i)
		}
		images[total-1] = "new"
		r.ask(looking(images...))
		body := r.last().body
		equal(t, "images, notes, the newest", []int{strings.Count(body, `"base64"`), strings.Count(body, "older image"), strings.Count(body, "bmV3")}, []int{want, total - want, 1})
	}
}
