package channeltest

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"albert/api"
	"albert/internal/alberttest"
)

// The decoy settings of every WhatsApp number, and its owner's user id.
const (
	AccessToken = "decoy-access-token-61b0f3"
	AppSecret   = "decoy-app-secret-c48a27"
	PhoneID     = "1000001"
	UserID      = "DE.1234567890"
)

// WhatsApp is a stand-in for the Cloud API.
type WhatsApp struct {
	*Phone
	server
	// Listen is the edge's address, and VerifyToken is set by Add.
	Listen, VerifyToken string
}

// NewWhatsApp starts the stand-in. It does not add it as a channel.
func NewWhatsApp(a *alberttest.Albert) *WhatsApp {
	w := &WhatsApp{Listen: FreeAddress(a)}
	w.Phone = &Phone{
		albert: a, messenger: api.WhatsApp, Messages: w.messages,
		Say: func(text string) { w.Post(Batch("messages", Text(text, nil))) },
		Tap: func(id string) {
			w.Post(Batch("messages", Text("", Object{"type": "interactive", "interactive": Object{"button_reply": Object{"id": id}}})))
		},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/"+PhoneID+"/messages", w.send)
	mux.HandleFunc("GET /files/{id}", w.download)
	mux.HandleFunc("GET /v1/{id}", func(out http.ResponseWriter, r *http.Request) {
		Answer(out, http.StatusOK, Object{"display_phone_number": "+1 555 0100", "url": w.URL + "/files/" + r.PathValue("id")})
	})
	w.start(a, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+AccessToken {
			Answer(out, http.StatusUnauthorized, Object{"error": Object{"code": 190, "message": "Malformed " + r.Header.Get("Authorization")}})
			return
		}
		mux.ServeHTTP(out, r)
	}))
	return w
}

// AddCommand adds it as a channel, once the terms are accepted.
func (w *WhatsApp) AddCommand() []string {
	return []string{"channel", "add", "whatsapp", "--server", w.URL + "/v1", "--phone-id", PhoneID, "--listen", w.Listen}
}

// Add adds it as a channel.
func (w *WhatsApp) Add() *WhatsApp {
	w.albert.T.Helper()
	_, rest, _ := strings.Cut(w.albert.Feed(AccessToken+"\r\n"+AppSecret+"\r\n", append(w.AddCommand(), "--accept-terms")...), "only now: ")
	w.VerifyToken, _, _ = strings.Cut(rest, "\n")
	return w
}

// Text makes a message of the owner's, with any other fields.
func Text(text string, fields Object) Object {
	message := Object{
		"id": "wamid." + rand.Text(), "timestamp": Timestamp(0), "type": "text", "text": Object{"body": text},
		"from_user_id": UserID, "from": "15550199",
	}
	maps.Copy(message, fields)
	return message
}

// Timestamp gives the time that long ago.
func Timestamp(ago time.Duration) string { return strconv.FormatInt(time.Now().Add(-ago).Unix(), 10) }

// Batch makes the body of a webhook with "messages" or "statuses".
func Batch(kind string, items ...Object) []byte {
	value := Object{"metadata": Object{"phone_number_id": PhoneID}, kind: items}
	return JSON(Object{"object": "whatsapp_business_account", "entry": []Object{{"changes": []Object{{"field": "messages", "value": value}}}}})
}

// Sign gives the signature of a body under a key.
func Sign(key string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

// Try posts a webhook with that signature, and gives the status.
func (w *WhatsApp) Try(body []byte, signature string) int {
	w.albert.T.Helper()
	status, _ := Request(w.albert, http.MethodPost, "http://"+w.Listen+"/hook", body, "X-Hub-Signature-256", signature)
	return status
}

// Post posts a signed webhook, which must be acknowledged.
func (w *WhatsApp) Post(body []byte) {
	w.albert.T.Helper()
	alberttest.Want(w.albert.T, "the webhook's status", w.Try(body, Sign(AppSecret, body)), http.StatusOK)
}

func (w *WhatsApp) send(out http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Recipient   string
		Text        struct{ Body string }
		Interactive struct {
			Body   struct{ Text string }
			Action struct {
				Buttons []struct{ Reply struct{ ID, Title string } }
			}
		}
	}
	_ = json.Unmarshal(body, &request)
	question, buttons := request.Interactive.Body.Text, request.Interactive.Action.Buttons
	message := Message{Text: request.Text.Body + question, Buttons: map[string]string{}, Raw: string(body)}
	fits := len([]rune(message.Text)) <= 4096 && len(question) <= 1024 && len(buttons) <= 3
	for _, button := range buttons {
		message.Buttons[button.Reply.Title] = button.Reply.ID
		fits = fits && len(button.Reply.Title) <= 20
	}
	if !fits || request.Recipient != UserID {
		w.albert.T.Errorf("WhatsApp would not deliver %s", body)
	}
	w.show(message)
	Answer(out, http.StatusOK, Object{"messages": []Object{{"id": "wamid." + rand.Text()}}})
}
