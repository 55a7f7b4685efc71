package skill

import "testing"

func TestSplitReadsHeadersAsPeopleWriteThem(t *testing.T) {
	for header, want := range map[string]string{
		"description: Use when: asked, see http://example.com #1": "Use when: asked, see http://example.com #1",
		"Description : Two\r\n  lines: here\r\nname: x":           "Two lines: here",
		"description: >-\n  Folded\n\n  text\nlicense: MIT":       "Folded text",
		"description: |\n  \"Block\"\n# a comment":                `"Block"`,
		"description:\n  Next line":                               "Next line",
		`description: "Say \"hi\"\n now"`:                         `Say "hi" now`,
		`description: "Broken "quotes" inside"`:                   `Broken "quotes" inside`,
		"description: 'It''s'":                                    "It's",
		"description: outer\nmetadata:\n  description: inner":     "outer",
	} {
		fields, body, found := split("\n--- \r\n" + header + "\n---\r\nBody\n---\nMore\n")
		if !found || fields["description"] != want || body != "Body\n---\nMore" {
			t.Errorf("%q gave %q and the body %q, want %q", header, fields["description"], body, want)
		}
	}
	for _, text := range []string{"", "# Title\n---\n", "---\nname: unclosed\n"} {
		if _, _, found := split(text); found {
			t.Errorf("%q has no header", text)
		}
	}
}
