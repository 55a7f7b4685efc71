package calendartest

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"albert/internal/registry"
)

// Personal is the calendar that a new user has.
const Personal = "Personal"

// User is one test's own user, who acts behind Albert's back.
type User struct {
	// URL is the server's root, and Address the user name too.
	URL, Address string
	t            testing.TB
}

var users atomic.Int32

// New makes a user with one empty calendar. It skips the test without Radicale.
func New(t testing.TB) *User {
	t.Helper()
	return For(t, fmt.Sprintf("planner%d@example.com", users.Add(1)))
}

// For is New with an address that has not been used, such as a mailbox's.
func For(t testing.TB, address string) *User {
	t.Helper()
	if _, err := exec.LookPath("radicale"); err != nil {
		t.Skip("this needs radicale on the PATH; scripts/test installs it")
	}
	u := &User{Address: address, t: t}
	server, err := shared()
	u.must(err)
	u.must(server.append("users", address+":"+Password+"\n"))
	u.URL = server.url + "/"
	u.AddCalendar(Personal, Personal)
	return u
}

func (u *User) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// Account is the user as the registry holds it, under the name "home".
func (u *User) Account() registry.Account {
	return registry.Account{Name: "home", Address: u.Address, Username: u.Address, CalDAV: u.URL, Auth: registry.PasswordAuth}
}

// AddCommand gives the arguments of `albert account add`, which reads Password from standard input.
func (u *User) AddCommand() []string {
	return []string{"account", "add", u.Address, "--name", "home", "--imap", "none", "--caldav", u.URL}
}

// AddCalendar makes a calendar. The other methods know it by its folder.
func (u *User) AddCalendar(folder, title string) {
	u.t.Helper()
	u.do("MKCALENDAR", folder+"/", `<C:mkcalendar xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"><set><prop><displayname>`+
		html.EscapeString(title)+`</displayname></prop></set></C:mkcalendar>`)
}

// Event gives the text of an event. Each part is the lines of one VEVENT.
func Event(uid string, parts ...string) string {
	text := "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Test//EN\n"
	for _, part := range parts {
		text += "BEGIN:VEVENT\nUID:" + uid + "\nDTSTAMP:20270101T000000Z\n" + strings.TrimSpace(part) + "\nEND:VEVENT\n"
	}
	return strings.ReplaceAll(text+"END:VCALENDAR\n", "\n", "\r\n")
}

// Put saves an Event, over any of that UID.
func (u *User) Put(folder, uid string, parts ...string) {
	u.t.Helper()
	u.do(http.MethodPut, folder+"/"+uid+".ics", Event(uid, parts...))
}

// Text gives all that a calendar holds, with its lines unfolded and ending in a line feed.
func (u *User) Text(folder string) string {
	u.t.Helper()
	return strings.NewReplacer("\r\n ", "", "\r\n", "\n").Replace(u.do(http.MethodGet, folder+"/", ""))
}

func (u *User) do(method, path, body string) string {
	u.t.Helper()
	request, err := http.NewRequestWithContext(u.t.Context(), method, u.URL+u.Address+"/"+path, strings.NewReader(body))
	u.must(err)
	request.SetBasicAuth(u.Address, Password)
	response, err := http.DefaultClient.Do(request)
	u.must(err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	u.must(err)
	if response.StatusCode/100 != 2 {
		u.t.Fatalf("%s %s: %s %s", method, path, response.Status, reply)
	}
	return string(reply)
}
