package mail

import (
	"fmt"
	"strings"
)

// TimeLayout is how a model is shown when a mail arrived.
const TimeLayout = "Mon 2006-01-02 15:04"

// Joined lists people or IDs on one line.
func Joined[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}

// maxRollBytes bounds what a sender can say to the agent through one list of people.
const maxRollBytes = 600

// roll lists people within maxRollBytes: it gives up their names first, and then the last of them.
func roll(people []Person) string {
	if whole := Joined(people); len(whole) <= maxRollBytes {
		return whole
	}
	var text string
	for i, one := range people {
		bare := Person{Address: one.Address}.String()
		if len(text)+len(bare) > maxRollBytes {
			return fmt.Sprintf("%sand %d more", text, len(people)-i)
		}
		text += bare + ", "
	}
	return strings.TrimSuffix(text, ", ")
}

// Heading holds only bounded lines, since the agent sees it too.
func (m Message) Heading() string {
	var text strings.Builder
	for _, field := range []struct {
		name   string
		people []Person
	}{{"From", m.From}, {"Reply-To", m.ReplyTo}, {"To", m.To}, {"Cc", m.Cc}} {
		if len(field.people) > 0 {
			fmt.Fprintf(&text, "%s: %s\n", field.name, roll(field.people))
		}
	}
	fmt.Fprintf(&text, "Received: %s\nSubject: %q\n", m.Received.Local().Format(TimeLayout), m.Subject)
	for _, file := range m.Attachments {
		fmt.Fprintf(&text, "Attachment: %q, %d bytes", file.Name, file.Size)
		if file.Text == "" {
			text.WriteString(", no text could be read")
		}
		text.WriteString("\n")
	}
	if m.Incomplete {
		text.WriteString("Some of this mail is broken or too large, and was not read.\n")
	}
	return text.String() + "\n"
}

// Content is for the reader alone.
func (m Message) Content() string {
	var text strings.Builder
	text.WriteString(m.Text)
	for _, file := range m.Attachments {
		if file.Text != "" {
			fmt.Fprintf(&text, "\n\n[The attachment %q]\n%s", file.Name, file.Text)
		}
	}
	return text.String()
}
