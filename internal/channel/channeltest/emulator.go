package channeltest

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"albert/api"
	"albert/internal/alberttest"
)

// The emulator takes the port 0 only as a string, and ends with its input.
const emulatorScript = `
const Server = require("telegram-test-api");
const emulator = new Server({ host: "127.0.0.1", port: "0", storeTimeout: 3600 });
emulator.start().then(() => console.log(emulator.server.address().port));
process.stdin.resume().on("end", () => process.exit());`

// Emulate starts the npm package telegram-test-api, and adds it as a channel.
// Call Serve and then Pair.
func Emulate(a *alberttest.Albert) *Phone {
	a.T.Helper()
	url := startEmulator(a)
	a.Feed(BotToken, "channel", "add", "telegram", "--server", url)
	post := func(path string, body Object) string {
		body["botToken"], body["token"] = BotToken, BotToken
		_, answer := Request(a, http.MethodPost, url+path, JSON(body))
		return answer
	}
	return &Phone{
		albert: a, messenger: api.Telegram,
		Say: func(text string) { post("/sendMessage", From(Owner, Object{"text": text})) },
		Tap: func(id string) { post("/sendCallback", Press(Owner, id)) },
		Messages: func() (messages []Message) {
			var history struct {
				Result []struct{ Message json.RawMessage }
			}
			alberttest.Must(a.T, json.Unmarshal([]byte(post("/getUpdatesHistory", Object{})), &history))
			for _, entry := range history.Result {
				if message, chat := readSendMessage(entry.Message); chat == Owner {
					messages = append(messages, message)
				}
			}
			return messages
		},
	}
}

func startEmulator(a *alberttest.Albert) (url string) {
	a.T.Helper()
	_, source, _, _ := runtime.Caller(0)
	node := exec.CommandContext(a.T.Context(), "node", "-e", emulatorScript)
	node.Dir, node.Stderr = filepath.Join(source, "../../../../e2e/telegram"), os.Stderr
	if _, err := os.Stat(filepath.Join(node.Dir, "node_modules")); err != nil {
		a.T.Skip("the Telegram emulator is not installed; run: npm --prefix e2e/telegram ci")
	}
	_, err := node.StdinPipe()
	alberttest.Must(a.T, err)
	output, err := node.StdoutPipe()
	alberttest.Must(a.T, err)
	alberttest.Must(a.T, node.Start())
	a.T.Cleanup(func() { _ = node.Wait() })
	port, err := bufio.NewReader(output).ReadString('\n')
	alberttest.Must(a.T, err)
	return "http://127.0.0.1:" + strings.TrimSpace(port)
}
