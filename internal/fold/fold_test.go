package fold

import "testing"

func TestAccentsGoAndVowelsStay(t *testing.T) {
	for text, want := range map[string]string{"Zoë O’Straße": "zoe o'strasse", "ŁÓDŹ": "lodz", "a\u200db": "ab", "सुमन": "सुमन"} {
		if got := Text(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}
