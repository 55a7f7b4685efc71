package whatsapp

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"albert/internal/channel"
	"albert/internal/edge"
	"albert/internal/secret"
)

func FuzzOnlyASignedWebhookSpeaks(f *testing.F) {
	const envelope = `{"entry":[{"changes":[{"value":{"metadata":{"phone_number_id":"%s"},%s}}]}]}`
	for _, members := range []string{
		`"messages":[{"id":"1","type":"text","from_user_id":"u","timestamp":"1","text":{"body":"hi"},"context":{"forwarded":true}}]`,
		`"messages":[{"type":"document","document":{"caption":"c"},"timestamp":1e99},{"type":"interactive","interactive":{"button_reply":{"id":"b"}}}]`,
		`"statuses":[{"status":"failed","errors":[{"code":1,"title":"a\nb"}]}],"contacts":[{"user_id":"u"}]`,
	} {
		f.Add(fmt.Sprintf(envelope, "7", members), "sha256=")
		f.Add(fmt.Sprintf(envelope, "8", members), "hub.mode=subscribe&hub.verify_token=&hub.challenge=1")
	}
	key := rand.Text() // which no input can hold
	held := func() (secret.Value, error) { return secret.New(key), nil }
	number := &Number{ID: "7", AppSecret: held, VerifyToken: held}
	f.Fuzz(func(t *testing.T, body, proof string) {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			got, challenge, err := number.Webhook(edge.Request{Method: method, Query: proof, Proof: proof, Body: []byte(body)})
			if got != nil || challenge != "" || !errors.Is(err, channel.ErrForged) {
				t.Fatalf("unsigned, it gave %+v, %q, %v", got, challenge, err)
			}
		}
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(body))
		got, _, err := number.Webhook(edge.Request{Method: http.MethodPost, Proof: fmt.Sprintf("sha256=%x", mac.Sum(nil)), Body: []byte(body)})
		for _, in := range got {
			if err != nil || !strings.Contains(body, "7") || in.Foreign != nil && in.Text != "" || strings.Contains(in.Undelivered, "\n") {
				t.Errorf("it gave %+v, %v", in, err)
			}
		}
	})
}
