package api

var (
	// ListCalendars asks each account's server for its calendars.
	ListCalendars = Route[None, []Calendar]{"/v1/calendars/list", Owner}
	// MarkCalendar says whether only the owner can read a calendar, reseals and restarts.
	MarkCalendar = Route[CalendarMark, None]{"/v1/calendars/mark", Admin}
)

// Calendar is one calendar of an account.
type Calendar struct {
	// Name is "account/title".
	Name     string `json:"name"`
	URL      string `json:"url"`
	ReadOnly bool   `json:"read_only"`
	// Private is the owner's word, and Shared the server's. Many servers never say.
	Private bool `json:"private"`
	Shared  bool `json:"shared"`
}

// CalendarMark is the owner's word on a calendar.
type CalendarMark struct {
	Name    string `json:"name"`
	Private bool   `json:"private"`
}
