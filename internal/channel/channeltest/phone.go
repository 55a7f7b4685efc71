// Package channeltest gives tests a phone: an emulator of Telegram, and
// stand-ins for Telegram and WhatsApp that can be made to fail.
package channeltest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/alberttest"
	"albert/internal/home/hometest"
)

// Object is a JSON object.
type Object = map[string]any

// Message is what a phone shows.
type Message struct {
	Text string
	// Buttons gives each label's id.
	Buttons map[string]string
	// Raw is the request that sent it.
	Raw string
}

// Phone is the owner's side of a chat.
type Phone struct {
	// Say sends a text, and Tap the id of a button.
	Say, Tap func(string)
	// Messages gives all that Albert has sent.
	Messages func() []Message

	albert    *alberttest.Albert
	messenger api.Messenger
	read      int
}

// Expect waits for an unread message that holds the text. It gives that one, and
// the text of all that it read on the way.
func (p *Phone) Expect(text string) (found Message, read string) {
	p.albert.T.Helper()
	var unread []Message
	defer func() {
		if p.albert.T.Failed() && found.Text == "" {
			p.albert.T.Logf("the phone shows:\n%s", Texts(p.Messages()))
		}
	}()
	p.albert.Until("the phone shows "+text, func() bool {
		unread = p.Messages()[p.read:]
		unread = unread[:1+slices.IndexFunc(unread, func(m Message) bool { return strings.Contains(m.Text, text) })]
		return len(unread) > 0
	})
	p.read += len(unread)
	return unread[len(unread)-1], Texts(unread)
}

// Ask says something, and gives all that is shown up to the receipt.
func (p *Phone) Ask(text string) string {
	p.albert.T.Helper()
	p.Say(text)
	_, read := p.Expect("Receipt")
	return read
}

// Card waits for the next card that can be approved, and gives its buttons and its whole text.
func (p *Phone) Card() (buttons map[string]string, text string) {
	p.albert.T.Helper()
	question, text := p.Expect("messages above")
	return question.Buttons, text
}

// Code asks for a pairing code. Albert must be serving.
func (p *Phone) Code() string {
	p.albert.T.Helper()
	return alberttest.Call(p.albert, api.PairChannel, api.Ref{ID: string(p.messenger)}).Code
}

// Pair pairs the phone with an Albert that is serving.
func (p *Phone) Pair() {
	p.albert.T.Helper()
	p.Say("/pair " + p.Code())
	p.Expect("Paired.")
}

// Texts joins the text of messages.
func Texts(messages []Message) string {
	var all strings.Builder
	for _, message := range messages {
		all.WriteString(message.Text + "\n\n")
	}
	return all.String()
}

// FreeAddress gives a loopback address that no other test can be given.
func FreeAddress(a *alberttest.Albert) string {
	address, err := hometest.ReservedAddress()
	alberttest.Must(a.T, err)
	return address
}

// Request gives the status and body of an answer, and waits for the server to be there.
func Request(a *alberttest.Albert, method, url string, body []byte, header ...string) (status int, answer string) {
	a.T.Helper()
	a.Until("a server answers at "+url, func() bool {
		request, err := http.NewRequestWithContext(a.T.Context(), method, url, bytes.NewReader(body))
		alberttest.Must(a.T, err)
		request.Header.Set("Content-Type", "application/json")
		for pair := range slices.Chunk(header, 2) {
			request.Header.Set(pair[0], pair[1])
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		status, answer = response.StatusCode, string(text)
		return err == nil
	})
	return status, answer
}

// JSON encodes a value.
func JSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
