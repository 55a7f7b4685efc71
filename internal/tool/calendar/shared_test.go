package calendar

import (
	"testing"
	"time"

	"albert/internal/calendar"
	"albert/internal/constitution"
	"albert/internal/gate"
	"albert/internal/tool"
)

func TestAGrantForOneCalendarOpensNoOtherOnItsServer(t *testing.T) {
	o := Options{Clients: []*calendar.Client{clientNamed("home")}, Zone: time.UTC}
	create := func(name string) gate.Effects {
		action, err := o.describeCreate(tool.Scope{}, createArguments{Title: "Decoy", Start: "2027-03-01", Calendar: name})
		if err != nil {
			t.Fatal(err)
		}
		return action.Effects
	}
	policy := gate.Policy{Channels: gate.DefaultChannels()}
	names := []string{"", "default", "Team", "Eve", "Team plans", "Team-plans", "Team  plans", "家族", "仕事", "team@home.calendar"}
	for _, granted := range names {
		places := create(granted).Destinations
		for _, name := range names {
			decision := policy.Decide(gate.Call{Channel: gate.Terminal, Effects: create(name), Granted: places})
			if (decision.Verdict == gate.Allow) != (name == granted) {
				t.Errorf("a grant for %q gives %v for %q", granted, decision.Verdict, name)
			}
		}
		if constitution.DraftRule("create_event", []string{places[0].Name}) == "" {
			t.Errorf("no rule can name %q", places[0].Name)
		}
	}
}
