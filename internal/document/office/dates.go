package office

import (
	"fmt"
	"math"
	"strings"
	"time"
)

const (
	daySeconds = 24 * 60 * 60
	lastSerial = 2958466 // the end of the year 9999
	// Spreadsheets count a 29 February 1900, as the day before this one.
	march1900 = 61
)

// epoch is the Unix time of day 0.
func epoch(from1904 bool) int64 {
	if from1904 {
		return time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	}
	return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Unix()
}

// parseTime reads an ISO date, with or without a time, as a serial number.
func parseTime(text string, from1904 bool) (serial float64, ok bool) {
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime} {
		if t, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil {
			serial = float64(t.Unix()-epoch(from1904)) / daySeconds
			return serial, serial >= march1900 || from1904 && serial >= 0
		}
	}
	return 0, false
}

// showTime adds the ISO form to a date in any other, as 03/04/26 can be read three ways.
func (f numberFormat) showTime(serial float64, from1904 bool) (string, bool) {
	if !(serial >= 0 && serial < lastSerial) {
		return "", false
	}
	seconds := int64(math.Round(serial * daySeconds))
	t := time.Unix(epoch(from1904)+seconds, 0).UTC()
	if !from1904 && serial < march1900-1 {
		t = t.AddDate(0, 0, 1)
	}
	shown := ""
	for i, token := range f[0] {
		shown += token.literal + f.timeField(i, t, seconds)
	}
	if iso := t.Format(time.DateOnly); (f.has("yd") || !f.has("hs")) && !strings.Contains(shown, iso) {
		shown += " (" + iso + ")"
	}
	return shown, true
}

func (f numberFormat) timeField(i int, t time.Time, seconds int64) string {
	code := f[0][i].code
	padded := func(value int) string { return fmt.Sprintf("%0*d", min(len(strings.Trim(code, "[]")), 2), value) }
	switch {
	case code == "":
		return ""
	case strings.HasPrefix(code, "[h"):
		return padded(int(seconds / 3600))
	case strings.HasPrefix(code, "[m"):
		return padded(int(seconds / 60))
	case strings.HasPrefix(code, "[s"):
		return padded(int(seconds))
	case code[0] == 'h' && f.has("p"):
		return padded((t.Hour()+11)%12 + 1)
	case code[0] == 'h':
		return padded(t.Hour())
	case code[0] == 's':
		return padded(t.Second())
	case (code == "m" || code == "mm") && (strings.Contains(f.neighbour(i, -1), "h") || strings.Contains(f.neighbour(i, 1), "s")):
		return padded(t.Minute())
	}
	return t.Format(timeLayout(code))
}

func timeLayout(code string) string {
	if code == "am/pm" {
		return "PM"
	}
	var layouts []string
	switch code[0] {
	case 'y':
		layouts = []string{"06", "06", "2006", "2006"}
	case 'm':
		layouts = []string{"1", "01", "Jan", "January"}
	case 'd':
		layouts = []string{"2", "02", "Mon", "Monday"}
	default:
		return ""
	}
	return layouts[min(len(code), len(layouts))-1]
}

// neighbour is the nearest code in one direction, which tells minutes from months.
func (f numberFormat) neighbour(i, step int) string {
	for i += step; 0 <= i && i < len(f[0]); i += step {
		if code := f[0][i].code; code != "" {
			return code
		}
	}
	return ""
}
