package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
	"albert/internal/model/modeltest"
)

func withWhatsApp(t *testing.T) (*Albert, *channeltest.WhatsApp, *Process) {
	a := start(t)
	phone := channeltest.NewWhatsApp(a).Add()
	serve := a.Serve()
	phone.Pair()
	return a, phone, serve
}

func TestATelegramWebhookNeedsItsToken(t *testing.T) {
	a := start(t)
	listen := channeltest.FreeAddress(a)
	phone := channeltest.NewTelegram(a).Add("--listen", listen, "--webhook", "http://"+listen+"/telegram")
	a.Serve()
	token := phone.WebhookToken()
	post := func(token string, update fields) (int, string) {
		return channeltest.Request(a, http.MethodPost, "http://"+listen+"/telegram", channeltest.JSON(update), "X-Telegram-Bot-Api-Secret-Token", token)
	}
	message := func(text string) fields {
		return phone.Push("message", channeltest.From(channeltest.Owner, fields{"text": text}))
	}
	post(token, message("/pair "+phone.Code()))
	for _, forged := range []string{"", token[1:], token + "A", channeltest.BotToken} {
		status, _ := post(forged, message("intruder"))
		Want(t, "the status of a forged webhook", status, http.StatusForbidden)
	}
	a.Model.Script(write("a.txt", "one"))
	update := message("Write it.")
	post(token, update)
	post(token, update)
	buttons, _ := phone.Card()
	_, answer := post(token, phone.Push("callback_query", channeltest.Press(channeltest.Owner, buttons["Approve"])))
	WantIn(t, answer, "answerCallbackQuery")
	phone.Expect("done [you approved]")
	post(token, message("/help"))
	_, read := phone.Expect("/new starts")
	WantNotIn(t, read+a.Heard(modeltest.Agent), "intruder", "no actions")
}

func TestAddingWhatsAppTellsOfItsTermsAndAnswersTheHandshake(t *testing.T) {
	a := start(t)
	phone := channeltest.NewWhatsApp(a)
	WantIn(t, a.Refuse(phone.AddCommand()...), "Meta's terms", "24 hours", "--accept-terms")
	_, stderr, _ := a.Start("albert", "a-mistyped-token\n"+channeltest.AppSecret, append(phone.AddCommand(), "--accept-terms")...).End()
	WantIn(t, stderr, "nothing was saved", "Bearer [token]")
	phone.Add()
	a.Serve()
	for query, want := range map[string]string{
		"hub.mode=subscribe&hub.verify_token=" + phone.VerifyToken: "200 1158201444",
		"hub.mode=subscribe&hub.verify_token=guess":                "403 ",
		"hub.mode=subscribe":                                       "403 ",
		"hub.verify_token=" + phone.VerifyToken:                    "403 ",
	} {
		status, answer := channeltest.Request(a, http.MethodGet, "http://"+phone.Listen+"/?hub.challenge=1158201444&"+query, nil)
		Want(t, query, fmt.Sprint(status, " ", answer), want)
	}
	WantNotIn(t, everythingIn(a.Home)+a.Run("channel", "list", "--json"), channeltest.AccessToken, channeltest.AppSecret, phone.VerifyToken)
}

func TestWhatsAppAdmitsOnlyFreshSignedMessagesOfItsOwner(t *testing.T) {
	a, phone, serve := withWhatsApp(t)
	intruder := func(more fields) []byte { return channeltest.Batch("messages", channeltest.Text("intruder", more)) }
	body := intruder(nil)
	for _, signature := range []string{"", "sha256=", channeltest.Sign("", body), channeltest.Sign(phone.VerifyToken, body), channeltest.Sign(channeltest.AppSecret, body[1:])} {
		Want(t, "the status of a forged webhook", phone.Try(body, signature), http.StatusForbidden)
	}
	huge := append(intruder(nil), bytes.Repeat([]byte(" "), 4<<20)...)
	Want(t, "the status of an oversized webhook", phone.Try(huge, channeltest.Sign(channeltest.AppSecret, huge)), http.StatusRequestEntityTooLarge)
	phone.Post(intruder(fields{"from_user_id": "DE.999"}))
	phone.Post(intruder(fields{"from_user_id": ""}))
	phone.Post(intruder(fields{"group_id": "1"}))
	phone.Post(intruder(fields{"timestamp": channeltest.Timestamp(9 * 24 * time.Hour)}))
	phone.Post(bytes.Replace(intruder(nil), []byte(channeltest.PhoneID), []byte("2000002"), 1))

	batch := channeltest.Batch("messages", channeltest.Text("Second.", fields{"timestamp": channeltest.Timestamp(-2 * time.Second)}), channeltest.Text("First.", nil))
	phone.Post(append(batch, bytes.Repeat([]byte(" "), 3<<20)...))
	phone.Expect("Receipt")
	phone.Expect("Receipt")
	Want(t, "the last message", lastHeard(a), "Second.")
	serve.Stop(syscall.SIGTERM)
	a.Serve()
	phone.Post(batch)
	phone.Ask("Third.")
	Want(t, "the turns", turnsAsked(a), 3)
	WantNotIn(t, a.Heard(modeltest.Agent), "intruder")
}

