package scale

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"albert/api"
	. "albert/internal/alberttest"
)

// node is testdata/clients.mjs, which holds Chromium and the SDK.
type node struct {
	r       *rig
	orders  io.Writer
	answers *bufio.Reader
}

// node starts it, and logs its browser in. It needs the server.
func (r *rig) node() *node {
	cmd := exec.Command("node", "testdata/clients.mjs")
	cmd.Env, cmd.Stderr = append(os.Environ(), "ALBERT_HOME="+r.Home), os.Stderr
	orders, err := cmd.StdinPipe()
	r.must(err)
	answers, err := cmd.StdoutPipe()
	r.must(err)
	r.must(cmd.Start())
	r.T.Cleanup(func() { _, _ = orders.Close(), cmd.Wait() })
	n := &node{r, orders, bufio.NewReader(answers)}
	n.do("login", Call(r.Albert, api.OpenWeb, api.None{}).URL)
	return n
}

// do calls one of the script's functions, and gives its answer.
func (n *node) do(order ...string) string {
	n.r.T.Helper()
	n.r.must(json.NewEncoder(n.orders).Encode(order))
	answer, err := n.answers.ReadString('\n')
	if err != nil {
		n.r.T.Fatalf("%q failed; scripts/test installs Chromium and builds the SDK", order)
	}
	return strings.TrimSpace(answer)
}

// page times loading a page of the UI until it shows a text. It then leaves, so that the page's polling is in no later figure.
func (n *node) page(row, path, text string) {
	n.r.often("UI: "+row, func() { n.do("open", path, text) })
	n.do("leave")
}

// chat opens `albert chat` on a terminal, and leaves once it shows a text.
func (r *rig) chat(conversation, text string) {
	cmd := r.Command(r.T.Context(), "albert", "chat", "--conversation", conversation)
	terminal := exec.CommandContext(r.T.Context(), "script", "-qefc", "stty cols 120 rows 40; exec "+cmd.String(), os.DevNull)
	terminal.Env = slices.Concat(cmd.Env, []string{"TERM=xterm"})
	keyboard, err := terminal.StdinPipe()
	r.must(err)
	screen, err := terminal.StdoutPipe()
	r.must(err)
	r.must(terminal.Start())
	lines := bufio.NewScanner(screen)
	for lines.Scan() && !strings.Contains(lines.Text(), text) {
	}
	WantIn(r.T, lines.Text(), text)
	_, err = io.WriteString(keyboard, "\x04")
	r.must(err)
	r.must(r.await(terminal))
}
