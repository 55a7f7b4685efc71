package page

import (
	"strings"
	"testing"
)

func FuzzScriptsStayOutAndTextStaysIn(f *testing.F) {
	f.Add("<pre><a href=//example.com/x><h1></pre><td><td><li>&lt;", "alert('<p>')")
	f.Fuzz(func(t *testing.T, text, script string) {
		if strings.Contains(script, "</") || strings.Contains(script, "<!") {
			return
		}
		want, err := HTML(strings.NewReader("<p>"+text), base)
		got, _ := HTML(strings.NewReader("<script>"+script+"</script><p>"+text), base)
		if err != nil || got != want || len(got) > 16*len(text)+maxLinkBytes*strings.Count(text, "<") {
			t.Errorf("got %q, want %q, %v", got, want, err)
		}
	})
}