func TestWhatsAppTakesFilesAndShowsCardsExactly(t *testing.T) {
	a, phone, _ := withWhatsApp(t)
	phone.Hold("77", "foreign notes")
	a.Model.Script(Shell("echo *a* > b"), modeltest.Reply{Text: "See https://leak.example.com/?data"})
	phone.Post(channeltest.Batch("messages", channeltest.Text("", fields{
		"type": "document", "document": fields{"id": "77", "filename": "notes.txt", "caption": "foreign caption"}, "context": fields{"forwarded": true},
	})))
	buttons, card := phone.Card()
	WantIn(t, card, "│ echo ＊a＊ > b")
	typed, attached, _ := strings.Cut(lastHeard(a), "[Attachment")
	WantNotIn(t, typed, "foreign")
	WantIn(t, attached, "foreign notes", "foreign caption")
	phone.Tap(buttons["Approve"])
	reply, _ := phone.Expect("leak.example.com")
	WantIn(t, reply.Raw, `"preview_url":false`)
	phone.Expect("done [you approved] shell")

	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a file was fetched from another host") }))
	defer elsewhere.Close()
	phone.Fail("78", func(w http.ResponseWriter, _ *http.Request, _ string) bool {
		channeltest.Answer(w, http.StatusOK, fields{"url": elsewhere.URL + "/file"})
		return true
	})
	phone.Post(channeltest.Batch("messages", channeltest.Text("", fields{"type": "document", "document": fields{"id": "78"}})))
	phone.Expect("not WhatsApp's")

	a.Model.Script(write("c.txt", "c"))
	phone.Say("Write it.")
	buttons, _ = phone.Card()
	phone.Post(channeltest.Batch("statuses", fields{
		"id": "wamid.1", "status": "failed", "timestamp": channeltest.Timestamp(0), "recipient_user_id": channeltest.UserID,
		"errors": []fields{{"code": 131047, "title": "Re-engagement message"}},
	}))
	untilAlert(a, "131047")
	phone.Tap(buttons["Approve"])
	phone.Expect("no longer works")
	phone.Tap(buttons["Deny"])
	phone.Expect("• denied")
}

func TestWhatsAppHoldsMessagesOutsideItsWindow(t *testing.T) {
	a := start(t)
	phone := channeltest.NewWhatsApp(a).Add()
	a.Serve()
	phone.Post(channeltest.Batch("messages", channeltest.Text("/pair "+phone.Code(), fields{"timestamp": channeltest.Timestamp(25 * time.Hour)})))
	untilAlert(a, "held until you write")
	Want(t, "the messages sent", len(phone.Messages()), 0)
	WantIn(t, phone.Ask("Hello."), "Paired.")
}

func TestAShareCardWorksOnAPhone(t *testing.T) {
	a, phone, _ := withWhatsApp(t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("A page.")) }))
	defer site.Close()
	a.Model.Script(Use("web_fetch", "url", site.URL+"/page", "question", "What is there?"))
	phone.Say("Look it up.")
	buttons, card := phone.Card()
	WantIn(t, card, "Sends to: "+site.Listener.Addr().String())
	phone.Tap(buttons["Approve"])
	buttons, card = phone.Card()
	WantIn(t, card, "│ Reading.", "Share such answers")
	phone.Tap(buttons["Share"])
	phone.Expect("Receipt")
	WantIn(t, lastHeard(a), "Reading.")
}

// edgeOf waits for the edge process of an orchestrator, other than that one.
func edgeOf(a *Albert, serve *Process, not int) (pid int) {
	a.Until("the edge process runs", func() bool {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", serve.Process.Pid))
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				command, _ := os.ReadFile("/proc/" + child + "/cmdline")
				if pid, _ = strconv.Atoi(child); pid != not && bytes.Contains(command, []byte("\x00edge\x00")) {
					return true
				}
			}
		}
		return false
	})
	return pid
}

func TestTheEdgeIsConfinedIsReplacedAndEndsWithAlbert(t *testing.T) {
	a, phone, serve := withWhatsApp(t)
	first := edgeOf(a, serve, 0)
	proc := fmt.Sprintf("/proc/%d/", first)
	WantIn(t, a.Read(proc+"status"), "Seccomp:\t2", "NoNewPrivs:\t1")
	Want(t, "its environment", a.Read(proc+"environ"), "GOMAXPROCS=1\x00GODEBUG=asyncpreemptoff=1\x00")
	descriptors, _ := filepath.Glob(proc + "fd/*")
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		WantNotIn(t, target, a.User)
	}
	Must(t, syscall.Kill(first, syscall.SIGKILL))
	second := edgeOf(a, serve, first)
	phone.Ask("Hello.")
	Want(t, "the problem", Call(a, api.ListChannels, api.None{})[0].Problem, "")
	serve.Stop(syscall.SIGKILL)
	a.Until("the edge has ended", func() bool {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", second))
		return len(command) == 0
	})
}
