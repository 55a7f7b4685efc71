package channeltest

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"
	"unicode/utf16"

	"albert/api"
	"albert/internal/alberttest"
)

// BotToken is the decoy token of every bot.
const BotToken = "7000000001:decoy-bot-token-9d41c7e2"

// The user ids of two people. The first needs more than 32 bits.
const (
	Owner    int64 = 5_000_000_001
	Stranger int64 = 42
)

// From makes a message in a user's private chat. Everyone has the same name.
func From(user int64, fields Object) Object {
	message := Object{"from": Object{"id": user, "first_name": "Ada"}, "chat": Object{"id": user, "type": "private"}, "date": time.Now().Unix()}
	maps.Copy(message, fields)
	return message
}

// Press makes the callback query of a button.
func Press(user int64, id string) Object {
	message := From(user, nil)
	return Object{"id": "1", "from": message["from"], "message": message, "data": id}
}

func readSendMessage(body []byte) (message Message, chat int64) {
	var request struct {
		Chat   int64 `json:"chat_id"`
		Text   string
		Markup struct {
			Rows [][]struct {
				Text string
				Data string `json:"callback_data"`
			} `json:"inline_keyboard"`
		} `json:"reply_markup"`
	}
	_ = json.Unmarshal(body, &request)
	message = Message{Text: request.Text, Buttons: map[string]string{}, Raw: string(body)}
	for _, button := range slices.Concat(request.Markup.Rows...) {
		message.Buttons[button.Text] = button.Data
	}
	return message, request.Chat
}

// Telegram is a stand-in that, unlike the emulator, holds a poll, keeps an
// update until it is confirmed, has files, and enforces the length of a text.
type Telegram struct {
	*Phone
	server
	// The server's lock guards these.
	updates      []Object
	lastID       int64
	webhookToken string
}

// NewTelegram starts the stand-in. It does not add it as a channel.
func NewTelegram(a *alberttest.Albert) *Telegram {
	t := &Telegram{}
	t.Phone = &Phone{
		albert: a, messenger: api.Telegram, Messages: t.messages,
		Say: func(text string) { t.Push("message", From(Owner, Object{"text": text})) },
		Tap: func(id string) { t.Push("callback_query", Press(Owner, id)) },
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /bot"+BotToken+"/{method}", t.serve)
	mux.HandleFunc("GET /file/bot"+BotToken+"/documents/{id}", t.download)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		Answer(w, http.StatusUnauthorized, Object{"description": "Unauthorized: " + r.URL.Path})
	})
	t.start(a, mux)
	return t
}

// Add adds it as a channel.
func (t *Telegram) Add(flags ...string) *Telegram {
	t.albert.T.Helper()
	t.albert.Feed(BotToken, append([]string{"channel", "add", "telegram", "--server", t.URL}, flags...)...)
	return t
}

// Push offers a new update of that kind to the poll, and gives it.
func (t *Telegram) Push(kind string, content Object) Object {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastID++
	update := Object{"update_id": t.lastID, kind: content}
	t.updates = append(t.updates, update)
	return update
}

// Repeat offers an update again.
func (t *Telegram) Repeat(update Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.updates = append(t.updates, update)
}

// Confirmed waits until Albert has acknowledged every update.
func (t *Telegram) Confirmed() {
	t.albert.T.Helper()
	t.albert.Until("every update is confirmed", func() bool { return len(t.after(0)) == 0 })
}

// WebhookToken waits for setWebhook, and gives its secret token.
func (t *Telegram) WebhookToken() (token string) {
	t.albert.T.Helper()
	t.albert.Until("the webhook is set", func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		token = t.webhookToken
		return token != ""
	})
	return token
}

// after confirms the updates below an offset, and gives the rest.
func (t *Telegram) after(offset int64) []Object {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.updates = slices.DeleteFunc(t.updates, func(update Object) bool { return update["update_id"].(int64) < offset })
	return slices.Clone(t.updates)
}

func (t *Telegram) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Offset int64
		File   string `json:"file_id"`
		Token  string `json:"secret_token"`
	}
	_ = json.Unmarshal(body, &request)
	var result any = true
	switch r.PathValue("method") {
	case "getMe":
		result = Object{"username": "decoy_bot"}
	case "getFile":
		result = Object{"file_path": "documents/" + request.File}
	case "setWebhook":
		t.mu.Lock()
		t.webhookToken = request.Token
		t.mu.Unlock()
	case "getUpdates":
		updates := t.after(request.Offset)
		for ; len(updates) == 0 && r.Context().Err() == nil && t.albert.T.Context().Err() == nil; updates = t.after(0) {
			time.Sleep(5 * time.Millisecond)
		}
		result = updates
	case "sendMessage":
		message, chat := readSendMessage(body)
		if length := len(utf16.Encode([]rune(message.Text))); length == 0 || length > 4096 || chat != Owner {
			t.albert.T.Errorf("a message of %d units was sent to the chat %d", length, chat)
		}
		t.show(message)
	}
	Answer(w, http.StatusOK, Object{"ok": true, "result": result})
}
