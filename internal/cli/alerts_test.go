package cli

import (
	"strings"
	"testing"

	"albert/internal/model/modeltest"
)

func TestABriefingWithNoPhoneIsReadAsAnAlert(t *testing.T) {
	o := newOwner(t)
	o.model.Script(modeltest.Reply{Text: "Dentist at nine\nRain\x1b[2J at noon"})
	o.run("jobs", "add", "--name", "briefing", "--cron", "@yearly", "Sum up my day")
	o.run("jobs", "run", "briefing")
	id := o.ids("alerts", "list")[0]
	list := o.run("alerts")
	o.holds(list, "The job briefing", "more lines: albert alerts show "+id)
	if strings.Contains(list, "Dentist") {
		t.Errorf("the list has the whole text:\n%s", list)
	}
	o.holds(o.run("alerts", "show", id), "\n│ │ Dentist at nine\n│ │ Rain‹U+001B›[2J at noon\n")
	o.failed(o.pipe(nil, "alerts", "show", "nothing"), "`albert alerts list`")
}
