package cli

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	"albert/client"
	"albert/internal/home"
	"albert/internal/home/hometest"
)

// offerTools serves for just long enough that a program can offer its tools.
func (o *owner) offerTools(t *testing.T, names ...string) {
	t.Helper()
	serve, wait := o.start(nil, "serve")
	defer wait()
	defer func() { _ = serve.Signal(syscall.SIGTERM) }()
	o.eventually("it serves", func() bool { return client.Admin(o.home).Listening(t.Context()) })
	offer := api.ToolOffer{App: "shop"}
	for _, name := range names {
		offer.Tools = append(offer.Tools, api.ToolDefinition{Name: name, Description: "Shops.", Schema: json.RawMessage(`{"type":"object"}`)})
	}
	body, err := json.Marshal(offer)
	hometest.Must(t, err)
	token, err := os.ReadFile(filepath.Join(o.home, home.AgentToken))
	hometest.Must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://albert"+api.ServeTools.Path, strings.NewReader(string(body)))
	hometest.Must(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + string(token)}, api.ProgramHeader: {"decoy key"}}
	conn, err := home.Dial(t.Context(), filepath.Join(o.home, home.AgentSocket))
	hometest.Must(t, err)
	defer conn.Close()
	hometest.Must(t, request.Write(conn))
	status, err := bufio.NewReader(conn).ReadString('\n')
	hometest.Must(t, err)
	o.holds(status, "200")
}

func TestToolsAreConfirmedOnATerminalAfterTheirProgramHasGone(t *testing.T) {
	o := newOwner(t)
	o.offerTools(t, "look", "buy")
	for _, answer := range []struct {
		keys, state string
		status      int
	}{{"\r", "new", 1}, {"y\r", "confirmed", 0}} {
		p := o.onTerminal("tools", "confirm", "shop")
		p.expect("shop__buy", "could do anything", "sandbox", "shop__look", "Confirm 2 tools?")
		p.press(answer.keys)
		p.exits(answer.status)
		if listed := o.run("tools", "list"); strings.Count(listed, answer.state) != 2 {
			t.Errorf("after %q the tools are:\n%s", answer.keys, listed)
		}
	}
	o.holds(o.run("tools", "remove", "shop"), "Removed shop__buy", "Removed shop__look")
	o.holds(o.run("tools"), "No program has offered")
}
